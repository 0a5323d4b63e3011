# SPDX-License-Identifier: MIT

printf_dep = declare_dependency(sources: files('calls.c', 'decode.c', 'text.c') + print_format_source,
                                include_directories: ['.', compiler_includes],
                                dependencies: [dependency('glib-2.0'), cc.find_library('m'), uapi_dep])
