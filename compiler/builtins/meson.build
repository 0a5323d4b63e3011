# SPDX-License-Identifier: MIT

# The built-ins use only integers and pointers, so one build serves every CPU of an architecture.
# C reads as a pointer what OpenCL C wrote as an event, so types say nothing about aliasing.
builtins_clang = [find_program(llvm_bindir / 'clang'), '-c', '-emit-llvm', '-O2', '-fPIC',
                  '-fno-strict-aliasing',
                  '-Xclang', '-disable-llvm-passes', '-Wall', '-Wextra', '-Werror',
                  '-Wno-unused-parameter', '-I', meson.project_source_root() / 'uapi',
                  '-I', meson.current_source_dir() / '..',
                  '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@']

builtins_parts = []
foreach source, flags : {'copies.cl': ['-cl-std=CL2.0'], 'dma.c': [], 'string.c': [], 'workitem.c': []}
  builtins_parts += custom_target(input: source, output: '@BASENAME@.bc', depfile: '@BASENAME@.d',
                                  command: builtins_clang + flags)
endforeach

builtins = custom_target(input: builtins_parts, output: 'ferry-builtins.bc',
                         command: [find_program(llvm_bindir / 'llvm-link'), '-o', '@OUTPUT@', '@INPUT@'],
                         install: true, install_dir: private_dir / 'compiler')
install_data('ferry-builtins.h', install_dir: private_dir / 'compiler')
