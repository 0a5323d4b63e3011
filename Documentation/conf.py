# SPDX-License-Identifier: MIT
"""Sphinx's settings. "make docs" builds the manual."""

import os
import sys
from pathlib import Path

root = Path(__file__).resolve().parents[1]
linux = root / os.environ.get("BUILD", "build") / "linux-source"
sys.path.insert(0, str(linux / "Documentation/sphinx"))

project = "Ferry"
extensions = ["kerneldoc"]
kerneldoc_bin = str(linux / "scripts/kernel-doc")
kerneldoc_srctree = str(root)

primary_domain = "c"
highlight_language = "none"
c_id_attributes = ["__user", "__iomem", "_Noreturn"]

html_theme = "alabaster"
html_theme_options = {"page_width": "1100px"}
html_show_copyright = False
