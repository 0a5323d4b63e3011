# SPDX-License-Identifier: MIT
"""What the host's commands leave unwritten in a buffer, against a model of a flag for each byte.

Run with no argument, it runs itself under "ferry check". Each probe is a kernel of its own, since
a kernel's finding is reported once.
"""

import random
import sys
import tempfile

import pyopencl as cl

import tap
from findings import check

BYTES, PROBES = 64, 60
SOURCE = "kernel void set(global char *p, int at) { p[at] = 1; }\n" + "".join(
    f"kernel void probe{i}(global char *p, int at) {{ if (p[at] == 9) p[at] = 8; }}\n"
    for i in range(PROBES))


def write_somehow(chance, queue, program, buffers, written) -> None:
    to, other = chance.sample(range(2), 2)
    start = chance.choice([0, written[to].index(False) if False in written[to] else 0,
                           chance.randrange(BYTES)])
    count = chance.randint(1, min(BYTES - start, 24))
    now = [True] * count
    way = chance.choice(["write", "fill", "map", "rectangle", "copy", "copy", "kernel"])
    if way == "write":
        cl.enqueue_copy(queue, buffers[to], bytes(count), device_offset=start)
    elif way == "fill":
        cl.enqueue_fill_buffer(queue, buffers[to], b"\1", start, count)
    elif way == "map":
        cl.enqueue_map_buffer(queue, buffers[to], cl.map_flags.WRITE, start, count,
                              "u1")[0].base.release(queue)
    elif way == "rectangle":
        cl.enqueue_copy(queue, buffers[to], bytes(BYTES), buffer_origin=(start, 0),
                        host_origin=(0, 0), region=(1, (count + 1) // 2), buffer_pitches=(2,))
        now = [i % 2 == 0 or written[to][start + i] for i in range(count)]
    elif way == "copy":
        source = chance.randint(0, BYTES - count)
        cl.enqueue_copy(queue, buffers[to], buffers[other], byte_count=count, src_offset=source,
                        dest_offset=start)
        now = written[other][source:source + count]
    else:
        program.set(queue, (1,), (1,), buffers[to], start.to_bytes(4, "little"))
        now = [True]
    written[to][start:start + len(now)] = now


def run(expectations: str) -> None:
    chance = random.Random(1)
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue, program = cl.CommandQueue(context), cl.Program(context, SOURCE).build(cache_dir=False)
    with open(expectations, "w", encoding="utf-8") as file:
        for probe in range(PROBES):
            buffers = [cl.Buffer(context, cl.mem_flags.READ_WRITE, BYTES) for _ in range(2)]
            written = [[False] * BYTES for _ in buffers]
            for _ in range(chance.randint(1, 8)):
                write_somehow(chance, queue, program, buffers, written)
            # At an edge between written and unwritten bytes, where a mistake would show.
            edges = [at for at in range(1, BYTES) if written[0][at] != written[0][at - 1]]
            at = chance.choice(edges or [1]) - chance.randrange(2)
            getattr(program, f"probe{probe}")(queue, (1,), (1,), buffers[0],
                                              at.to_bytes(4, "little"))
            if not written[0][at]:
                print(f"probe{probe}", file=file)
    queue.finish()


def main() -> None:
    with tempfile.NamedTemporaryFile("r") as file:
        result = check(sys.executable, __file__, file.name)
        expected = file.read().split()
    tap.ok(PROBES / 4 < len(expected) < PROBES * 3 / 4, "the probes are of both kinds", expected)
    tap.eq(result.pick("kernel", "kind"), [(name, "uninitialised-read") for name in expected],
           "exactly the bytes that nothing wrote are uninitialised")
    tap.done()


if __name__ == "__main__":
    run(sys.argv[1]) if sys.argv[1:] else main()
