# SPDX-License-Identifier: MIT
""""ferry compile" on SPIR-V, with specialisation constants."""

import spirv
import tap
from command import SCRATCH, USAGE, ferry, refuses
from images import run_image

MODULE, IMAGE = SCRATCH / "k.spv", SCRATCH / "k.img"
WHOLE = spirv.kernel_module(
    """%whole = OpConvertFToS %int %real
       %scaled = OpIMul %int %id %number
       %result = OpIAdd %int %scaled %whole""",
    names="OpDecorate %number SpecId 2\nOpDecorate %real SpecId 7",
    values="%number = OpSpecConstant %int 5\n%real = OpSpecConstant %float 100")

MODULE.write_bytes(WHOLE)
for options, wanted in (([], [100, 105]),
                        (["--spmd", "--spec-const", "2=int:-3", "--spec-const", "7=float:8.5"],
                         [8, 5])):
    made = ferry("compile", *options, MODULE, "-o", IMAGE)
    tap.eq((made.stderr, run_image(IMAGE, 2, 2).out[:2]), (b"", wanted), f"it runs with {options}")

for setting, words in (("3=int:1", "no specialisation constant 3"), ("2=long:1", "has 4 bytes"),
                       ("2=int:x", "is no int"), ("2=1", "ID=TYPE:VALUE")):
    refuses(ferry("compile", "--spec-const", setting, MODULE, "-o", IMAGE), USAGE, [words],
            f"--spec-const {setting} is refused")

MODULE.write_bytes(WHOLE[:-4])
refuses(ferry("compile", MODULE, "-o", IMAGE), 1, ["not valid"], "a damaged module is refused")
tap.done()
