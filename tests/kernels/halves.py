# SPDX-License-Identifier: MIT
"""cl_khr_fp16, against NumPy's doubles. The arguments are the widths to try, 1 for a scalar."""

import math
import sys

import numpy as np
import pyopencl as cl

import tap
from capture import capture
from device import Device

PRAGMA = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
RANDOM = np.random.default_rng(16)
GROUP = 16
# A multiple of the group's size times each width.
COUNT = 1536
INTEGERS = {"char": np.int8, "uchar": np.uint8, "short": np.int16, "ushort": np.uint16,
            "int": np.int32, "uint": np.uint32, "long": np.int64, "ulong": np.uint64}
TYPES = INTEGERS | {"half": np.float16, "float": np.float32, "double": np.float64}
EDGES = [0, 2 ** -24, 2 ** -14 - 2 ** -24, 2 ** -14, 0.5, 1, 2.5, 65504, math.inf, math.nan]
# Each product is a midpoint of two halves, which the last term moves by less than a float shows.
HARD_FMA = [(1.5, 683, 2 ** -24), (1.5, 685, -2 ** -24), (-1.5, 683, -2 ** -24), (63, 1040, -1e-4)]


def rounded(values, mode=""):
    """The halves that are next to some doubles, in one direction."""
    near = values.astype(np.float16)
    up = np.where(near < values, np.nextafter(near, np.float16(np.inf)), near)
    down = np.where(near > values, np.nextafter(near, np.float16(-np.inf)), near)
    return {"_rtp": up, "_rtn": down, "_rtz": np.where(values < 0, up, down)}.get(mode, near)


def operands():
    """Three rows: each pair of edges, numbers of like size, and any bits."""
    rows = RANDOM.integers(0, 2 ** 16, (3, COUNT), np.uint16).view(np.float16)
    edges = np.array(EDGES + [-edge for edge in EDGES])
    rows[:2, :edges.size ** 2] = np.repeat(edges, edges.size), np.tile(edges, edges.size)
    rows[:, 400:900] = RANDOM.normal(0, 3, (3, 500))
    rows[:, 900:900 + len(HARD_FMA)] = np.transpose(HARD_FMA)
    return rows


