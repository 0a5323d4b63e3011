# SPDX-License-Identifier: MIT
executable('manual-build', 'build.c', dependencies: ocl_dep, kwargs: staged_test)
