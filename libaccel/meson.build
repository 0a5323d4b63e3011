# SPDX-License-Identifier: MIT
libaccel_map = meson.current_source_dir() / 'libaccel.map'

# What reads a kernel image and lays out a scratchpad needs no device, so tests link it by itself.
libaccel_pure = files('image_file.c', 'kernel_table.c', 'locals.c', 'util.c')
libaccel_pure_dep = declare_dependency(sources: libaccel_pure,
                                       include_directories: ['.', 'include'],
                                       dependencies: [uapi_dep, threads_dep])

libaccel = shared_library('accel', libaccel_pure,
  'buffer.c', 'complete.c', 'context.c', 'copy.c', 'device.c', 'event.c', 'fence.c', 'fork.c',
  'image.c', 'kernel.c', 'launch.c', 'notify.c', 'queue.c', 'settings.c', 'share.c', 'stage.c',
  'submit.c', 'trace.c',
  'drm/backend.c', 'drm/gem.c', 'drm/jobs.c',
  'embedded/backend.c', 'embedded/chip.c', 'embedded/memory.c', 'embedded/ranges.c',
  'embedded/ring.c', 'embedded/watchdog.c',
  include_directories: 'include',
  dependencies: [uapi_dep, model_dep, threads_dep, dependency('libdrm'), dependency('libudev')],
  # Its threads outlive a dlclose().
  link_args: ['-Wl,--version-script=' + libaccel_map, '-Wl,-z,nodelete'],
  link_depends: libaccel_map,
  version: '1.1.0',
  install: true,
  install_rpath: '$ORIGIN/ferry')

libaccel_dep = declare_dependency(link_with: libaccel, include_directories: 'include')

install_headers('include/accel.h')
import('pkgconfig').generate(libaccel,
  filebase: 'libaccel',
  name: 'libaccel',
  description: 'Buffers, queues, copies, launches and events on Ferry accelerators')
