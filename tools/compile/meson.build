# SPDX-License-Identifier: MIT

# A program of its own, so that the other commands do not load LLVM.
clang_resources = run_command(llvm_bindir / 'clang', '-print-resource-dir', check: true)
executable('ferry-compile', 'build_options.c', 'front_end.c', 'main.c',
           'spirv_input.c', '../fail.c',
           c_args: ['-DFERRY_CLANG="@0@"'.format(llvm_bindir / 'clang'),
                    '-DFERRY_CLANG_HEADERS="@0@/include"'.format(clang_resources.stdout().strip())],
           # Only for host_cpu.h, which says what cores the model has on this host.
           include_directories: model_includes,
           dependencies: [compiler_dep, uapi_dep, dependency('glib-2.0')],
           install: true,
           install_dir: private_dir)

# Usage: meson.add_install_script(stage_image, SOURCE, IMAGE, [OPTION]...)
stage_image = find_program('stage-image')
