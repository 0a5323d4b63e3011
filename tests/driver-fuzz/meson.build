# SPDX-License-Identifier: MIT
executable('driver-fuzz',
  'buffers.c', 'contexts.c', 'dice.c', 'faults.c', 'fences.c', 'jobs.c', 'main.c', 'mappings.c',
  'packets.c', 'post.c', 'round.c', 'worker.c', 'world.c',
  include_directories: '../kselftest',
  link_with: kselftest_lib,
  dependencies: [kselftest_dep, tap_dep],
  kwargs: staged_test)
