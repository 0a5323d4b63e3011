# SPDX-License-Identifier: MIT

# scripts/build-pocl fills this directory.
pocl_tree = meson.project_build_root() / '..' / 'pocl'
pocl_dir = private_dir / 'pocl'

pocl_args = ['-DCL_TARGET_OPENCL_VERSION=300', '-DNDEBUG']
foreach version : ['1_0', '1_1', '1_2', '2_0', '2_1', '2_2']
  pocl_args += '-DCL_USE_DEPRECATED_OPENCL_@0@_APIS'.format(version)
endforeach
foreach dir : ['.', 'include', 'lib/CL', 'lib/CL/devices']
  pocl_args += '-isystem' + (pocl_tree / 'include' / dir)
endforeach

pocl_dep = declare_dependency(compile_args: pocl_args,
                              link_args: ['-L' + (pocl_tree / 'root/lib'), '-lpocl-ferry'])

subdir('printf')

# PoCL loads a driver from beside itself, and has its own library loaded by then.
shared_module('pocl-devices-ferry',
              'context.c', 'device.c', 'launch.c', 'log.c', 'memory.c', 'queue.c', 'schedule.c',
              'transfer.c', 'args.c', 'image.c', 'language.c', 'program.c', 'debug.c',
              'cache.c', 'contents.c', 'known.c', 'variant.c',
              'task.c', 'dma_buf.c', 'semaphore.c', 'semaphore_properties.c',
              'semaphore_signal.c', 'command_buffer.c', 'record.c', 'replay.c',
              'entry_points.c', 'address.c', 'svm.c', 'il.c',
              'callback.c', 'command.c', 'retire.c', 'running.c', 'start.c', 'thread.c', 'wait.c',
              'waiters.c', 'device_type.c', 'queries.c', 'extensions.c', 'sub_groups.c',
              dependencies: [libaccel_dep, compiler_dep, printf_dep, pocl_dep, threads_dep, uapi_dep,
                             dependency('glib-2.0')],
              gnu_symbol_visibility: 'hidden',
              link_args: '-Wl,-z,nodelete',
              install: true,
              install_dir: pocl_dir / 'lib/pocl',
              install_rpath: '$ORIGIN/..:$ORIGIN/../../../..')

meson.add_install_script('sh', '-c', 'rsync -a "$1/" "$MESON_INSTALL_DESTDIR_PREFIX/$2"', 'sh',
                         pocl_tree / 'root', pocl_dir)
if get_option('riscv')
  meson.add_install_script('sh', '-c', 'rsync -a "$1"/rv*.bc "$MESON_INSTALL_DESTDIR_PREFIX/$2/"',
                           'sh', pocl_tree, private_dir / 'riscv')
endif
