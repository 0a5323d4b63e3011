# SPDX-License-Identifier: MIT
# Meson has one compiler for each language, so these are built by hand.

riscv_sources = firmware_sources + firmware_dma_sources + files(
  'fiber.S', 'monitor.c', 'monitor_board.c', 'monitor_entry.S', 'monitor_pages.c', 'platform.c',
  'runtime.c')
riscv_firmwares = {
  'ferry-harts': {'isa': 'rv64imafdc', 'abi': 'lp64d', 'sources': []},
  'ferry-harts32': {'isa': 'rv32imafc', 'abi': 'ilp32f', 'sources': files('wide_atomics.c')},
}

foreach name, target : riscv_firmwares
  riscv_gcc = [find_program('riscv64-unknown-elf-gcc'), '--specs=picolibc.specs',
               '--picolibc-buildtype=release', '-march=' + target['isa'],
               '-mabi=' + target['abi'], '-mcmodel=medany']
  objects = []
  foreach source : riscv_sources + target['sources']
    stem = '@0@-@1@-@BASENAME@'.format(target['abi'], objects.length())
    objects += custom_target(
      input: source,
      output: stem + '.o',
      depfile: stem + '.d',
      command: [riscv_gcc, '-march=@0@_zicsr_zifencei'.format(target['isa']), '-std=gnu11', '-O2',
                '-g', '-fasynchronous-unwind-tables', '-D_GNU_SOURCE', '-Wall', '-Wextra',
                '-Werror', '-Wno-unused-parameter', firmware_warnings,
                '-I', meson.current_source_dir(), '-I', meson.current_source_dir() / 'include',
                '-I', meson.current_source_dir() / '..', '-I', meson.project_source_root() / 'uapi',
                '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'])
  endforeach

  custom_target(input: objects,
                output: name + '.elf',
                depend_files: 'link.ld',
                command: [riscv_gcc, '-nostartfiles', '-T', meson.current_source_dir() / 'link.ld',
                          '-Wl,--no-warn-rwx-segments', firmware_wrap, '@INPUT@',
                          '-o', '@OUTPUT@'],
                install: true,
                install_dir: private_dir / 'riscv')
endforeach

executable('ferry-harts', 'emulator.c', dependencies: uapi_dep, install: true,
           install_dir: private_dir / 'riscv')
