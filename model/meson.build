# SPDX-License-Identifier: MIT

# Apart from the firmware process, which the fuzzers replace.
model_chip_sources = files(
  'admin.c',
  'chip.c',
  'chip_file.c',
  'chip_keys.c',
  'chip_list.c',
  'config.c',
  'context.c',
  'copy.c',
  'irq.c',
  'job.c',
  'launch.c',
  'memory.c',
  'priority.c',
  'quantity.c',
  'queue.c',
  'registers.c', 'remains.c',
  'ring.c',
  'window.c',
  'worker.c',
)
model_deps = [uapi_dep, threads_dep, dependency('inih')]
model_includes = include_directories('.')

model = shared_library('ferry-model', model_chip_sources, 'cores.c', 'harts.c',
                       dependencies: model_deps,
                       gnu_symbol_visibility: 'hidden',
                       install: true,
                       install_dir: private_dir)

model_dep = declare_dependency(link_with: model,
                               include_directories: model_includes,
                               dependencies: uapi_dep)
