# SPDX-License-Identifier: MIT
"""The library's functions are widened, and their usual case makes no call for each lane."""

import os
import re

import numpy as np

import tap
from capture import capture
from device import Device

CALLS = ["ldexp(x, i)", "ldexp((double)x, i)", "powr(x, y)", "pown(x, i)", "rootn(x, i)",
         "fmod(x, y)", "erf((double)x)", "erfc((double)x)", "lgamma((double)x)"]
SOURCE = """kernel void k(global float *out) {
    int i = get_global_id(0);
    float x = out[i], y = out[i + 64];
    out[i] = %s;
}"""


def main():
    os.environ |= {"FERRY_COMPILER_DUMP": "1", "POCL_KERNEL_CACHE": "0"}
    device = Device()
    for call in CALLS:
        kernel = device.build(SOURCE % call).k
        with capture(2) as dump:
            device.run(kernel, 64, 64, np.ones(128, np.float32))
        body = re.search(r"^define [^\n]*@k\.kernel\(.*?^}", dump.text, re.M | re.S)[0]
        tap.eq((bool(re.search(r"store <\d+ x float>", body)), re.findall("@ldexp|frem", body)),
               (True, []), call)
    tap.done()


if __name__ == "__main__":
    main()
