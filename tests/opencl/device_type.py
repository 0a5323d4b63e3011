# SPDX-License-Identifier: MIT
"""The type that the device reports, and the notice for a program that looks only for others."""

import os
import subprocess

import tap


def ask(words: str, *options: str, **variables: str) -> tuple[list[str], list[str]]:
    """What each query gave, and the lines on standard error."""
    done = subprocess.run([os.environ["FERRY"], "run", *options, "--",
                           f"{os.environ['BUILD']}/tests/opencl-ask", *words.split()],
                          capture_output=True, text=True, env=os.environ | variables)
    return done.stdout.split(), done.stderr.splitlines()


def notices(words: str, mend: str, name: str, *options: str) -> None:
    answers, lines = ask(words, *options)
    tap.ok("found" not in answers and len(lines) == 1 and lines[0].endswith(mend), name, lines)


tap.eq(ask("gpu cpu", "--device-type", "gpu"), (["found", "none"], []), "--device-type sets it")
tap.eq(ask("cpu", "--device-type", "CPU", FERRY_DEVICE_TYPE="gpu"), (["found"], []),
       "and overrides the variable")
notices("gpu cpu gpu", "--device-type gpu", "a program that looks for other types gets one notice")
notices("cpu", "--device-type cpu", "which names the type that it wanted", "--device-type", "gpu")
notices("gpu-context", "--device-type gpu", "clCreateContextFromType counts too")
notices("gpu fork", "--device-type gpu", "a child does not repeat it")
tap.eq(ask("gpu all"), (["none", "found"], []), "one that goes on to take any device gets none")
tap.eq(ask("all gpu")[1], [], "nor one that has the device already")
tap.eq(ask("")[1], [], "nor one that looks for no device")
tap.eq(ask("gpu", FERRY_TYPE_NOTICE="0")[1], [], "the notice can be turned off")
tap.done()
