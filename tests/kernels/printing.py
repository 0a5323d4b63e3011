# SPDX-License-Identifier: MIT
"""printf on the device against the C library's, lane by lane, and its behaviour at the edges."""

import ctypes
import math
import random
import re
from typing import Any

import numpy as np

import tap
from capture import capture
from device import Device

CALLS = 300
LIBC = ctypes.CDLL(None)
INTEGERS = {"hh": ("char", 8), "h": ("short", 16), "hl": ("int", 32), "l": ("long", 64)}
SPECIAL_REALS = [0.0, -0.0, math.inf, -math.inf, math.nan, 0.5, 1e-40, 999999.5, 0.1]


def c_format(conversion: str, value: Any) -> str:
    text = ctypes.create_string_buffer(1024)
    LIBC.snprintf(text, len(text), conversion.encode(), value)
    return text.value.decode()


def random_call(rng: random.Random, data: bytearray, has_doubles: bool) -> tuple[str, str]:
    """A call whose argument this adds to the data, and the text that it should print."""
    specifier = rng.choice("diouxXfFeEgGaA")
    real = specifier not in "diouxX"
    length = rng.choice(["hl", "l" if has_doubles else "hl"] if real else list(INTEGERS))
    name, bits = INTEGERS[length]
    lanes = rng.choice([1, 1, 2, 3, 4, 8, 16])
    field = ("%" + "".join(rng.sample("-+ #0", rng.randrange(4))) + rng.choice(["", "1", "9", "24"])
             + rng.choice(["", "", ".", ".0", ".3", ".17"]))

    if real:
        name = "float" if bits == 32 else "double"
        values = np.array([rng.choice([*SPECIAL_REALS[:rng.randrange(10)],
                                       rng.uniform(-9, 9) * 10.0 ** rng.randint(-30, 30)])
                           for _ in range(lanes)], f"f{bits // 8}")
        texts = [c_format(field + specifier, ctypes.c_double(value)) for value in values]
    else:
        kind = "i" if specifier in "di" else "u"
        name = name if kind == "i" else "u" + name
        values = np.array([rng.getrandbits(rng.choice([1, 7, bits])) for _ in range(lanes)],
                          f"u{bits // 8}").view(f"{kind}{bits // 8}")
        texts = [c_format(f"{field}ll{specifier}", ctypes.c_longlong(int(value)))
                 for value in values]

    address = f"(global const {name} *)(data + {len(data)})"
    data += values.tobytes().ljust(128, b"\0")
    if lanes == 1:
        shape, argument = "" if length == "hl" else length, f"*{address}"
    else:
        shape, argument = f"v{lanes}{length}", f"vload{lanes}(0, {address})"
    return f'printf("[{field}{shape}{specifier}]\\n", {argument});', f"[{','.join(texts)}]"


def printed(device: Device, body: str, data: bytes = b"\0", before: str = "") -> str:
    program = device.build(f"{before} kernel void k(global const char *data) {{ {body} }}", "-w")
    with capture(1) as out:
        device.run(program.k, 1, 1, np.frombuffer(bytearray(data), np.uint8))
    return out.text


def test_against_c(device: Device) -> None:
    rng, data = random.Random(1), bytearray()
    calls = [random_call(rng, data, device.has_doubles) for _ in range(CALLS)]
    lines = printed(device, "\n".join(call for call, _ in calls), data).splitlines()
    wrong = [f"{call} gave {line}, not {text}" for (call, text), line in zip(calls, lines)
             if line != text]
    tap.ok(len(lines) == CALLS and not wrong, f"{CALLS} random conversions are as in C",
           "\n".join(wrong))


def test_forms(device: Device) -> None:
    forms = {
        r'printf("%c|%3c|%-3c|\n", 97, 98, 99);': "a|  b|c  |",
        r'printf("%s|%5s|%-5s|%.2s|%s|\n", "one", "ab", "ab", "abc", "");': "one|   ab|ab   |ab||",
        r'printf("%s %.1e\n", (constant char *)0, 1.5e15);': "(null) 1.5e+15",
        r'printf("%s %.3s %s\n", data[0] ? "yes" : "no", data, named);': "yes wor name",
        r'printf(data[0] ? "first %d\n" : "second %d\n", 4);': "first 4",
        r'say("helper %d\n", 5);': "helper 5",
        r'printf("%p\n", (global void *)0x1234);': "0x1234",
        r'printf(""); printf("%%d 100%%\n");': "%d 100%",
        r'printf("%d\n", 1, 2.0, (int16)3, "surplus");': "1",
        r'printf("%d %d %q\n", 1);': "1 %d %q",
        r'printf("%d\n", printf(""));': "0",
        r'printf("%v2d %v4f\n", (int2)(1, -2), (float4)1);': "1,-2 " + ",".join(["1.000000"] * 4),
        r'printf("%.0f\n", sqrt(data[0] + 2.0f));': "11",
    }
    before = 'constant char named[] = "name"; void say(constant char *f, int n) { printf(f, n); }'
    lines = printed(device, "\n".join(forms), b"words", before=before).splitlines()
    tap.eq(len(lines), len(forms), "each form prints a line")
    for (call, text), line in zip(forms.items(), lines):
        tap.eq(line, text, call)


def test_full_buffer(device: Device) -> None:
    """The manifest makes the buffer 64 KiB."""
    items = 20000
    results = np.ones(items, np.int32)
    program = device.build("""kernel void k(global int *results) {
        int i = get_global_id(0);
        results[i] = printf("%d is %s\\n", i, i % 2 ? "odd" : "quite even");
    }""")
    with capture(1) as out, capture(2) as errors:
        device.run(program.k, items, 50, results)
    kept = np.flatnonzero(results == 0)
    lost = int((results == -1).sum())
    tap.ok(len(kept) > 1000 and lost == items - len(kept), "a call returns -1 once it is full")
    tap.eq(sorted(out.text.splitlines()),
           sorted(f"{i} is {'odd' if i % 2 else 'quite even'}" for i in kept),
           "exactly the calls that returned 0 print, each whole")
    tap.ok(re.fullmatch(rf"ferry: .* {lost} printf calls .*FERRY_PRINTF_BUFFER.*\n", errors.text),
           "one warning gives the number lost and the setting", errors.text)


def main() -> None:
    device = Device()
    test_against_c(device)
    test_forms(device)
    test_full_buffer(device)
    tap.done()


if __name__ == "__main__":
    main()
