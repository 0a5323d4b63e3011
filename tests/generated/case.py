# SPDX-License-Identifier: MIT
"""A kernel with its launch, and the text that holds both."""

import json
import re
from dataclasses import asdict, dataclass

INPUT_WORDS = 2048
# The input's first words hold their own index. They give a kernel small numbers that the compiler
# cannot know.
COUNTING_WORDS = 256


@dataclass(frozen=True)
class Launch:
    """Each argument is ("input", 0), ("output", bytes), ("local", bytes) or ("uint", value).

    A kernel that needs OpenCL C 3.0 has @last_size: that of the last groups in each dimension.
    """

    kernel: str
    local_size: tuple[int, ...]
    groups: tuple[int, ...]
    offset: tuple[int, ...]
    arguments: list[tuple[str, int]]
    last_size: tuple[int, ...] = ()


@dataclass(frozen=True)
class Case:
    launch: Launch
    source: str

    def __str__(self) -> str:
        return f"// launch: {json.dumps(asdict(self.launch))}\n{self.source}"

    @staticmethod
    def parse(text: str) -> "Case":
        line = re.search(r"^// launch: (\{.*\})\n", text, re.MULTILINE)
        if not line:
            raise ValueError("the kernel has no '// launch: {...}' line")
        return Case(Launch(**json.loads(line[1])), text[line.end():])
