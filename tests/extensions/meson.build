# SPDX-License-Identifier: MIT

extension_test = { 'link_with': opencl_fixture,
                   'include_directories': include_directories('../opencl'),
                   'dependencies': [ocl_dep, tap_dep, uapi_dep,
                                    dependency('libdrm').partial_dependency(compile_args: true)] }

executable('extensions-sharing', 'sharing.c', kwargs: staged_test + extension_test)
executable('extensions-command-buffers', 'command_buffers.c',
           ocl_embed.process('command_buffers.cl'),
           export_dynamic: true,
           kwargs: staged_test + extension_test)
executable('extensions-pointers', 'pointers.c', ocl_embed.process('pointers.cl'),
           kwargs: staged_test + extension_test)
