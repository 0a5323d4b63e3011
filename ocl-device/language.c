// SPDX-License-Identifier: MIT
/* What the device says about the kernel language, and where the compiler's files are. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common.h"
#include "debug.h"
#include "driver.h"
#include "language.h"
#include "pocl_util.h"
#include "program.h"

/* PoCL compiles a program's source from a file whose name starts so. */
#define POCL_SOURCE_PREFIX "tempfile"

/* The least local memory, and the least size of the largest buffer, in OpenCL's full profile. */
#define FULL_PROFILE_LOCAL_BYTES (32 << 10)
#define FULL_PROFILE_BUFFER_BYTES (32 << 20)

/* The driver lies in pocl/lib/pocl below the private directory. */
char *ferry_private_file(const char *name)
{
	g_autofree char *directory = NULL;
	Dl_info driver;

	dladdr((void *)ferry_private_file, &driver);
	directory = g_path_get_dirname(driver.dli_fname);
	return g_build_filename(directory, "../../..", name, NULL);
}

const struct ferry_target *ferry_target_of(cl_device_id device)
{
	return ((const struct ferry_device *)device->data)->target;
}

bool ferry_is_embedded_profile(cl_device_id device)
{
	return device->local_mem_size < FULL_PROFILE_LOCAL_BYTES ||
	       device->max_mem_alloc_size < FULL_PROFILE_BUFFER_BYTES;
}

struct ferry_options ferry_default_options(void)
{
	const char *widen = g_getenv(FERRY_WIDEN_VARIABLE);

	return (struct ferry_options){
		.widen = !g_strcmp0(widen, "always") ? FERRY_WIDEN_ALWAYS :
			 !g_strcmp0(widen, "never")  ? FERRY_WIDEN_NEVER :
						       FERRY_WIDEN_BY_ESTIMATE,
		.validate = g_getenv(FERRY_VALIDATE_VARIABLE),
		.dump = g_getenv(FERRY_DUMP_VARIABLE),
		.copy_prefix = POCL_SOURCE_PREFIX,
		.show_source = ferry_debug_show_source,
	};
}

static bool find_target(cl_device_id device, const char *triple, const char *cpu)
{
	g_autofree char *directory = ferry_private_file(".");
	struct ferry_device *own = device->data;
	g_autoptr(GError) error = NULL;

	own->target = ferry_target_new(triple, cpu, directory, &error);
	if (!own->target)
		fprintf(stderr, "ferry: %s\n", error->message);
	return own->target;
}

/* PoCL reads the library when it links programs. It adds its data directory, and ".bc". */
static char *library_name(const struct ferry_target *target)
{
	g_autofree char *directory = ferry_private_file(".");
	const char *file = target->library + strlen(directory);

	return g_strdup_printf("../../..%.*s", (int)(strlen(file) - strlen(".bc")), file);
}

/* It registers itself with the Clang in this process, which PoCL does not let load plugins. */
static bool load_plugin(void)
{
	g_autofree char *path = ferry_private_file(FERRY_CLANG_PLUGIN);

	if (dlopen(path, RTLD_LAZY | RTLD_NODELETE))
		return true;
	fprintf(stderr, "ferry: %s\n", dlerror());
	return false;
}

/* PoCL has filled in the host's widths, and the cores' registers may be narrower. */
static void limit_vector_widths(cl_device_id device, const struct ferry_target *target)
{
#define LIMIT(type)                                                                  \
	device->preferred_vector_width_##type = device->native_vector_width_##type = \
		MIN(MAX(target->vector_bits / CHAR_BIT / sizeof(cl_##type), 1),      \
		    device->native_vector_width_##type)
	LIMIT(char);
	LIMIT(short);
	LIMIT(int);
	LIMIT(long);
	LIMIT(float);
#undef LIMIT
}

cl_int ferry_compiler_init_device(cl_device_id device, const char *triple, const char *cpu)
{
	const cl_device_atomic_capabilities atomics =
		CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
		CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
		CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
	const cl_device_fp_config ieee = CL_FP_FMA | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO |
					 CL_FP_ROUND_TO_INF | CL_FP_INF_NAN | CL_FP_DENORM;
	const struct ferry_target *target;

	if (!find_target(device, triple, cpu) || !load_plugin())
		return CL_COMPILER_NOT_AVAILABLE;
	target = ferry_target_of(device);
	device->kernellib_name = library_name(target);
	device->llvm_target_triplet = g_strdup(triple);
	device->llvm_cpu = g_strdup(target->cpu);
	device->use_only_clang_opencl_headers = CL_TRUE;
	device->device_side_printf = CL_FALSE;

	SETUP_DEVICE_CL_VERSION(device, 3, 0)
	if (ferry_is_embedded_profile(device))
		device->profile = "EMBEDDED_PROFILE";
	pocl_setup_opencl_c_with_version(device, CL_TRUE);
	ferry_list_extensions(device);

	device->generic_as_support = CL_TRUE;
	device->global_var_max_size = MIN(FERRY_MAX_VARIABLE_BYTES, device->max_mem_alloc_size);
	device->global_var_pref_size = device->max_mem_alloc_size;
	device->wg_collective_func_support = CL_TRUE;
	device->non_uniform_work_group_support = CL_TRUE;
	device->max_read_write_image_args = device->max_write_image_args;
	device->atomic_memory_capabilities = atomics;
	device->atomic_fence_capabilities = atomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM;
	device->single_fp_config = ieee | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
	limit_vector_widths(device, target);
	device->double_fp_config = target->has_doubles ? ieee : 0;
	device->native_vector_width_double = target->has_doubles;
	device->preferred_vector_width_double = target->has_doubles;
	device->half_fp_config = CL_FP_FMA | CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN | CL_FP_DENORM;
	device->native_vector_width_half = 1;
	device->preferred_vector_width_half = 1;
	return CL_SUCCESS;
}
