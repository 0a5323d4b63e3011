# SPDX-License-Identifier: MIT
"""Turns a program of csmith's into a kernel, and into a native program that has the same result.

Each work-item runs the whole program. It first gives some of the integer globals values that
follow from its id, so that the work-items take different paths. csmith's programs stay defined
whatever those values are, though they may not end.
"""

import random
import re
import struct
import subprocess
import tempfile
from pathlib import Path

from case import Case, Launch
from devices import UNSANITISED, Outcome

HEADERS = "/usr/include/csmith"
# A work-item that takes longer natively is probably in an endless loop.
ITEM_MICROSECONDS = 50000

COMMON = """
#define transparent_crc(value, name, print) (hash = hash * 1000003 + (uint64_t)(value))
#define vary(variable, number) \\
    if (id && mix(id, number) % 3 == 0) \\
        variable = mix(id, number) & 8 ? 0 : mix(number, id) >> mix(id, number) % 32

static uint32_t mix(uint32_t a, uint32_t b)
{
    return (a * 0x9e3779b1u + b) * 0x85ebca6bu >> 7;
}
"""

# What csmith's safe_math.h needs from the C library.
KERNEL_HEAD = "".join(
    f"typedef {name} int{bits}_t;\ntypedef u{name} uint{bits}_t;\n"
    f"#define INT{bits}_MIN {limit}_MIN\n#define INT{bits}_MAX {limit}_MAX\n"
    f"#define UINT{bits}_MAX U{limit}_MAX\n"
    for bits, name, limit in [(8, "char", "CHAR"), (16, "short", "SHRT"), (32, "int", "INT"),
                              (64, "long", "LONG")]) + f"""
#define fabsf fabs
#define ldexpf ldexp
#define STATIC static
#define FUNC_NAME(name) safe_##name
#define UNDEFINED(value) (value)
#define LOG_INDEX
#define LOG_EXEC
#include "{HEADERS}/safe_math.h"
"""

# Each work-item is a process, and so starts with fresh globals.
NATIVE_MAIN = """
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void)
{
    for (uint32_t id = 0; id < ITEMS; id++) {
        int status;

        if (!fork()) {
            setitimer(ITIMER_VIRTUAL, &(struct itimerval){ .it_value.tv_usec = LIMIT }, NULL);
            printf("%llu\\n", (unsigned long long)work_item(id));
            return 0;
        }
        if (wait(&status) < 0 || status)
            return WTERMSIG(status) == SIGVTALRM ? 2 : 1;
    }
    return 0;
}
"""


def without_comments(text: str) -> str:
    return re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)


class Program:
    def __init__(self, seed: int) -> None:
        chance = random.Random(seed)
        self.seed, self.local_size = seed, chance.choice([5, 8, 13, 16, 16])
        # OpenCL C has no bit-fields. Only a small program with nothing volatile is vectorised.
        options = ["--no-argc", "--no-bitfields", "--no-packed-struct", "--no-hash-value-printf",
                   "--max-funcs", str(chance.choice([1, 2, 3, 5, 10])),
                   *chance.choice([[], ["--no-volatiles"], ["--no-volatiles", "--no-pointers"]])]
        # csmith leaves a file in the directory where it runs.
        with tempfile.TemporaryDirectory() as scratch:
            text = subprocess.run([*UNSANITISED, "csmith", "--seed", str(seed), *options],
                                  cwd=scratch, text=True, stdout=subprocess.PIPE, timeout=120,
                                  check=True).stdout
        parts = re.search(r"Declarations --- \*/(.*)/\* --- GLOBAL VARIABLES --- \*/(.*)"
                          r"/\* --- FORWARD DECLARATIONS --- \*/(.*)int main \(void\)"
                          r".*func_1\(\);(.*)platform_main_end", text, re.DOTALL)
        self.types, self.globals, self.functions, checksum = map(without_comments, parts.groups())
        integers = re.findall(r"^static (?:volatile )?u?int\d+_t (g_\d+) =", self.globals, re.M)
        self.body = "".join(["int i, j, k;\nuint64_t hash = 0;\n",
                             *(f"vary({name}, {n});\n" for n, name in enumerate(integers)),
                             "func_1();", checksum])

    def case(self) -> Case:
        """The globals become the fields of a private struct, which each function is given."""
        def in_state(text: str) -> str:
            text = re.sub(r"\b(func_\d+)\((void)?\)", r"\1(STATE)", text)
            text = re.sub(r"\b(func_\d+)\((?!STATE)", r"\1(STATE, ", text)
            text = re.sub(r"^(static .*\()STATE", r"\1struct state *state", text, flags=re.M)
            return re.sub(r"\bg_\d+", r"state->\g<0>", text.replace("STATE", "state"))

        declared = re.findall(r"^static (.*?) = (.*);", self.globals, re.M)
        fields = "".join(f"{declarator};\n" for declarator, _ in declared)
        values = "".join(f"{value},\n" for _, value in declared).replace("g_", "own.g_")
        source = f"""{KERNEL_HEAD}{COMMON}{self.types}
struct state {{
{fields}char last;
}};
{in_state(self.functions)}
kernel void csmith_{self.seed}(global ulong *out)
{{
uint id = get_global_id(0);
struct state own = {{
{values}0 }}, *state = &own;
{in_state(self.body)}
out[id] = hash;
}}
"""
        # In OpenCL C it is long that has 64 bits.
        source = re.sub(r"\b(0x[0-9A-F]+|\d+)(U?)LL\b", r"\1\2L", source)
        launch = Launch(f"csmith_{self.seed}", (self.local_size,), (2,), (0,),
                        [("output", 16 * self.local_size)])
        return Case(launch, source)

    def run_natively(self) -> Outcome | None:
        """Returns None if a work-item does not end. Undefined behaviour is a failure."""
        source = f"""#include <signal.h>\n#include "csmith.h"
{COMMON}{self.types}{self.globals}{self.functions}
static uint64_t work_item(uint32_t id)
{{
{self.body}
return hash;
}}
{NATIVE_MAIN}"""
        with tempfile.TemporaryDirectory() as scratch:
            program = Path(scratch, "native")
            subprocess.run([*UNSANITISED, "gcc", "-w", f"-I{HEADERS}", "-fsanitize=undefined",
                            "-fno-sanitize-recover=all", f"-DITEMS={2 * self.local_size}",
                            f"-DLIMIT={ITEM_MICROSECONDS}", "-xc", "-", "-o", program],
                           input=source, text=True, timeout=300, check=True)
            run = subprocess.run([*UNSANITISED, program], capture_output=True, text=True,
                                 timeout=300, check=False)
        if run.returncode == 2:
            return None
        if run.returncode:
            return Outcome((), "the native program failed", run.stderr)
        hashes = [int(line) for line in run.stdout.split()]
        return Outcome((struct.pack(f"{len(hashes)}Q", *hashes).hex(),))
