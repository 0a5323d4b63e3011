# SPDX-License-Identifier: MIT

tool_sources = files(
  'check.c',
  'child.c',
  'info.c',
  'main.c',
  'options.c',
  'run.c',
  'trace/command.c',
  'trace/json.c',
  'trace/svg.c',
  'trace/table.c',
  'trace/timeline.c',
  'vm/channel.c',
  'vm/qemu.c',
  'vm/session.c',
  'vm/vm.c',
)
tool_deps = [libaccel_dep, uapi_dep, threads_dep, dependency('glib-2.0'), dependency('json-c'),
             cc.find_library('m')]
tool_args = [
  '-DFERRY_VERSION="@0@"'.format(meson.project_version()),
  '-DFERRY_ICD_LIBRARY="@0@"'.format(private_dir / 'pocl/lib/libpocl-ferry.so'),
  # The option tables leave out the fields that an option does not use.
  '-Wno-missing-field-initializers',
]

executable('ferry', tool_sources,
           c_args: tool_args,
           dependencies: tool_deps,
           install: true,
           install_rpath: staged_rpath)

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

install_man('ferry.1')
install_data('completion.bash',
             rename: 'ferry',
             install_dir: get_option('datadir') / 'bash-completion/completions')
