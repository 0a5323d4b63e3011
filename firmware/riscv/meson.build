# SPDX-License-Identifier: MIT
# Meson has one compiler for each language, so these are built by hand.

riscv_gcc = [find_program('riscv64-unknown-elf-gcc'), '--specs=picolibc.specs',
             '--picolibc-buildtype=release', '-march=rv64imafdc', '-mabi=lp64d', '-mcmodel=medany']
riscv_objects = []
foreach source : firmware_sources + firmware_dma_sources + files(
  'fiber.S', 'monitor.c', 'monitor_board.c', 'monitor_entry.S', 'monitor_pages.c', 'platform.c',
  'runtime.c')
  riscv_objects += custom_target(
    input: source,
    output: '@0@-@BASENAME@.o'.format(riscv_objects.length()),
    depfile: '@0@-@BASENAME@.d'.format(riscv_objects.length()),
    command: [riscv_gcc, '-march=rv64imafdc_zicsr_zifencei', '-std=gnu11', '-O2', '-g',
              '-fasynchronous-unwind-tables', '-D_GNU_SOURCE', '-Wall', '-Wextra', '-Werror',
              '-Wno-unused-parameter', firmware_warnings,
              '-I', meson.current_source_dir(), '-I', meson.current_source_dir() / 'include',
              '-I', meson.current_source_dir() / '..', '-I', meson.project_source_root() / 'uapi',
              '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'])
endforeach

custom_target(input: riscv_objects,
              output: 'ferry-harts.elf',
              depend_files: 'link.ld',
              command: [riscv_gcc, '-nostartfiles', '-T', meson.current_source_dir() / 'link.ld',
                        '-Wl,--no-warn-rwx-segments', firmware_wrap, '@INPUT@',
                        '-o', '@OUTPUT@'],
              install: true,
              install_dir: private_dir / 'riscv')

executable('ferry-harts', 'emulator.c', dependencies: uapi_dep, install: true,
           install_dir: private_dir / 'riscv')
