#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""ferry trace in chip time: its figures, its verdicts, its predictions and its sweeps."""

from xml.etree import ElementTree

import tap
from timed import BUILD, CASES, LAUNCH, PLAIN, SCRATCH, Trace, durations, ferry, kernel_file, near

MATMUL = BUILD / "examples/matmul"
WORK = "float x = %s; for (int r = 0; r < %d; r++) x = x * x + 0.5f;"
SINGLE = """local int a[WORDS], b[WORDS];
for (int t = 0; t < 16; t++) {
    event_t e = async_work_group_copy(a, in + t * WORDS, WORDS, 0);
    wait_group_events(1, &e);
    %s b[l] = as_int(x);
    barrier(CLK_LOCAL_MEM_FENCE);
    e = async_work_group_copy(out + (get_group_id(0) * 16 + t) * WORDS, b, WORDS, 0);
    wait_group_events(1, &e);
}"""
DOUBLE = """local int a[2][WORDS], b[2][WORDS];
event_t next = async_work_group_copy(a[0], in, WORDS, 0), stored = 0;
for (int t = 0; t < 16; t++) {
    event_t e = next;
    if (t < 15) next = async_work_group_copy(a[~t & 1], in + (t + 1) * WORDS, WORDS, 0);
    wait_group_events(1, &e);
    %s b[t & 1][l] = as_int(x);
    barrier(CLK_LOCAL_MEM_FENCE);
    e = async_work_group_copy(out + (get_group_id(0) * 16 + t) * WORDS, b[t & 1], WORDS, 0);
    if (t) wait_group_events(1, &stored);
    stored = e;
}
wait_group_events(1, &stored);"""

# Each tile comes in four parts, which one line waits for.
IN_PARTS = SINGLE.replace("""event_t e = async_work_group_copy(a, in + t * WORDS, WORDS, 0);
    wait_group_events(1, &e);""", """event_t e;
    for (int part = 0; part < WORDS; part += WORDS / 4) {
        e = async_work_group_copy(a + part, in + t * WORDS + part, WORDS / 4, 0);
        wait_group_events(1, &e);
    }""")
# Builds that have lost their -D options, each launched with two local sizes.
OPTIONLESS = """
import pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue, out = cl.CommandQueue(context), cl.Buffer(context, 0, 256)
source = "kernel void NAME(global int *out) { out[get_global_id(0)] = N; }"
for n in (1, 2, 2):
    part = cl.Program(context, source).compile(f"-DNAME=linked -DN={n}")
    binaries = cl.Program(context, source).build(f"-DNAME=loaded -DN={n}", cache_dir=False).binaries
    for kernel in (cl.link_program(context, [part]).linked,
                   cl.Program(context, context.devices, binaries).build().loaded):
        for size in (1, 64):
            kernel(queue, (64,), (size,), out).wait()
"""


def tiles(name, words, rounds, launch="64 64", form=SINGLE):
    element = "a[t & 1][l]" if form is DOUBLE else "a[l]"
    return kernel_file(name, launch, form % (WORK % (element, rounds)), options=f"-DWORDS={words}")


def test_figures():
    by_hand = kernel_file("by_hand", "524288 256", "out[i] = in[i]; // <&\">")
    run = Trace(PLAIN, *LAUNCH, by_hand, *CASES.glob("*.cl"))
    kernel, local = run.kernels["by_hand"], run.kernels["reuse_local"]
    tap.eq((run.other["version"], kernel["global_bytes"], kernel["copy_bytes"]), (1, 4 << 20, 0),
           "bytes that are moved by hand are counted")
    tap.ok("4.0 KiB" in run.report.replace("\xa0", " ") and
           "4.0 MiB" in run.report.replace("\xa0", " "),
           "in the table too", run.report)
    tap.eq((local["scratchpad_bytes"], local["copy_bytes"]), (1024, 16384), "so is the scratchpad")
    tap.eq((kernel["lines"][0]["line"], kernel["lines"][0]["text"]),
           (7, "out[i] = in[i]; // <&\">"),
           "the slowest line comes first, with its text")
    for name, kernel in run.kernels.items():
        times = [line["time_ns"] for line in kernel["lines"]]
        tap.ok(times == sorted(times, reverse=True) and sum(times) == kernel["group_ns"],
               f"the lines of {name} add up", kernel)
    tap.ok("wait_group_events" in run.kernels["stream"]["lines"][0]["text"],
           "a stall belongs to its wait")
    tap.ok("used 0.125 times" in run.report and "used 16 times" in run.report,
           "the report says how often a byte is used", run.report)
    tap.ok(local["time_ns"] / 2 < run.kernels["reuse_direct"]["local_copy_ns"] <= local["time_ns"],
           "a local copy is predicted to pay, as it does at best", run.kernels)
    tap.ok(not any(kernel["approximate"] for kernel in run.kernels.values()), "all are exact")

    again = Trace(PLAIN, *LAUNCH, by_hand, *CASES.glob("*.cl"))
    for event in run.data["traceEvents"] + again.data["traceEvents"]:
        del event["pid"]
    tap.ok(run.data == again.data and run.report == again.report,
           "another run gives the same trace")


