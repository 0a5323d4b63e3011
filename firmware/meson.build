# SPDX-License-Identifier: MIT
firmware_arch = host_machine.cpu_family()
firmware_includes = include_directories('.', firmware_arch)
loader_sources = files('loader.c')
loader_dep = declare_dependency(sources: loader_sources, include_directories: firmware_includes)

# No sanitizer: their runtimes need system calls and address space that the
# sandbox does not give.
firmware = executable('ferry-firmware',
  'arena.c', 'calls.c', 'core.c', 'descriptor.c', 'dispatch.c', 'dma.c', 'fault.c',
  'image.c', 'imports.c', 'log.c', 'main.c', 'mover.c', 'sandbox.c', 'spmd.c',
  'stacks.c', 'trace.c', firmware_arch / 'fiber.S', loader_sources,
  'check/access.c', 'check/copy.c', 'check/flight.c', 'check/group.c', 'check/history.c',
  'check/report.c',
  # Cutting a finding's text short is intended, and so is leaving a field zero.
  c_args: ['-Wno-format-truncation', '-Wno-missing-field-initializers'],
  include_directories: firmware_includes,
  dependencies: [uapi_dep, threads_dep, dependency('libseccomp'), cc.find_library('m')],
  link_args: '-Wl,-z,now',
  pie: true,
  override_options: ['b_sanitize=none'],
  install: true,
  install_dir: private_dir)
