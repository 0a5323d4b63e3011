# SPDX-License-Identifier: MIT
fixture_deps = [libaccel_dep, test_image_dep, tap_dep, threads_dep]
fixture_dep = declare_dependency(
  link_with: static_library('fixture', 'fixture.c', dependencies: fixture_deps),
  include_directories: '.',
  dependencies: fixture_deps)