def test_bounds():
    run = Trace(PLAIN, *LAUNCH, tiles("computing", 64, 1000), tiles("waiting", 64, 0),
                tiles("moving", 4096, 1), tiles("sharing", 1024, 1, "1024 64"),
                kernel_file("loading", "64 64", "out[i] = in[i];"))
    for name, bound, words in (("computing", "compute", "compute"),
                               ("waiting", "latency", "DMA latency"),
                               ("moving", "bandwidth", "DMA bandwidth"),
                               ("sharing", "shared memory", "shared memory"),
                               ("loading", "loads", "its own loads")):
        tap.ok(run.kernels[name]["bound"] == bound and f"{name} is bound by {words}" in run.report,
               f"a kernel that is {name} is bound by {words}", run.report)


def test_predictions():
    shapes = {"balanced": (1024, 32, "64 64"), "latency": (64, 1, "64 64"),
              "crowded": (256, 48, "2048 64")}
    run = Trace(PLAIN, *LAUNCH,
                *(tiles(name + suffix, *shape, form) for name, shape in shapes.items()
                  for suffix, form in (("", SINGLE), ("_2", DOUBLE))),
                tiles("parts", *shapes["balanced"], IN_PARTS))
    pairs = {name: (run.kernels[name], run.kernels[name + "_2"]) for name in shapes}
    pairs["a tile in parts"] = (run.kernels["parts"], run.kernels["balanced_2"])
    kernels = Trace(["--chip", "manycore"], MATMUL, "tiled", "double_buffered").kernels
    pairs["the matrix product"] = (kernels["tiled"], kernels["double_buffered"])
    for name, (single, double) in pairs.items():
        tap.ok(near(single["double_buffered_ns"], double["time_ns"], 0.1) and
               single["time_ns"] > 1.2 * double["time_ns"],
               f"the gain from double buffering is predicted for {name}",
               (single["time_ns"], single["double_buffered_ns"], double["time_ns"]))
        tap.eq(double["double_buffered_ns"], double["time_ns"],
               "and none once it has been rewritten")


def test_rows():
    run = Trace(["--chip", "manycore"], MATMUL, "tiled:4", "tiled:8", "tiled:8")
    tap.eq({kernel["options"].strip(): kernel["launches"] for kernel in run.other["kernels"]},
           {"-DTILE=4": 1, "-DTILE=8": 2}, "builds with different options have their own rows")
    tap.ok("tiled -DTILE=4 " in run.report, "which the table tells apart", run.report)
    run = Trace(PLAIN, "/usr/bin/python3", "-c", OPTIONLESS)
    tap.eq(sorted((kernel["name"], kernel["launches"]) for kernel in run.other["kernels"]),
           [("linked", 2), ("linked", 4), ("loaded", 2), ("loaded", 4)],
           "so do programs that were linked or made from binaries")
    run = Trace(["--set", "memory.latency=1us"], "true")
    tap.ok("only if it has a clock" in run.report, "costs without a clock are noted", run.report)
    run = Trace([], MATMUL, "tiled:4", "tiled:8")
    tap.ok(run.kernels["tiled"]["launches"] == 2 and "lines" not in run.kernels["tiled"],
           "without a clock they share one, as in version 1", run.other)

    run = Trace(PLAIN, *LAUNCH, kernel_file("pool", "64 1", "while (atomic_inc(out) < 500) ;"),
                kernel_file("histogram", "64 8", "atomic_inc(out + in[i] % 8);"),
                kernel_file("local_pool", "64 8",
                            "local int n; n = 0; barrier(CLK_LOCAL_MEM_FENCE);"
                            "out[i] = atomic_inc(&n);"))
    tap.eq({name for name, kernel in run.kernels.items() if kernel["approximate"]}, {"pool"},
           "only groups that steer each other are approximate")
    tap.ok("approximate" in run.report, "and the report says so")

    run = Trace(PLAIN, BUILD / "examples/saxpy", BUILD / "examples/saxpy.img")
    tap.ok(not run.kernels["saxpy"]["chip_time"] and "give --chip" in run.report,
           "an image that does not count is marked", run.report)


