# SPDX-License-Identifier: MIT

opencl_dep = dependency('OpenCL')
ocl_dep = declare_dependency(link_with: static_library('ocl', 'ocl.c', dependencies: opencl_dep),
                             include_directories: '.',
                             dependencies: opencl_dep)

# ocl_embed.process('x.cl') gives x.cl.h, which is the file's text as a string literal.
ocl_embed = generator(find_program('sed'),
                      arguments: ['-f', meson.current_source_dir() / 'embed.sed', '@INPUT@'],
                      output: '@PLAINNAME@.h',
                      capture: true)
