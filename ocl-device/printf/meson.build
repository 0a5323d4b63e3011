# SPDX-License-Identifier: MIT

printf_sources = files('decode.c', 'format.c')
printf_dep = declare_dependency(sources: printf_sources, include_directories: '.',
                                dependencies: [dependency('glib-2.0'), cc.find_library('m'), uapi_dep])