def test_sweeps():
    runs = SCRATCH / "runs"
    files = [tiles("waiting", 64, 1, "256 64"), CASES / "reuse_direct.cl"]
    for key, values, count in (("dma.latency", ["100ns", "1 us"], 1),
                               ("chip.cores", ["1", "64"], 1),
                               ("cycles.float", ["1", "9"], 1), ("memory.cache", ["0", "4K"], 2)):
        runs.write_text("")
        run = Trace([*PLAIN, "--sweep", f"{key}={','.join(values)}"], "sh", "-c",
                    'echo >>"$0"; exec "$@"', runs, *LAUNCH, *files)
        apart = [durations([*PLAIN, "--set", f"{key}={value}"], *files) for value in values]
        tap.eq({row["name"]: row["time_ns"] for row in run.other["sweep"]["kernels"]},
               {name: [times[name] for times in apart] for name in apart[0]},
               f"a sweep of {key} has the times of separate runs")
        tap.eq(len(runs.read_text()), count, f"from {count} of the program")
        tap.ok(any(line.split() == f"{key} {' '.join(values)}".split()
                   for line in run.report.splitlines()), "and prints them", run.report)

    run = Trace([*PLAIN, "--sweep", "chip.scratchpad=1K,64K"], *LAUNCH, CASES / "stream.cl")
    tap.ok(not run.done.returncode and run.other["sweep"]["kernels"][0]["time_ns"][0] is None and
           "failed with chip.scratchpad=1K" in run.report, "a value that fails is left out",
           run.report)

    uneven = kernel_file("uneven", "40000 1", "for (int t = i * 7 % 16; t--;) out[i] += in[t];")
    cores = ",".join(map(str, range(225, 257)))
    run = Trace([*PLAIN, "--timeout=1", f"--sweep=chip.cores={cores}"], *LAUNCH, uneven)
    tap.ok(not run.done.returncode and "uneven" in run.kernels,
           "a replay that takes longer than the timeout is no hang", run.report)

    picture = SCRATCH / "sweep.svg"
    odd = kernel_file("odd", "64 64", "out[i] = 1;", options="-DA=<&>")
    ferry("trace", *PLAIN, "--sweep=memory.latency=1us,2us,3us", "-o", picture, "--", *LAUNCH, odd,
          kernel_file("odd.2", "64 64", "out[i] = 1;"))
    svg = ElementTree.parse(picture).getroot()
    tap.ok({"Time against memory.latency", "2us", "odd -DA=<&>"} <= set(svg.itertext()) and
           sum(element.tag.endswith("circle") for element in svg.iter()) == 6,
           "the picture has each kernel's time against the value", list(svg.itertext()))

    for options, words in ((["--sweep=dma.latency=1"], "needs a chip with a clock"),
                           ([*PLAIN, "--sweep=dma.latncy=1"], "the nearest is 'dma.latency'"),
                           ([*PLAIN, "--sweep=dma.latency"], "no values"),
                           ([*PLAIN, "--sweep=dma.latency=1,,2"], "'' is not valid"),
                           ([*PLAIN, "--sweep=chip.cores=" + "1," * 32 + "1"], "up to 32 values")):
        done = ferry("trace", *options, "-o", picture, "--", "true")
        tap.ok(done.returncode == 2 and words in done.stderr, f"refused: {words}", done.stderr)


test_figures()
test_bounds()
test_predictions()
test_rows()
test_sweeps()
tap.done()
