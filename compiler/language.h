/* SPDX-License-Identifier: MIT */
/* The OpenCL C that the compiler takes, and how Clang has to be run for it. */
#ifndef FERRY_LANGUAGE_H
#define FERRY_LANGUAGE_H

/* All cores have these. ferry_target_extensions() and ferry_target_features() give the rest. */
#define FERRY_EXTENSIONS                                                        \
	"cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics "       \
	"cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics " \
	"cl_khr_local_int32_extended_atomics " FERRY_HALF_EXTENSION " " FERRY_SUB_GROUP_EXTENSIONS
#define FERRY_SUB_GROUP_EXTENSIONS                                                          \
	"cl_khr_subgroups cl_khr_subgroup_extended_types cl_khr_subgroup_non_uniform_vote " \
	"cl_khr_subgroup_ballot cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative"
#define FERRY_HALF_EXTENSION "cl_khr_fp16"
#define FERRY_IMAGE_EXTENSIONS "cl_khr_3d_image_writes cl_khr_image2d_from_buffer"
#define FERRY_EXTENDED_COPIES_EXTENSION "cl_khr_extended_async_copies"
#define FERRY_COPY_FENCE_EXTENSION "cl_khr_async_work_group_copy_fence"
#define FERRY_PRIORITY_EXTENSION "cl_khr_priority_hints"
#define FERRY_COMMAND_BUFFER_EXTENSION "cl_khr_command_buffer"
#define FERRY_ADDRESS_EXTENSION "cl_ext_buffer_device_address"
#define FERRY_DOT_EXTENSION "cl_khr_integer_dot_product"
#define FERRY_UUID_EXTENSION "cl_khr_device_uuid"
#define FERRY_IL_EXTENSION "cl_khr_il_program"
#define FERRY_NO_WRAP_EXTENSION "cl_khr_spirv_no_integer_wrap_decoration"
#define FERRY_LINKONCE_EXTENSION "cl_khr_spirv_linkonce_odr"

#define FERRY_FEATURES                                                        \
	"__opencl_c_int64 __opencl_c_generic_address_space "                  \
	"__opencl_c_atomic_order_acq_rel __opencl_c_atomic_order_seq_cst "    \
	"__opencl_c_atomic_scope_device __opencl_c_atomic_scope_all_devices " \
	"__opencl_c_program_scope_global_variables "                          \
	"__opencl_c_work_group_collective_functions __opencl_c_subgroups"
#define FERRY_DOT_FEATURE "__opencl_c_integer_dot_product_input_4x8bit"
#define FERRY_PACKED_DOT_FEATURE FERRY_DOT_FEATURE "_packed"
#define FERRY_IMAGE_FEATURES \
	"__opencl_c_images __opencl_c_3d_image_writes __opencl_c_read_write_images"

/* Clang knows this build option too. It is also the default without -cl-std, as in OpenCL C 1.2. */
#define FERRY_UNIFORM_OPTION "-cl-uniform-work-group-size"

/*
 * Below Ferry's private directory: the header to include before every program, and Clang's plugin.
 */
#define FERRY_BUILTINS_HEADER "compiler/ferry-builtins.h"
#define FERRY_CLANG_PLUGIN "compiler/ferry-clang.so"
#define FERRY_CLANG_PLUGIN_NAME "ferry"

/*
 * Options for "clang -cc1". Clang's table of built-ins takes the place of opencl-c.h. Nothing is
 * optimised yet, and lines are kept so that any binary can go to the checker. The last two stop
 * Clang from folding a bad division or conversion of constants to poison. The plugin has to be
 * loaded first.
 */
#define FERRY_CLANG_OPTIONS                                              \
	"-fdeclare-opencl-builtins -disable-llvm-passes "                \
	"-debug-info-kind=line-tables-only -dwarf-version=4 -Wno-psabi " \
	"-add-plugin " FERRY_CLANG_PLUGIN_NAME " -fno-strict-float-cast-overflow"

/*
 * After those, for debug mode. Strict DWARF 4 calls the language C, which is as well: in OpenCL C,
 * gdb 13 gives "a && b" the opposite of its value.
 */
#define FERRY_CLANG_DEBUG_OPTIONS "-debug-info-kind=standalone -gstrict-dwarf"

#endif /* FERRY_LANGUAGE_H */
