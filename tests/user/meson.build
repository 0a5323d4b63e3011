# SPDX-License-Identifier: MIT
fixture_deps = [libaccel_dep, test_image_dep, tap_dep, threads_dep]
fixture_dep = declare_dependency(
  link_with: static_library('fixture', 'fixture.c', dependencies: fixture_deps),
  include_directories: '.',
  dependencies: fixture_deps)

foreach name : ['callbacks', 'descriptors', 'dmabuf', 'events', 'forks', 'graph',
                'isolation', 'kernels', 'limits', 'nodes', 'orphans', 'quota', 'refusals',
                'settings', 'sharing', 'soak', 'threads', 'unpinned']
  executable('user-' + name, name + '.c', dependencies: fixture_dep, kwargs: staged_test)
endforeach
executable('user-faults', 'faults.c', 'scenario.c', dependencies: fixture_dep, kwargs: staged_test)
executable('user-priorities', 'priorities.c', dependencies: fixture_dep, kwargs: staged_test)
executable('user-long-running', 'long_running.c', dependencies: fixture_dep, kwargs: staged_test)
executable('user-shortages', 'shortages.c', dependencies: fixture_dep, kwargs: staged_test)
executable('user-images', 'images.c', dependencies: [fixture_dep, damage_dep], kwargs: staged_test)
executable('user-locals', 'locals.c', dependencies: [libaccel_pure_dep, tap_dep],
           kwargs: staged_test)

executable('user-run-image', 'run_image.c', dependencies: fixture_dep, kwargs: staged_test)
if not native
  subdir_done()
endif
meson.add_install_script(stage_image, files('kernels.cl'), 'tests/user-kernels.img',
                         '--', '-cl-std=CL3.0')
meson.add_install_script(stage_image, files('kernels.cl'), 'tests/user-kernels-spmd.img', '--spmd',
                         '--', '-cl-std=CL3.0')
