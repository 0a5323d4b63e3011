# SPDX-License-Identifier: MIT
# Only linked, for the host, so that a platform function which the template lacks fails the build.
# A port uses its own compiler, C library and linker script, as ../riscv/meson.build does.

executable('template-firmware', firmware_sources, firmware_dma_sources, 'platform.c',
           include_directories: include_directories('..'),
           dependencies: [uapi_dep, cc.find_library('m')],
           c_args: firmware_warnings,
           link_args: ['-static-libgcc', firmware_wrap],
           override_options: ['b_sanitize=none', 'optimization=0', 'debug=false'])
