# SPDX-License-Identifier: MIT
executable('trace-tiles', 'tiles.c', dependencies: fixture_dep, kwargs: staged_test)
