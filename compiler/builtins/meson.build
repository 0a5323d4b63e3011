# SPDX-License-Identifier: MIT

# The built-ins use only integers and pointers, so one build serves every CPU of an architecture.
# C reads as a pointer what OpenCL C wrote as an event, so types say nothing about aliasing.
builtins_clang = [find_program(llvm_bindir / 'clang'), '-c', '-emit-llvm', '-O2', '-fPIC',
                  '-fno-strict-aliasing',
                  '-Xclang', '-disable-llvm-passes', '-Wall', '-Wextra', '-Werror',
                  '-Wno-unused-parameter', '-I', meson.project_source_root() / 'uapi',
                  '-I', meson.current_source_dir() / '..',
                  '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@']

builtins_sources = {'copies.cl': ['-cl-std=CL2.0', '-Xclang', '-cl-ext=+all'], 'dma.c': [],
                    'string.c': [], 'workitem.c': []}
builtins_targets = {'': {'flags': [], 'directory': 'compiler'}}
if get_option('riscv')
  builtins_targets += {'-rv64': {
    'flags': ['--target=riscv64-unknown-elf', '-march=rv64gc', '-mabi=lp64d', '-ffreestanding',
              '-I', meson.project_source_root() / 'firmware/riscv/include'],
    'directory': 'riscv'}}
endif

builtins = {}
foreach suffix, target : builtins_targets
  parts = []
  foreach source, flags : builtins_sources
    parts += custom_target(input: source, output: '@BASENAME@' + suffix + '.bc',
                           depfile: '@BASENAME@' + suffix + '.d',
                           command: builtins_clang + flags + target['flags'])
  endforeach
  builtins += {suffix: custom_target(
    input: parts, output: 'ferry-builtins' + suffix + '.bc',
    command: [find_program(llvm_bindir / 'llvm-link'), '-o', '@OUTPUT@', '@INPUT@'],
    install: true, install_dir: private_dir / target['directory'])}
endforeach
install_data('ferry-builtins.h', install_dir: private_dir / 'compiler')
