// SPDX-License-Identifier: MIT
/* A device's lists of extensions and of OpenCL C's features, as text and with their versions. */
#include "common.h"
#include "interop.h"
#include "language.h"
#include "program.h"
#include "spirv.h"

/* PoCL's tables of versions lack the names in these lists. */
static const cl_name_version extensions[] = {
	{ CL_MAKE_VERSION(1, 0, 0), FERRY_EXTENDED_COPIES_EXTENSION },
	{ CL_MAKE_VERSION(1, 0, 0), FERRY_COPY_FENCE_EXTENSION },
	{ CL_MAKE_VERSION(1, 0, 0), FERRY_PRIORITY_EXTENSION },
	{ CL_MAKE_VERSION(2, 0, 0), FERRY_DOT_EXTENSION },
	{ CL_MAKE_VERSION(1, 0, 0), FERRY_UUID_EXTENSION },
	{ CL_MAKE_VERSION(1, 0, 0), FERRY_IL_EXTENSION },
	{ CL_MAKE_VERSION(1, 0, 0), FERRY_NO_WRAP_EXTENSION },
	{ CL_MAKE_VERSION(1, 0, 0), FERRY_LINKONCE_EXTENSION },
	{ 0 },
};

/* These would not work in a context that has another driver's device. */
static const cl_name_version whole_platform_extensions[] = {
	{ CL_MAKE_VERSION(0, 9, 5), FERRY_COMMAND_BUFFER_EXTENSION },
	{ CL_MAKE_VERSION(1, 0, 2), FERRY_ADDRESS_EXTENSION },
	{ 0 },
};

static const cl_name_version sharing_extensions[] = {
	{ CL_MAKE_VERSION(1, 0, 1), CL_KHR_EXTERNAL_MEMORY_EXTENSION_NAME },
	{ CL_MAKE_VERSION(1, 0, 0), CL_KHR_EXTERNAL_MEMORY_DMA_BUF_EXTENSION_NAME },
	{ CL_MAKE_VERSION(1, 0, 0), CL_KHR_SEMAPHORE_EXTENSION_NAME },
	{ CL_MAKE_VERSION(1, 0, 1), CL_KHR_EXTERNAL_SEMAPHORE_EXTENSION_NAME },
	{ CL_MAKE_VERSION(1, 0, 0), CL_KHR_EXTERNAL_SEMAPHORE_SYNC_FD_EXTENSION_NAME },
	{ 0 },
};

/* The full profile always has 64-bit integers, and the embedded one says so. */
static const cl_name_version embedded_extensions[] = {
	{ CL_MAKE_VERSION(1, 0, 0), "cles_khr_int64" },
	{ 0 },
};

static const cl_name_version features[] = {
	{ CL_MAKE_VERSION(3, 0, 0), FERRY_DOT_FEATURE },
	{ CL_MAKE_VERSION(3, 0, 0), FERRY_PACKED_DOT_FEATURE },
	{ 0 },
};

/* Adds to both forms of one of the device's lists, which are allocated. */
static void extend(const char **text, const cl_name_version **list, size_t *count,
		   const cl_name_version *more)
{
	for (; more->version; more++) {
		g_autofree char *before = (char *)*text;
		cl_name_version *longer = g_renew(cl_name_version, (void *)*list, *count + 1);

		longer[(*count)++] = *more;
		*list = longer;
		*text = g_strjoin(" ", before, more->name, NULL);
	}
}

void ferry_list_extensions(cl_device_id device)
{
	g_autofree char *of_cores = ferry_target_extensions(ferry_target_of(device));

	device->extensions = g_strconcat(FERRY_EXTENSIONS, of_cores, " " FERRY_IMAGE_EXTENSIONS,
					 NULL);
	pocl_setup_extensions_with_version(device);
	extend(&device->extensions, &device->extensions_with_version,
	       &device->num_extensions_with_version, extensions);
	if (ferry_has_whole_platform())
		extend(&device->extensions, &device->extensions_with_version,
		       &device->num_extensions_with_version, whole_platform_extensions);
	if (ferry_device_shares(device))
		extend(&device->extensions, &device->extensions_with_version,
		       &device->num_extensions_with_version, sharing_extensions);
	if (ferry_is_embedded_profile(device))
		extend(&device->extensions, &device->extensions_with_version,
		       &device->num_extensions_with_version, embedded_extensions);

	device->supported_spir_v_versions = FERRY_SPIRV_VERSIONS;
	pocl_setup_ils_with_version(device);

	device->features = g_strconcat(FERRY_FEATURES,
				       ferry_target_features(ferry_target_of(device)),
				       " " FERRY_IMAGE_FEATURES, NULL);
	pocl_setup_features_with_version(device);
	extend(&device->features, &device->opencl_features_with_version,
	       &device->num_opencl_features_with_version, features);
}
