# SPDX-License-Identifier: MIT
# The harness comes from the kernel's source, which the demo does without, so kselftest.mk asks
# for these by name. They are static, because the host's files are gone after a suspend.
kselftest_dep = declare_dependency(
  compile_args: ['-isystem', get_option('prefix') / 'linux-source/tools/testing/selftests'],
  dependencies: [dependency('libdrm').partial_dependency(compile_args: true), tap_dep,
                 test_image_dep, threads_dep])

kselftest_lib = static_library('kselftest', 'client.c', 'machine.c', 'trace.c',
  dependencies: kselftest_dep,
  build_by_default: false)

kselftests = []
foreach name : ['allocation', 'coherence', 'fence', 'ioctl', 'lifecycle', 'memory', 'observe',
                'platform', 'queues', 'reboot', 'recovery', 'suspend']
  kselftests += executable('kselftest-' + name, name + '.c',
    c_args: ['-Wno-sign-compare', '-Wno-missing-prototypes'],
    link_with: kselftest_lib,
    link_args: '-static',
    dependencies: kselftest_dep,
    build_by_default: false)
endforeach
kselftests += executable('kselftest-print-counts', 'debug-kernel/print_counts.c',
  link_with: kselftest_lib,
  link_args: '-static',
  dependencies: kselftest_dep,
  build_by_default: false)
alias_target('kselftest', kselftests)
