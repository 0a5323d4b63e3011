/* SPDX-License-Identifier: MIT */
/* The steps from a SPIR-V module to the translator's bitcode; see spirv.h. */
#ifndef FERRY_SPIRV_TOOLS_H
#define FERRY_SPIRV_TOOLS_H

#include "spirv.h"

/* spirv_tools.c: validates and translates a module. */
GBytes *ferry_spirv_to_spir(GBytes *module, GArray *constants, GError **error);

/* spirv_mend.c: a better text than "spirv-dis --raw-id --no-indent" gave, or NULL if it will do. */
GBytes *ferry_spirv_mend(GBytes *assembly, GArray *constants);

#endif /* FERRY_SPIRV_TOOLS_H */
