# SPDX-License-Identifier: MIT

executable('matmul', 'main.c', ocl_embed.process('matmul.cl'), dependencies: ocl_dep,
           kwargs: staged_example)
