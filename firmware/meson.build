# SPDX-License-Identifier: MIT
firmware_arch = host_machine.cpu_family()
firmware_includes = include_directories('.', firmware_arch)
loader_dep = declare_dependency(sources: 'loader.c', include_directories: firmware_includes)

firmware_options = {
  'include_directories': firmware_includes,
  'dependencies': [uapi_dep, threads_dep, dependency('libseccomp'), cc.find_library('m'),
                   cc.find_library('Zydis')],
  # Cutting a finding's text short is intended, and so is leaving a field zero.
  'c_args': ['-Wno-format-truncation', '-Wno-missing-field-initializers'],
  # backtrace.c stands between libgcc's unwinder and its search for a function's description.
  'link_args': ['-Wl,-z,now', '-static-libgcc', '-Wl,--wrap=_Unwind_Find_FDE'],
  # A sanitizer's runtime needs system calls and address space that the sandbox does not give.
  'override_options': ['b_sanitize=none', 'b_pie=true', 'b_staticpic=false'],
}

# All but the platform functions.
firmware_common = static_library('firmware',
  'arena.c', 'calls.c', 'claim.c', 'core.c', 'descriptor.c', 'dispatch.c', 'fault.c', 'image.c',
  'imports.c', 'loader.c', 'log.c', 'main.c', 'sandbox.c', 'spmd.c', 'stacks.c', 'trace.c',
  'check/access.c', 'check/copy.c', 'check/flight.c', 'check/group.c', 'check/history.c',
  'check/objects.c', 'check/order.c', 'check/pixel.c', 'check/report.c', 'check/shadow.c',
  'check/sheets.c',
  'count/access.c', 'count/cache.c', 'count/ring.c', 'count/steps.c',
  'backtrace.c', 'debugger.c', 'perf_map.c', 'signals.c',
  firmware_arch / 'context.c', firmware_arch / 'fiber.S',
  kwargs: firmware_options)

firmware = executable('ferry-firmware', 'dma.c', 'mover.c',
  link_whole: firmware_common,
  install: true,
  install_dir: private_dir,
  kwargs: firmware_options)
