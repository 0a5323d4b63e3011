# SPDX-License-Identifier: MIT
executable('copy', 'copy.c', dependencies: libaccel_dep, kwargs: staged_example)
subdir('common')
subdir('convolution')
subdir('raytracer')
