# SPDX-License-Identifier: MIT

opencl_fixture = static_library('opencl-fixture', 'fixture.c', ocl_embed.process('kernels.cl'),
                                dependencies: [ocl_dep, tap_dep])

foreach name : ['buffers', 'events', 'faults', 'images', 'leaks', 'locals', 'platforms',
                'priorities', 'queries']
  executable('opencl-' + name, name + '.c',
             link_with: opencl_fixture,
             dependencies: [libaccel_dep, ocl_dep, tap_dep, threads_dep],
             kwargs: staged_test)
endforeach

foreach name : ['builds', 'cached', 'inputs', 'launches', 'migration', 'pixels', 'regions']
  executable('opencl-' + name, name + '.c',
             link_with: opencl_fixture,
             dependencies: [ocl_dep, tap_dep, meson.get_compiler('c').find_library('m')],
             kwargs: staged_test)
endforeach

executable('opencl-model', 'model/main.c', 'model/objects.c', 'model/order.c', 'model/steps.c',
           ocl_embed.process('model/model.cl'),
           link_with: opencl_fixture,
           dependencies: [ocl_dep, tap_dep],
           kwargs: staged_test)

foreach name : ['ask', 'callbacks']
  executable('opencl-' + name, name + '.c',
             link_with: opencl_fixture,
             dependencies: [ocl_dep, tap_dep, threads_dep],
             kwargs: staged_test)
endforeach
