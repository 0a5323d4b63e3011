# SPDX-License-Identifier: MIT
"""PyOpenCL's arrays, reductions, scans and sorts, against NumPy."""

import sys
from importlib import import_module

# They come without types that mypy can use.
np, cl, array, clmath, scan, algorithm = map(import_module, (
    "numpy", "pyopencl", "pyopencl.array", "pyopencl.clmath", "pyopencl.scan",
    "pyopencl.algorithm"))

# No multiple of any group size.
COUNT = 100_003


def main() -> None:
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context)
    random = np.random.default_rng(1)
    reals = random.random(COUNT)
    ints = random.integers(0, 1000, COUNT, dtype=np.int32)
    x, n = array.to_device(queue, reals), array.to_device(queue, ints)
    sort = algorithm.RadixSort(context, "int *keys", key_expr="keys[i]", sort_arg_names=["keys"])
    running_sum = scan.InclusiveScanKernel(context, np.int32, "a + b", neutral="0")

    pairs = {
        "arithmetic": (2 * x + x * x, 2 * reals + reals * reals),
        "mathematics": (clmath.sin(x), np.sin(reals)),
        "slices": (n[64:1000] + 1, ints[64:1000] + 1),
        "sum": (array.sum(n), ints.sum()),
        "maximum": (array.max(n), ints.max()),
        "dot product": (array.dot(x, x), reals.dot(reals)),
        "scan": (running_sum(n.copy()), np.cumsum(ints)),
        "sort": (sort(n, key_bits=10)[0][0], np.sort(ints)),
    }
    wrong = [name for name, (got, want) in pairs.items()
             if not np.allclose(got.get(), want, rtol=1e-12, atol=0)]
    if wrong:
        sys.exit(f"These differ from NumPy: {', '.join(wrong)}")


main()
