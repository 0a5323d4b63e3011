# SPDX-License-Identifier: MIT
"""The oracle notices illegal kernels, the comparison a wrong device, and the shrinker keeps the
fault in a much smaller kernel. The wrong device is Ferry, told to take max() for min()."""

import tap
from case import Case, Launch
from devices import difference, ferry, oracle, usable_cpus
from generator import Kernel
from shrinker import shrink, still_fails

ILLEGAL = {
    "a race in local memory": "local uint t[8]; t[l] = l; out[l] = t[7 - l];",
    "a race in global memory": "out[0] = l;",
    "a store out of bounds": "out[l + 1] = l;",
    "a divergent barrier": "if (l) barrier(CLK_LOCAL_MEM_FENCE);",
}


def small_case(name: str, body: str) -> Case:
    return Case(Launch(name, (8,), (1,), (0,), [("output", 32)]),
                f"kernel void {name}(global uint *out) {{ uint l = get_local_id(0); {body} }}\n")


def test_oracle(judge) -> None:
    for name, body in ILLEGAL.items():
        tap.eq(judge.run([small_case("k", body)])[0].failure, "finding", f"Oclgrind reports {name}")


def test_isolation(device) -> None:
    bodies = ["out[l] = l;", "out[l + (1ul << 40)] = 1;", "out[l] = undeclared;", "out[l] = l;"]
    outcomes = device.run([small_case(f"k{i}", body) for i, body in enumerate(bodies)])
    tap.eq([outcome.failure for outcome in outcomes], ["", "launch failed", "build failed", ""],
           "a fault and a build error fail their own kernels only")
    tap.eq(outcomes[3].outputs, ("".join(f"{i:02x}000000" for i in range(8)),),
           "the kernel after them gives its result")


def test_shrinker(judge, right, wrong) -> None:
    def differs(device, case: Case) -> str:
        return difference(*judge.run([case]), *device.run([case])).failure

    for seed in range(2000):
        case = Kernel(seed).case()
        promising = ")min(" in case.source and case.source.count("\n") > 60
        if promising and not differs(right, case) and differs(wrong, case):
            break
    tap.eq(differs(wrong, case), "wrong result", "some seed shows the wrong device up")

    small = shrink(Kernel(seed), still_fails(judge, wrong, "wrong result"), 200)
    tap.diag(small)
    tap.ok(len(small.source) < len(case.source) / 3 and small.source.count("min(") == 1,
           "it shrinks to under a third, with one call of min()", case)
    printed = Case.parse(str(small))
    tap.eq((judge.run([printed])[0].failure, differs(wrong, printed), differs(right, printed)),
           ("", "wrong result", ""), "as printed, it is legal and fails on the wrong device only")


def main() -> None:
    cpu = usable_cpus()[0]
    with oracle() as judge, ferry(cpu, "loops") as right, ferry(cpu, "loops") as wrong:
        wrong.options = "-Dmin=max"
        test_oracle(judge)
        test_isolation(right)
        test_shrinker(judge, right, wrong)
    tap.done()


if __name__ == "__main__":
    main()
