# SPDX-License-Identifier: MIT

timing_library = static_library('ferry-timing',
  'table.c', 'stream.c', 'price.c', 'plan.c', 'overlap.c', 'share.c', 'replay.c', 'result.c',
  'launch.c',
  # A fused multiply-add rounds differently, and times must not depend on the host.
  c_args: '-ffp-contract=off',
  dependencies: uapi_dep,
  gnu_symbol_visibility: 'hidden',
  pic: true)

timing_dep = declare_dependency(link_with: timing_library,
                                include_directories: '.',
                                dependencies: [uapi_dep, cc.find_library('m')])
