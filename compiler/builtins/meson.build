# SPDX-License-Identifier: MIT

# The built-ins pass no wide vectors, so one build serves every CPU of an architecture.
# C reads as a pointer what OpenCL C wrote as an event, so types say nothing about aliasing.
builtins_clang = [find_program(llvm_bindir / 'clang'), '-c', '-emit-llvm', '-O2', '-fPIC',
                  '-fno-strict-aliasing',
                  '-Xclang', '-disable-llvm-passes', '-Wall', '-Wextra', '-Werror',
                  '-Wno-unused-parameter', '-I', meson.project_source_root() / 'uapi',
                  '-I', meson.current_source_dir() / '..',
                  '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@']

opencl_c = ['-cl-std=CL2.0', '-Xclang', '-cl-ext=+all']
builtins_sources = {'collectives.cl': opencl_c, 'copies.cl': opencl_c, 'dot.cl': opencl_c,
                    'dma.c': [], 'string.c': [], 'workitem.c': []}
builtins_targets = {'': {'flags': [], 'directory': 'compiler'}}
if get_option('riscv')
  foreach bits, flags : {'64': ['-march=rv64gc', '-mabi=lp64d'],
                         '32': ['-march=rv32imafc', '-mabi=ilp32f']}
    builtins_targets += {'-rv' + bits: {
      'flags': flags + ['--target=riscv@0@-unknown-elf'.format(bits), '-ffreestanding',
                        '-I', meson.project_source_root() / 'firmware/riscv/include'],
      'directory': 'riscv'}}
  endforeach
endif

builtins = {}
foreach suffix, target : builtins_targets
  parts = []
  foreach source, flags : builtins_sources + (suffix == '' ? {'scale.c': []} : {})
    parts += custom_target(input: source, output: '@BASENAME@' + suffix + '.bc',
                           depfile: '@BASENAME@' + suffix + '.d',
                           command: builtins_clang + flags + target['flags'])
  endforeach
  builtins += {suffix: custom_target(
    input: parts, output: 'ferry-builtins' + suffix + '.bc',
    command: [find_program(llvm_bindir / 'llvm-link'), '-o', '@OUTPUT@', '@INPUT@'],
    install: true, install_dir: private_dir / target['directory'])}
endforeach

# Those for halves and sub-groups do pass wide vectors, and how that is done depends on an x86-64 CPU.
cpu_targets = {}
foreach cpu : meson.get_compiler('c').get_define(
    'FERRY_X86_64_CPUS', prefix: '#include "ferry_cpus.h"',
    include_directories: include_directories('../../uapi')).split(',')
  cpu = cpu.strip().strip('"')
  cpu_targets += {'-' + cpu: {'flags': ['-march=' + cpu], 'directory': 'compiler'}}
endforeach
foreach suffix, target : builtins_targets
  cpu_targets += suffix == '' ? {} : {suffix: target}
endforeach

cpu_libraries = []
foreach name, source : {'ferry-halves': 'half/library.cl', 'ferry-sub-groups': 'sub_groups.cl'}
  foreach suffix, target : cpu_targets
    cpu_libraries += custom_target(
      input: source, output: name + suffix + '.bc', depfile: name + suffix + '.d',
      command: builtins_clang + opencl_c + '-Wno-psabi' + target['flags'],
      install: true, install_dir: private_dir / target['directory'])
  endforeach
endforeach

install_data('ferry-builtins.h', install_dir: private_dir / 'compiler')
