# SPDX-License-Identifier: MIT
libaccel_map = meson.current_source_dir() / 'libaccel.map'

# The files stand lowest first, and each calls only those before it. objects.h describes the layers.

# What reads a kernel image and lays out a scratchpad needs no device, so tests link it by itself.
libaccel_pure = files('error.c', 'shortage.c', 'elf_class.c', 'image_file.c', 'kernel_table.c',
                      'locals.c', 'variables.c')
libaccel_pure_dep = declare_dependency(sources: libaccel_pure,
                                       include_directories: ['.', 'include'],
                                       dependencies: [uapi_dep, threads_dep, dependency('libelf')])

libaccel = shared_library('accel', libaccel_pure,
  'sized.c', 'clock.c', 'thread.c', 'ring.c', 'fork.c', 'settings.c', 'chip_info.c',
  'counted.c', 'objects.c', 'fence.c', 'sharing.c', 'imported.c', 'job.c',
  'trace.c', 'trace_timed.c',
  'lines.c', 'nearest.c', 'report.c',
  'check/options.c', 'check/ledger.c', 'check/findings.c', 'check/spare.c', 'check/log.c',
  'complete.c', 'check/logs.c',
  'submit.c', 'context.c', 'wait.c', 'buffer.c', 'stage.c', 'feeder.c',
  'event.c', 'notify.c', 'share.c', 'queue.c', 'enqueue.c', 'check/shadow.c', 'copy.c',
  'upload.c', 'check/indirect.c', 'timed.c', 'launch.c', 'image.c', 'kernel.c',
  'drm/jobs.c', 'drm/implicit.c', 'drm/gem.c', 'drm/backend.c',
  'embedded/ranges.c', 'embedded/admin.c', 'embedded/watchdog.c', 'embedded/chip.c',
  'embedded/memory.c', 'embedded/ring.c', 'embedded/backend.c',
  'device.c',
  include_directories: 'include',
  dependencies: [uapi_dep, model_dep, timing_dep, threads_dep,
                 dependency('libdrm'), dependency('libudev'),
                 dependency('libdw'), dependency('libelf'), dependency('glib-2.0'),
                 dependency('json-c')],
  # Its threads outlive a dlclose().
  link_args: ['-Wl,--version-script=' + libaccel_map, '-Wl,-z,nodelete'],
  link_depends: libaccel_map,
  version: '1.2.0',
  install: true,
  install_rpath: '$ORIGIN/ferry')

libaccel_dep = declare_dependency(link_with: libaccel, include_directories: 'include')

install_headers('include/accel.h')
import('pkgconfig').generate(libaccel,
  filebase: 'libaccel',
  name: 'libaccel',
  description: 'Buffers, queues, copies, launches and events on Ferry accelerators')
