# SPDX-License-Identifier: MIT
executable('copy', 'copy.c', dependencies: libaccel_dep, kwargs: staged_example)
executable('saxpy', 'saxpy.c', dependencies: libaccel_dep, kwargs: staged_example)
if not native
  subdir_done()
endif
meson.add_install_script(stage_image, files('saxpy.cl'), 'examples/saxpy.img')
subdir('common')
subdir('convolution')
subdir('raytracer')
subdir('matmul')
subdir('handover')
