# SPDX-License-Identifier: MIT
executable('accel', 'accel.c', dependencies: fixture_dep, kwargs: staged_bench)
