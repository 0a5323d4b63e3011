# SPDX-License-Identifier: MIT

add_languages('cpp', native: false)

# The release that PoCL is built with, whose bitcode the compiler reads.
llvm_config = find_program('llvm-config-16')
llvm_paths = run_command(llvm_config, '--bindir', '--includedir', '--libdir', check: true)
llvm_paths = llvm_paths.stdout().split()
llvm_bindir = llvm_paths[0]
llvm_dep = declare_dependency(compile_args: '-isystem' + llvm_paths[1],
                              link_args: ['-L' + llvm_paths[2], '-lLLVM-16'])

subdir('builtins')

# The host's side of printf reads formats too.
print_format_source = files('format.c')
compiler_includes = include_directories('.')

compiler_sources = print_format_source + files(
  'body.c', 'check.c', 'check_access.c', 'check_call.c', 'check_origin.c', 'check_shadow.c',
  'check_site.c', 'declare.c', 'compiler.c', 'components.c', 'counters.c', 'cuts.c',
  'emit.c', 'entry.c', 'hazards.c', 'homes.c', 'ids.c', 'inline.c', 'ir.c', 'items.c', 'link.c',
  'library.cc',
  'llvm_extras.cc', 'llvm_optimise.cc', 'loops.c', 'names.c', 'pictures.c', 'pipeline.c',
  'prepare.c', 'print.c', 'region.c',
  'signature.c', 'simplify.c', 'source.c', 'syncs.c', 'table.c', 'target.c', 'unit.c', 'unspecified.c',
  'validate.c', 'variables.c', 'varying.c', 'vectors.c', 'widen.c', 'widen_access.c',
  'widen_emit.c', 'widen_flow.c', 'widen_lanes.c', 'widen_shape.c', 'writes.c')
compiler_sources += files('debug.c', 'llvm_debug.cc', 'keep.c', 'line_table.c', 'lines.c',
                          'conversions.c', 'frames.c', 'halves.c', 'language.c')
compiler_sources += files('count.c', 'count_calls.c', 'count_codegen.c', 'count_lanes.c',
                          'count_ops.c', 'count_table.c', 'hash.c',
                          'memories.c', 'opaque.c')
compiler_sources += files('ballots.c', 'calls.c', 'llvm_spir.cc', 'spirv.c', 'spirv_mend.c',
                          'spirv_tools.c', 'symbols.c')
compiler_headers = files(
  'count.h', '../uapi/ferry_count.h',
  'check.h', 'compiler.h', 'emit.h', 'format.h', 'group.h', 'ir.h', 'language.h',
  'library.h', 'llvm_extras.h', 'passes.h', 'source.h', 'unit.h', 'widen.h', 'widen_lanes.h',
  '../uapi/ferry_check.h', '../uapi/ferry_core.h', '../uapi/ferry_kernels.h')
compiler_sources += files('block.c', 'globals.c', 'initial.c')
compiler_sources += files('atomics.c', 'formats.c', 'maths.c', 'selects.c', 'widen_cost.c',
                          'widen_guess.c', 'widen_prepare.c', 'widen_stores.c', 'widen_turns.c',
                          'zeros.c')
compiler_sources += files('meetings.c', 'sub_groups.c', 'widen_meet.c')
compiler_headers += files('globals.h', 'sub_groups.h', '../uapi/ferry_sub_group.h')
compiler_headers += files('lines.h', '../uapi/ferry_lines.h')
compiler_headers += files('llvm_spir.h', 'spirv.h', 'spirv_tools.h')

# Names the compiler's files in the kernel cache, so that no other compiler's are ever used.
compiler_hash = custom_target(
  input: [compiler_sources, compiler_headers, builtins[''], cpu_libraries],
  output: 'compiler_hash.h',
  command: ['sh', '-c', 'cat "$@" | sha1sum | sed "$0"',
            's/ .*/"/; s/^/#define FERRY_COMPILER_HASH "/', '@INPUT@'],
  capture: true)

# The C++ only calls LLVM, and its debugging information is most of the time to build it.
cpp_options = {'cpp_args': ['-fno-exceptions', '-Wno-unused-parameter', '-O1', '-g0'],
               'override_options': ['cpp_std=c++17']}

# Clang itself loads it too, and has no sanitizer.
shared_module('ferry-clang', 'clang_plugin.cc',
              name_prefix: '',
              cpp_args: cpp_options['cpp_args'],
              override_options: cpp_options['override_options'] + 'b_sanitize=none',
              dependencies: llvm_dep,
              link_args: '-lclang-cpp',
              install: true,
              install_dir: private_dir / 'compiler')

compiler_library = static_library(
  'ferry-compiler', compiler_sources, compiler_hash,
  c_args: ['-DFERRY_LINKER="@0@"'.format(find_program('ld').full_path()),
           '-DFERRY_CROSS_LINKER="@0@"'.format(llvm_bindir / 'ld.lld')],
  kwargs: cpp_options,
  dependencies: [llvm_dep, uapi_dep, dependency('glib-2.0')],
  gnu_symbol_visibility: 'inlineshidden',
  pic: true)

compiler_dep = declare_dependency(link_with: compiler_library,
                                  include_directories: compiler_includes,
                                  dependencies: dependency('glib-2.0'))
