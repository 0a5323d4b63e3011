# SPDX-License-Identifier: MIT
# Take out of a page of the manual, read as one line, what holds only in Ferry's own checkout.

# Shell samples.
s,\.\. code-block:: sh\n\n(   [^\n]*\n)+\n?,,g
# How to build outside the tree, and the targets that run the tests.
s, The module builds in the usual way[^\n]*(\n[^\n]+)*,,
s,[ \n]``make check``[^\n]*(\n[^\n]+)*,,
# Links to the other pages, and to folders.
s,:doc:`(driver|hardware)`,\1.rst,g
s,:doc:`([a-z-]+)`,the page "\1" of Ferry's manual,g
s,``model/``,Ferry's model,
