# SPDX-License-Identifier: MIT

png_dep = dependency('libpng')
picture_dep = declare_dependency(
  link_with: static_library('picture', 'picture.c', dependencies: png_dep),
  include_directories: '.',
  dependencies: png_dep)
blur_dep = declare_dependency(
  link_with: static_library('blur', 'blur.c', ocl_embed.process('convolution.cl'),
                            dependencies: ocl_dep),
  dependencies: [ocl_dep, picture_dep])

executable('convolution', 'main.c', dependencies: blur_dep, kwargs: staged_example)
