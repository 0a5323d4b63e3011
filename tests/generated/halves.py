# SPDX-License-Identifier: MIT
"""How a generated kernel spells halves, and what the oracle does in their place.

Oclgrind has no arithmetic on halves. It keeps each in a float, which it rounds to 11 bits after
each step. A float has over twice as many bits, so rounding twice gives what rounding once does.
"""

VARIABLES = ("h0", "h1")


def either(oracle: str, device: str) -> str:
    return f"#ifdef OCLGRIND\n{oracle}\n#else\n{device}\n#endif"


def function(head: str, oracle: str, device: str) -> str:
    return f"{head}\n{{\n{either(oracle, device)}\n}}"


# Each comes after those that it needs.
DEFINITIONS = {
    "real@": either("typedef float real@;",
                    "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\ntypedef half real@;"),
    # On the device, the call keeps Clang from fusing a product with a sum.
    "rounded@": function(
        "real@ rounded@(real@ r)",
        "if (isnan(r) || r == 0) return r;\n"
        "if (fabs(r) >= 65520) return r * INFINITY;\n"
        "int last_place = max(ilogb(r), -14) - 10;\n"
        "return ldexp(rint(ldexp(r, -last_place)), last_place);",
        "return r;"),
    "from_bits@": function(
        "real@ from_bits@(ushort bits)",
        "int power = bits >> 10 & 31, digits = bits & 1023;\n"
        "float r = ldexp((float)(power ? digits + 1024 : digits), max(power, 1) - 25);\n"
        "if (power == 31) r = digits ? NAN : INFINITY;\n"
        "return bits >> 15 ? -r : r;",
        "return as_half(bits);"),
    # A NaN's bits are not defined.
    "to_bits@": "int to_bits@(real@ r)\n{\nreturn r == r ? as_int((float)r) >> 13 : 1;\n}",
    "whole@": "int whole@(real@ r)\n{\nreturn isfinite(r) ? (int)r : 1;\n}",
}

FROM_INTEGER = ["from_bits@({0:ushort})", "from_bits@({0:ushort} % 0x2000 + 0x2c00)",
                "rounded@({0:char})", "rounded@({0:short})", "rounded@({0:ushort})",
                "rounded@({0:long})", "rounded@({0:short} * 0x1p-9f)",
                "rounded@({0:short} * 0x1p-27f)"]
OPERATIONS = [*(f"rounded@({{0}} {operator} {{1}})" for operator in "++--**/"),
              "rounded@(sqrt({0}))", "(-{0})", "fabs({0})", "floor({0})", "rint({0})",
              "({0} < {1} ? {1} : {0})"]
TO_INTEGER = ["to_bits@({0})", "to_bits@({0})", "whole@({0})"]
