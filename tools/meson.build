# SPDX-License-Identifier: MIT

tool_sources = files(
  'check/command.c',
  'check/ledger.c',
  'check/sarif.c',
  'child.c',
  'chip.c',
  'compile/command.c',
  'debug/command.c',
  'fail.c',
  'info.c',
  'main.c',
  'options.c',
  'run.c',
  'trace/command.c',
  'trace/json.c',
  'trace/kernels.c',
  'trace/picture.c',
  'trace/records.c',
  'trace/report.c',
  'trace/svg.c',
  'trace/svg_sweep.c',
  'trace/sweep.c',
  'trace/table.c',
  'trace/timeline.c',
  'vm/channel.c',
  'vm/host.c',
  'vm/qemu.c',
  'vm/session.c',
  'vm/vm.c',
)
tool_deps = [libaccel_dep, model_dep, timing_dep.partial_dependency(includes: true),
             threads_dep, dependency('glib-2.0'), dependency('json-c'),
             cc.find_library('m')]
tool_args = [
  '-DFERRY_VERSION="@0@"'.format(meson.project_version()),
  '-DFERRY_ICD_LIBRARY="@0@"'.format(private_dir / 'pocl/lib/libpocl-ferry.so'),
  '-DFERRY_COMPILE_PROGRAM="@0@"'.format(private_dir / 'ferry-compile'),
  '-DFERRY_GDB_SCRIPT="@0@"'.format(private_dir / 'gdb/ferry_gdb.py'),
  # The option tables leave out the fields that an option does not use.
  '-Wno-missing-field-initializers',
]

executable('ferry', tool_sources,
           c_args: tool_args,
           dependencies: tool_deps,
           install: true,
           install_rpath: staged_rpath)

if native
  subdir('compile')
endif

# It starts before the guest can reach any library, a sanitizer's included.
executable('ferry-init',
           'init/driver.c',
           'init/files.c',
           'init/main.c',
           'init/monitor.c',
           'init/port.c',
           'init/program.c',
           'vm/channel.c',
           link_args: ['-static', '-s'],
           dependencies: threads_dep,
           override_options: ['b_sanitize=none'],
           install: true,
           install_dir: private_dir)

install_data('debug/ferry_commands.py', 'debug/ferry_cores.py', 'debug/ferry_gdb.py',
             'debug/ferry_harts.py', 'debug/ferry_images.py', 'debug/ferry_items.py',
             'debug/ferry_lines.py', 'debug/ferry_running.py', install_dir: private_dir / 'gdb')
install_man('ferry.1')
install_data('completion.bash',
             rename: 'ferry',
             install_dir: get_option('datadir') / 'bash-completion/completions')
