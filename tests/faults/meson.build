# SPDX-License-Identifier: MIT
executable('faults-reports', 'reports.c', dependencies: fixture_dep, kwargs: staged_test)
meson.add_install_script(stage_image, files('faulty.cl'), 'tests/faulty.img')
meson.add_install_script(stage_image, files('faulty.cl'), 'tests/faulty-spmd.img', '--spmd')
