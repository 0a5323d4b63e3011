# SPDX-License-Identifier: MIT

executable('handover', 'main.c', ocl_embed.process('handover.cl'),
           dependencies: [libaccel_dep, ocl_dep], kwargs: staged_example)
