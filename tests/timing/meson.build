# SPDX-License-Identifier: MIT
executable('timing-replay', 'replay.c',
           dependencies: [timing_dep, tap_dep, dependency('glib-2.0')], kwargs: staged_test)
executable('timing-queues', 'queues.c', dependencies: [libaccel_dep, tap_dep, threads_dep, dependency('glib-2.0')],
           kwargs: staged_test)
meson.add_install_script(stage_image, files('queues.cl'), 'tests/timing-queues.img',
                         '--chip', 'manycore')
