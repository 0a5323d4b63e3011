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

/* PoCL's table of versions lacks these. */
static const cl_name_version unlisted_extensions[] = {
	{ CL_MAKE_VERSION(1, 0, 0), FERRY_EXTENDED_COPIES_EXTENSION },
	{ CL_MAKE_VERSION(1, 0, 0), FERRY_COPY_FENCE_EXTENSION },
	{ CL_MAKE_VERSION(1, 0, 0), FERRY_PRIORITY_EXTENSION },
};

/* The driver lies in pocl/lib/pocl below the private directory. */
char *ferry_private_file(const char *name)
{
	g_autofree char *directory = NULL;
	Dl_info driver;

	dladdr(unlisted_extensions, &driver);
	directory = g_path_get_dirname(driver.dli_fname);
	return g_build_filename(directory, "../../..", name, NULL);
}

const struct ferry_target *ferry_target_of(cl_device_id device)
{
	return ((const struct ferry_device *)device->data)->target;
}

struct ferry_options ferry_default_options(void)
{
	return (struct ferry_options){
		.validate = g_getenv(FERRY_VALIDATE_VARIABLE),
		.dump = g_getenv(FERRY_DUMP_VARIABLE),
		.copy_prefix = POCL_SOURCE_PREFIX,
		.show_source = ferry_debug_show_source,
	};
}

static void set_extensions(cl_device_id device, const char *host_extensions)
{
	GString *names = g_string_new(FERRY_EXTENSIONS);
	cl_name_version *list;
	size_t count;

	if (device->image_support)
		g_string_append(names, " " FERRY_IMAGE_EXTENSIONS);
	if (*host_extensions)
		g_string_append_printf(names, " %s", host_extensions);
	device->extensions = names->str;
	pocl_setup_extensions_with_version(device);

	count = device->num_extensions_with_version;
	list = g_renew(cl_name_version, (void *)device->extensions_with_version,
		       count + G_N_ELEMENTS(unlisted_extensions));
	for (size_t i = 0; i < G_N_ELEMENTS(unlisted_extensions); i++) {
		list[count++] = unlisted_extensions[i];
		g_string_append_printf(names, " %s", unlisted_extensions[i].name);
	}
	device->extensions_with_version = list;
	device->num_extensions_with_version = count;
	device->extensions = g_string_free(names, false);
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

/* It registers itself with the Clang in this process, which PoCL does not let load plugins. */
static bool load_plugin(void)
{
	g_autofree char *path = ferry_private_file(FERRY_CLANG_PLUGIN);

	if (dlopen(path, RTLD_LAZY | RTLD_NODELETE))
		return true;
	fprintf(stderr, "ferry: %s\n", dlerror());
	return false;
}

cl_int ferry_compiler_init_device(cl_device_id device, const char *triple, const char *cpu,
				  const char *extensions)
{
	const cl_device_atomic_capabilities atomics =
		CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
		CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
		CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
	const cl_device_fp_config ieee = CL_FP_FMA | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO |
					 CL_FP_ROUND_TO_INF | CL_FP_INF_NAN | CL_FP_DENORM;

	if (!find_target(device, triple, cpu) || !load_plugin())
		return CL_COMPILER_NOT_AVAILABLE;
	device->kernellib_name = g_strdup_printf("kernel-%s-%s", triple, cpu);
	device->llvm_target_triplet = g_strdup(triple);
	device->llvm_cpu = g_strdup(ferry_target_of(device)->cpu);
	device->use_only_clang_opencl_headers = CL_TRUE;
	device->device_side_printf = CL_FALSE;

	SETUP_DEVICE_CL_VERSION(device, 3, 0)
	pocl_setup_opencl_c_with_version(device, CL_TRUE);
	device->features = device->image_support ? FERRY_FEATURES " " FERRY_IMAGE_FEATURES :
						   FERRY_FEATURES;
	pocl_setup_features_with_version(device);
	set_extensions(device, extensions);

	device->generic_as_support = CL_TRUE;
	device->max_read_write_image_args = 0;
	device->atomic_memory_capabilities = atomics;
	device->atomic_fence_capabilities = atomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM;
	device->single_fp_config = ieee | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
	device->double_fp_config = ieee;
	device->native_vector_width_double = MAX(device->native_vector_width_float / 2, 1);
	device->preferred_vector_width_double = MAX(device->preferred_vector_width_float / 2, 1);
	device->native_vector_width_half = 0;
	device->preferred_vector_width_half = 0;
	return CL_SUCCESS;
}
