# SPDX-License-Identifier: MIT
project('ferry', 'c',
        version: '1.0.0',
        license: 'MIT',
        meson_version: '>=1.0.0',
        default_options: [
          'c_std=gnu11',
          'buildtype=debugoptimized',
          'warning_level=2',
          'werror=true',
          'libdir=lib',
          'pkgconfig.relocatable=true',
        ])

add_project_arguments('-D_GNU_SOURCE', '-Wno-unused-parameter', '-Wmissing-prototypes',
                      language: 'c')

cc = meson.get_compiler('c')
threads_dep = dependency('threads')
uapi_dep = declare_dependency(include_directories: 'uapi')
tap_dep = declare_dependency(include_directories: 'tests')

# "meson install" stages a tree whose parts find each other by relative path.
private_dir = get_option('libdir') / 'ferry'
staged_rpath = '$ORIGIN/../lib:$ORIGIN/../lib/ferry'
staged_test = {'install': true, 'install_dir': 'tests', 'install_rpath': staged_rpath}
staged_bench = {'install': true, 'install_dir': 'bench', 'install_rpath': staged_rpath}
staged_example = {'install': true, 'install_dir': 'examples',
                  # "make install" moves them to lib/ferry/examples.
                  'install_rpath': staged_rpath + ':$ORIGIN/../..'}

# For another architecture, only what runs beside the driver is built. Kernels are compiled, and the
# model's cores run, on x86-64.
native = not meson.is_cross_build()

# The rooms, each after those that it uses.
# model
subdir('model')
install_subdir('chips', install_dir: private_dir)

# firmware
if native
  subdir('firmware')
endif

# timing
subdir('timing')

# libaccel
subdir('libaccel')

# compiler and ocl-device
if native
  subdir('compiler')
  subdir('ocl-device')
endif

# tools
subdir('tools')

# examples
subdir('examples')

# tests
subdir('tests/firmware')
subdir('tests/kselftest')
subdir('tests/user')
if not native
  subdir_done()
endif
subdir('tests/compiler')
subdir('tests/driver-fuzz')
subdir('tests/faults')
subdir('tests/trace')
subdir('tests/timing')
subdir('tests/model')
subdir('tests/opencl')
subdir('tests/extensions')
subdir('tests/manual')
subdir('tests/tools')

# Last of the tests, since it uses their helpers.
subdir('tests/fuzz')

# bench
subdir('bench')