def evaluate(device, width, source_type, inputs, result_type, expressions):
    """A row for each expression, in which x, y and z are from @inputs and # is the width."""
    n = "" if width == 1 else str(width)
    load = "in[(r) * {} + i]" if width == 1 else "vload#(i, in + (r) * {})"
    store = "out[(r) * {} + i] = v" if width == 1 else "vstore#(v, i, out + (r) * {})"
    source = f"""
        kernel void k(global const {source_type} *in, global {result_type} *out) {{
            size_t i = get_global_id(0);
            {source_type}# x = GET(0), y = GET({len(inputs) // 2}), z = GET({len(inputs) - 1}), t;
            int# e;
            {"".join(f"PUT({row}, ({text}));" for row, text in enumerate(expressions))}
        }}"""
    macros = f"@define GET(r) {load}\n@define PUT(r, v) {store}\n".format(COUNT, COUNT)
    out = np.zeros((len(expressions), COUNT), TYPES[result_type])
    device.run(device.build(PRAGMA + (macros + source).replace("#", n).replace("@", "#")).k,
               COUNT // width, GROUP, np.array(inputs), out)
    return out


def differences(got, wanted, steps=0):
    """The places where they are over @steps numbers apart. With none, zero's sign counts."""
    if got.dtype.kind != "f":
        return np.flatnonzero(got != wanted)
    wanted = wanted.astype(got.dtype)
    same = (got == wanted) & (np.signbit(got) == np.signbit(wanted))
    if steps:
        same = (got == wanted) | (np.nextafter(got, wanted) == wanted)
    return np.flatnonzero(~same & ~(np.isnan(got) & np.isnan(wanted)))


def check(name, device, width, source_type, inputs, result_type, cases, near=()):
    out = evaluate(device, width, source_type, inputs, result_type, cases)
    wrong = [(text, [row[at] for row in inputs], got[at], wanted[at])
             for got, (text, wanted) in zip(out, cases.items())
             for at in differences(got, wanted, text in near)[:1]]
    tap.eq(wrong, [], f"{name}, {width} at a time")


def test_maths(device, width):
    halves = operands()
    x, y, z = halves.astype(np.float64)
    mantissa, exponent = np.frexp(x)
    exact = {
        "x + y": x + y, "x - y": x - y, "x * y": x * y, "x / y": x / y, "-x": -x,
        "(t = x * y, t / z)": rounded(x * y) / z, "x < y ? x : z": np.where(x < y, x, z),
        "fma(x, y, z)": x * y + z, "sqrt(x)": np.sqrt(x), "fabs(x)": abs(x),
        "copysign(x, y)": np.copysign(x, y), "floor(x)": np.floor(x), "ceil(x)": np.ceil(x),
        "rint(x)": np.rint(x), "trunc(x)": np.trunc(x), "fmod(x, y)": np.fmod(x, y),
        "round(x)": np.copysign(np.floor(abs(x) + 0.5), x), "ldexp(x, -9)": x / 512,
        "nextafter(x, y)": np.where(x == y, y, np.nextafter(*halves[:2])),
        "fmax(x, 1.5h)": np.fmax(x, 1.5), "modf(x, &t)": np.modf(x)[0], "t": np.modf(x)[1],
        "frexp(x, &e)": mantissa, "convert_half#(e)": np.where(np.isfinite(x), exponent, 0),
        "fabs(fract(x, &t))": np.where(np.isinf(x), 0, np.minimum(x - np.floor(x), 1 - 2 ** -11)),
        "select(x, y, convert_short#(y < z))": np.where(y < z, y, x),
        "bitselect(x, y, (half#)-0.0h)": np.copysign(x, y), "nan((ushort#)1)": x * np.nan,
    }
    # On the guest's emulated CPU, NumPy's own tanh() is wrong for some arrays.
    near = {"exp(x)": np.exp(x), "log2(x)": np.log2(x), "tanh(x)": np.vectorize(math.tanh)(x),
            "rsqrt(x)": 1 / np.sqrt(x), "hypot(x, y)": np.hypot(x, y), "pown(x, 3)": x ** 3}
    check("arithmetic and maths", device, width, "half", halves, "half", exact | near, near)

    tests = {"x == y": x == y, "x != y": x != y, "islessequal(x, y)": x <= y,
             "islessgreater(x, y)": (x < y) | (x > y), "isnan(x)": np.isnan(x),
             "isunordered(x, y)": np.isnan(x) | np.isnan(y), "isinf(x)": np.isinf(x),
             "isfinite(x)": np.isfinite(x), "signbit(x)": np.signbit(halves[0]),
             "isnormal(x)": np.isfinite(x) & (abs(x) >= 2 ** -14)}
    check("relations", device, width, "half", halves, "short",
          {text: holds * (1 if width == 1 else -1) for text, holds in tests.items()})


def test_conversions(device, width):
    halves = operands()[0]
    x = halves.astype(np.float64)
    above = np.nextafter(halves, np.float16(np.inf)).astype(np.float64)
    # Halves and midpoints, and their neighbours in the wider type.
    points = np.where(RANDOM.random(COUNT) < 0.7, (x + np.minimum(above, 65536)) / 2, x)
    sides = RANDOM.choice([-np.inf, np.inf, np.nan], COUNT)
    modes = ("", "_rtz", "_rtp", "_rtn")
    for name in ("float", "int", "ulong") + ("double",) * device.has_doubles:
        if name in INTEGERS:
            limits = np.iinfo(TYPES[name])
            values = RANDOM.integers(limits.min, limits.max, COUNT, TYPES[name])
            values >>= RANDOM.integers(0, limits.bits, COUNT, TYPES[name])
        else:
            values = points.astype(TYPES[name])
            values = np.where(np.isnan(sides), values,
                              np.nextafter(values, sides.astype(values.dtype)))
            values[-4:] = 1e-44, -1e-44, 1e38, -1e38
        cases = {f"convert_half#{mode}(x)": rounded(values.astype(np.float64), mode)
                 for mode in modes}
        check(f"{name} to half", device, width, name, [values], "half",
              cases | ({"(half)x": cases["convert_half#(x)"]} if width == 1 else {}))

    check("half to wider reals", device, width, "half", [halves], "float", {
        "convert_float#(x)": x,
        **({"convert_float#(convert_double#(x))": x} if device.has_doubles else {})})
    check("half to integers", device, width, "half", [halves], "int", {
        f"convert_int#(convert_{name}#_sat{mode}(x))":
        np.nan_to_num(np.clip(whole(x), np.iinfo(TYPES[name]).min, np.iinfo(TYPES[name]).max))
        for name in ("uchar", "short", "int")
        for mode, whole in zip(("_rte", *modes), (np.rint, np.trunc, np.trunc, np.ceil, np.floor))})


def test_group(device):
    """Arguments, copies, work-group functions and the functions that mix components."""
    values = (RANDOM.integers(-40, 40, (GROUP, 4)) / 4).astype(np.float16)
    out = np.zeros((4, GROUP, 4), np.float16)
    program = device.build(PRAGMA + """
        kernel void k(global const half4 *in, global half4 *out, char pad, half a, half3 b) {
            local half4 tile[16];
            size_t i = get_local_id(0);
            event_t copy = async_work_group_copy(tile, in, 16, 0);

            prefetch(in, 16);
            wait_group_events(1, &copy);
            half4 v = tile[15 - i];
            out[i] = shuffle2(v, b.xyzz, (ushort4)(6, 0, 5, 3)) * a;
            out[16 + i] = (half4)(cross(v.xyz, b), dot(v, v.wzyx));
            out[32 + i] = (half4)(work_group_reduce_add(v.x), work_group_scan_exclusive_min(v.y),
                                  work_group_scan_inclusive_add(v.z), work_group_broadcast(v.w, 3));
            copy = async_work_group_strided_copy((global half *)(out + 48), (local half *)tile, 16,
                                                 4, 0);
            wait_group_events(1, &copy);
        }""", "-cl-std=CL3.0")
    device.run(program.k, GROUP, GROUP, values, out, np.int8(0), np.float16(-0.5),
               np.array([1, 2, 3, 0], np.float16).tobytes())
    v, ones = values[::-1].astype(np.float64), np.ones(GROUP)
    wanted = [np.array([3 * ones, v[:, 0], 2 * ones, v[:, 3]]) * -0.5,
              [*np.cross(v[:, :3], [1, 2, 3]).T, rounded((v * v[:, ::-1]).sum(axis=1))],
              [v[:, 0].sum() * ones, np.minimum.accumulate([np.inf, *v[:-1, 1]]),
               v[:, 2].cumsum(), v[3, 3] * ones],
              [values.flat[:GROUP], *[0 * ones] * 3]]
    tap.eq(out.tolist(), np.transpose(wanted, (0, 2, 1)).tolist(), "a group's functions of halves")


def test_boxes(device):
    """A box goes to the scratchpad, and two of its lines come back."""
    values = RANDOM.normal(0, 9, (3, 4, 5)).astype(np.float16)
    out = np.zeros((2, 7), np.float16)
    device.run(device.build(PRAGMA + """kernel void k(global const half *in, global half *out) {
        local half box[2][2][3];
        event_t copy = async_work_group_copy_3D3D(box, 0, in, 26, sizeof(half), 3, 2, 2, 5, 20, 3,
                                                  6, 0);

        wait_group_events(1, &copy);
        copy = async_work_group_copy_2D2D(out, 1, box, 3, sizeof(half), 3, 2, 3, 7, 0);
        wait_group_events(1, &copy);
    }""").k, GROUP, GROUP, values, out)
    wanted = np.pad(values[1:, 1:3, 1:4].reshape(4, 3)[1:3], ((0, 0), (1, 3)))
    tap.eq(out.tolist(), wanted.tolist(), "2D and 3D copies of halves")


def test_linking(device):
    sources = ["half root(half x) { return sqrt(x); }",
               "half root(half x); kernel void k(global half *p) { *p = root(exp2(*p)); }"]
    with capture(2):
        parts = [cl.Program(device.context, PRAGMA + source).compile() for source in sources]
    data = np.array([6], np.float16)
    device.run(cl.link_program(device.context, parts).k, 1, 1, data)
    tap.eq(data[0], 8, "a linked program has the built-ins for halves")


def test_aliasing(device):
    data = np.zeros(4, np.float16)
    device.run(device.build(PRAGMA + """kernel void k(global half *p, int zero) {
        p[0] = 1;
        vstore_half(2.0f, zero, p);
        p[1] = p[0];
        float before = vload_half(zero + 2, p);
        p[2] = 3;
        p[3] = before + vload_half(zero + 2, p);
    }""").k, 1, 1, data, np.int32(0))
    tap.eq(data.tolist(), [2, 2, 3, 3], "vload_half() and vstore_half() keep order with halves")


def test_printf(device):
    program = device.build(PRAGMA + """kernel void k(half h) {
        printf("%f %.1v2hf %v3hg %v16hg\\n", h, (half2)(h, -h), (half3)(1, h, INFINITY), (half16)h);
    }""")
    with capture(1) as out:
        device.run(program.k, 1, 1, np.float16(2.5))
    tap.eq(out.text, f"2.500000 2.5,-2.5 1,2.5,inf {','.join(['2.5'] * 16)}\n", "printf")


def test_images(device):
    pixels = RANDOM.normal(0, 9, (2, 8, 4)).astype(np.float16)
    out = np.zeros_like(pixels)
    form = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.HALF_FLOAT)
    images = [cl.Image(device.context, cl.mem_flags.COPY_HOST_PTR, form, (8, 2), hostbuf=array)
              for array in (pixels, out)]
    device.run(device.build(PRAGMA + """kernel void k(image2d_t a, write_only image2d_t b) {
        const sampler_t sampler = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imageh(b, at, read_imageh(a, at) + read_imageh(a, sampler, (float2)(99, 0)));
    }""").k, (8, 2), (8, 2), *images)
    cl.enqueue_copy(device.queue, out, images[1], origin=(0, 0), region=(8, 2))
    tap.eq(out.tolist(), (pixels + pixels[0, 7]).tolist(), "read_imageh() and write_imageh()")


