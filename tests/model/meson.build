# SPDX-License-Identifier: MIT

rig = static_library('rig', 'rig.c', 'scripted_cores.c',
                     objects: model.extract_objects(model_chip_sources),
                     include_directories: model_includes,
                     dependencies: uapi_dep)
rig_dep = declare_dependency(link_with: rig,
                             include_directories: [model_includes, '.'],
                             dependencies: model_deps)

foreach name : ['admin', 'copies', 'queues']
  executable('model-' + name, name + '.c', dependencies: [rig_dep, tap_dep], kwargs: staged_test)
endforeach
