# SPDX-License-Identifier: MIT
# Built by hand, so that no flag meant for host code reaches the image. It runs on the model's
# cores, which are the build machine's even in a cross build.
test_image = custom_target('test-image',
  input: 'kernels.c',
  output: 'kernels.img',
  depfile: 'kernels.d',
  command: [meson.get_compiler('c', native: true).cmd_array(),
            '-O2', '-Wall', '-Wextra', '-Wno-unused-parameter', '-Werror', '-s',
            '-shared', '-fPIC', '-nostdlib', '-fno-stack-protector', '-U_FORTIFY_SOURCE',
            '-fstack-clash-protection', '-I', meson.project_source_root() / 'uapi',
            '-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@'])

test_image_dep = declare_dependency(
  sources: custom_target('test-image-header',
    input: test_image,
    output: 'test_image.h',
    command: [find_program('embed-image'), '@INPUT@'],
    capture: true),
  include_directories: ['.', model_includes],
  dependencies: uapi_dep)

damage_dep = declare_dependency(link_with: static_library('damage', 'damage.c',
                                                          dependencies: uapi_dep))

if not native
  subdir_done()
endif
firmware_rig = static_library('firmware-rig', 'rig.c', dependencies: [test_image_dep, tap_dep])
foreach name : ['dispatch', 'dma', 'faults']
  executable('firmware-' + name, name + '.c',
    link_with: firmware_rig,
    dependencies: [test_image_dep, damage_dep, tap_dep],
    kwargs: staged_test)
endforeach

executable('firmware-plain', 'plain-dma.c', link_whole: firmware_common,
           kwargs: firmware_options + staged_test)