def test_own_names(device):
    """Programs that know nothing of an extension may use its names."""
    sources = ["typedef int2 half2; int f(void) { return ((half2)(3, 4)).x; }",
               "constant int M_PI_H = 3; int f(void) { return M_PI_H; }",
               "int get_sub_group_id(void) { return 3; }"
               "int f(void) { return get_sub_group_id(); }",
               "float dot_acc_sat(float x) { return x; } int f(void) { return dot_acc_sat(3); }",
               "typedef int half3; half3 sub_group_shuffle(int x, int y) { return x + y; }"
               "int f(void) { return sub_group_shuffle(1, 2); }"]
    for source in sources + ["int f(void) { return sqrt(9); }"] * (not device.has_doubles):
        out = np.zeros(1, np.int32)
        with capture(2) as errors:
            program = device.build(source + "kernel void k(global int *out) { *out = f(); }")
        device.run(program.k, 1, 1, out)
        tap.eq((out[0], errors.text), (3, ""), source)


def main():
    np.seterr(all="ignore")
    device = Device()
    for width in map(int, sys.argv[1:]):
        test_maths(device, width)
        test_conversions(device, width)
    for test in (test_group, test_boxes, test_linking, test_aliasing, test_printf, test_images,
                 test_own_names):
        test(device)
    tap.done()


if __name__ == "__main__":
    main()
