# SPDX-License-Identifier: MIT

render_dep = declare_dependency(
  link_with: static_library('render', 'render.c', ocl_embed.process('raytracer.cl'),
                            dependencies: [ocl_dep, picture_dep]),
  include_directories: '.',
  dependencies: [ocl_dep, picture_dep])

executable('raytracer', 'main.c', dependencies: render_dep, kwargs: staged_example)
