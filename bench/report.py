# SPDX-License-Identifier: MIT
"""Results as a table, as JSON and as a plot."""

import dataclasses
import json
import math
import os
import platform
import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from measure import Result, Summary

VERSION = 1
COLOURS = {"met": "#2e7d32", "MISSED": "#c62828", "FAILED": "#c62828"}
# The plot's layout in pixels, and how many doublings it shows on each side of the target.
LABELS, HALF, NOTES, PITCH, DOUBLINGS = 470, 150, 190, 22, 3


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (f"{model[1] if model else platform.machine()}, "
            f"{len(os.sched_getaffinity(0))} CPUs, Linux {platform.release()}")


def number(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.3g}"


def describe(summary: Summary | None, unit: str) -> str:
    if not summary:
        return ""
    return f"{summary.label}: {number(summary.median)} {unit} ±{summary.spread / 2:.0%}"


def figure(result: Result) -> str:
    return "" if result.figure is None else f"{number(result.figure)} {result.figure_unit}"


def target(result: Result) -> str:
    if result.at_most is not None and result.at_least is not None:
        return f"{result.at_least:g} to {result.at_most:g}"
    if result.at_most is not None:
        return f"≤ {result.at_most:g}"
    return "" if result.at_least is None else f"≥ {result.at_least:g}"


def table(results: Sequence[Result]) -> str:
    lines = [["Row", "Subject (median)", "Best peer or limit", "Figure", "Target", ""]]
    lines += [[r.name, describe(r.subject, r.unit), describe(next(iter(r.peers), None), r.unit),
               figure(r), target(r), r.verdict] for r in results]
    widths = [max(map(len, column)) for column in zip(*lines)]
    return "\n".join([
        *("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines),
        *(f"{r.name}: {r.error}" for r in results if r.error),
        f"± is half the interquartile range. The device is a model on the host: {machine()}.",
    ])


def write_json(results: Sequence[Result], path: Path) -> None:
    rows = [dataclasses.asdict(result) | {"verdict": result.verdict} for result in results]
    path.write_text(json.dumps({"version": VERSION, "machine": machine(), "rows": rows}, indent=1))


def margin(result: Result) -> float:
    """The doublings by which the figure beats its target, within what the plot shows."""
    if result.figure is None:
        return -DOUBLINGS
    limit = result.at_least if result.at_most is None else result.at_most
    if limit is None:
        return 0
    above = math.log2(max(result.figure, 1e-9) / max(limit, 1e-9))
    return max(-DOUBLINGS, min(DOUBLINGS, above if result.at_most is None else -above))


def write_plot(results: Sequence[Result], path: Path) -> None:
    width, height, zero = LABELS + 2 * HALF + NOTES, PITCH * (len(results) + 3), LABELS + HALF
    svg = ElementTree.Element("svg", xmlns="http://www.w3.org/2000/svg", width=str(width),
                              height=str(height), style="font: 12px sans-serif")

    def add(tag: str, text: str = "", **attributes: object) -> None:
        ElementTree.SubElement(svg, tag, {key.replace("_", "-"): str(value)
                                          for key, value in attributes.items()}).text = text

    add("rect", width=width, height=height, fill="white")
    add("text", "How far each figure is from its target; right is better", x=zero, y=16,
        text_anchor="middle", font_weight="bold")
    for step in range(-DOUBLINGS, DOUBLINGS + 1):
        x = zero + step * HALF / DOUBLINGS
        add("line", x1=x, x2=x, y1=2 * PITCH, y2=height - PITCH, stroke="#ddd" if step else "#000")
        add("text", f"{2 ** abs(step)}x" if step else "target", x=x, y=2 * PITCH - 6,
            text_anchor="middle")
    for index, result in enumerate(results):
        y, length = PITCH * (index + 2), margin(result) * HALF / DOUBLINGS
        add("text", result.title, x=LABELS - 8, y=y + 15, text_anchor="end")
        add("rect", x=zero + min(length, 0), y=y + 4, width=max(abs(length), 1), height=PITCH - 8,
            fill=COLOURS.get(result.verdict, "#777"))
        add("text", f"{figure(result)} {target(result)} {result.verdict}", x=zero + HALF + 8,
            y=y + 15)
    add("text", f"The device is a model on the host: {machine()}", x=8, y=height - 6, fill="#555")
    ElementTree.ElementTree(svg).write(path, encoding="utf-8")
