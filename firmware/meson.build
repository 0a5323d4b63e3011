# SPDX-License-Identifier: MIT
firmware_includes = include_directories('.', 'host')
loader_dep = declare_dependency(sources: ['loader.c', 'host/platform.c'],
                                include_directories: firmware_includes)

# The same on every platform.
firmware_sources = files(
  'arena.c', 'backtrace.c', 'calls.c', 'claim.c', 'core.c', 'debugger.c', 'descriptor.c',
  'dispatch.c', 'fault.c', 'image.c', 'imports.c', 'loader.c', 'log.c', 'spmd.c',
  'stack_pool.c', 'stacks.c', 'sub_group.c', 'trace.c', 'wait.c',
  'check/access.c', 'check/copy.c', 'check/flight.c', 'check/group.c', 'check/history.c',
  'check/objects.c', 'check/order.c', 'check/pixel.c', 'check/report.c', 'check/shadow.c',
  'check/sheets.c',
  'count/access.c', 'count/cache.c', 'count/ring.c', 'count/steps.c',
)
firmware_dma_sources = files('dma.c', 'mover.c', 'pace.c')

# Cutting a finding's text short is intended, and so is leaving a field zero.
firmware_warnings = ['-Wno-format-truncation', '-Wno-missing-field-initializers']
# backtrace.c stands between libgcc's unwinder and its search for a function's description.
firmware_wrap = '-Wl,--wrap=_Unwind_Find_FDE'

firmware_options = {
  'include_directories': firmware_includes,
  'dependencies': [uapi_dep, threads_dep, dependency('libseccomp'), cc.find_library('m'),
                   cc.find_library('Zydis')],
  'c_args': firmware_warnings,
  'link_args': ['-Wl,-z,now', '-static-libgcc', firmware_wrap],
  # A sanitizer's runtime needs system calls and address space that the sandbox does not give.
  'override_options': ['b_sanitize=none', 'b_pie=true', 'b_staticpic=false'],
}

# All but the DMA functions.
firmware_common = static_library('firmware', firmware_sources,
  'host/context.c', 'host/fiber.S', 'host/main.c', 'host/perf_map.c', 'host/platform.c',
  'host/sandbox.c', 'host/signals.c',
  kwargs: firmware_options)

firmware = executable('ferry-firmware', firmware_dma_sources,
  link_whole: firmware_common,
  install: true,
  install_dir: private_dir,
  kwargs: firmware_options)

subdir('template')
if get_option('riscv')
  subdir('riscv')
endif
