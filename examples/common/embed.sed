# SPDX-License-Identifier: MIT
# Turn each line into a C string.
s/[\\"?]/\\&/g
s/.*/"&\\n"/
