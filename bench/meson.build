# SPDX-License-Identifier: MIT
executable('accel', 'accel.c', dependencies: fixture_dep, kwargs: staged_bench)
executable('cores', 'cores.c', ocl_embed.process('cores.cl'), dependencies: ocl_dep,
           kwargs: staged_bench)
executable('small-blur', 'small-blur.c', dependencies: blur_dep, kwargs: staged_bench)
executable('opencl', 'opencl.c', dependencies: [blur_dep, dependency('clblast')],
           kwargs: staged_bench)
executable('kernels', 'kernels.c', ocl_embed.process('kernels.cl'), dependencies: ocl_dep,
           kwargs: staged_bench)
executable('rays', 'rays.c', dependencies: render_dep, kwargs: staged_bench)
executable('replay', 'replay.c', dependencies: ocl_dep, kwargs: staged_bench)
executable('driver', 'driver.c', dependencies: fixture_dep, kwargs: staged_bench)
executable('compile', 'compile.c', dependencies: [ocl_dep, dependency('glib-2.0')],
           kwargs: staged_bench)
executable('first', 'first.c', ocl_embed.process('everyday/science.cl'),
           dependencies: [ocl_dep, dependency('glib-2.0'), meson.get_compiler('c').find_library('m')], kwargs: staged_bench)
executable('growth', 'growth.c', dependencies: [ocl_dep, threads_dep], kwargs: staged_bench)
executable('groups', 'groups.c', dependencies: [libaccel_dep, dependency('glib-2.0')],
           kwargs: staged_bench)
executable('counting-harts', '../firmware/riscv/emulator.c',
           c_args: '-DACCELERATOR="-icount", "shift=0"', dependencies: uapi_dep,
           kwargs: staged_bench)
