// SPDX-License-Identifier: MIT
/* What clGetDeviceInfo() says for the extensions that PoCL does not know. */
#include <stdlib.h>

#include "interop.h"
#include "pocl_util.h"

/* A UUID of version 5 is the start of a name's SHA-1 digest, with these bits put in. */
#define UUID_VERSION_BYTE 6
#define UUID_VERSION 0x50
#define UUID_VARIANT_BYTE 8
#define UUID_VARIANT 0x80

struct uuid {
	cl_uchar bytes[CL_UUID_SIZE_KHR];
};

static struct uuid uuid_of(const char *name)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
	guint8 digest[2 * CL_UUID_SIZE_KHR];
	gsize size = sizeof(digest);
	struct uuid uuid;

	g_checksum_update(sum, (const guchar *)name, -1);
	g_checksum_get_digest(sum, digest, &size);
	digest[UUID_VERSION_BYTE] = (digest[UUID_VERSION_BYTE] & 0x0f) | UUID_VERSION;
	digest[UUID_VARIANT_BYTE] = (digest[UUID_VARIANT_BYTE] & 0x3f) | UUID_VARIANT;
	memcpy(uuid.bytes, digest, sizeof(uuid.bytes));
	return uuid;
}

/* A node's number depends on the order of probing, so a real device goes by its place on its bus. */
static struct uuid device_uuid(const struct accel_device_info *info)
{
	g_autofree char *node = g_path_get_basename(info->path);
	g_autofree char *link = g_build_filename("/sys/class/accel", node, "device", NULL);
	g_autofree char *place = info->backend == ACCEL_BACKEND_DRM ? realpath(link, NULL) : NULL;
	g_autofree char *name = g_strjoin(" ", info->name, place ?: info->path, NULL);

	return uuid_of(name);
}

/* No cores have an instruction for these. */
static const cl_device_integer_dot_product_acceleration_properties_khr not_accelerated;

/*
 * A list that has one type of semaphore or of handle if @shares, and is otherwise empty. PoCL's
 * macros need these names for the parameters, here and below.
 */
static int get_types(bool shares, cl_uint type, size_t param_value_size, void *param_value,
		     size_t *param_value_size_ret)
{
	POCL_RETURN_GETINFO_ARRAY(cl_uint, shares, &type);
}

static int get_platform_info(cl_platform_info name, size_t size, void *value, size_t *size_ret)
{
	struct accel_settings settings;
	bool shares = !accel_settings_get(&settings, sizeof(settings)) &&
		      settings.backend == ACCEL_BACKEND_DRM && ferry_has_whole_platform();

	switch (name) {
	case CL_PLATFORM_SEMAPHORE_TYPES_KHR:
		return get_types(shares, CL_SEMAPHORE_TYPE_BINARY_KHR, size, value, size_ret);
	case CL_PLATFORM_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR:
	case CL_PLATFORM_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR:
		return get_types(shares, CL_SEMAPHORE_HANDLE_SYNC_FD_KHR, size, value, size_ret);
	case CL_PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR:
		return get_types(shares, CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR, size, value,
				 size_ret);
	default:
		return CL_INVALID_VALUE;
	}
}

static int get_device_info(cl_device_id cl, cl_device_info param_name, size_t param_value_size,
			   void *param_value, size_t *param_value_size_ret)
{
	static const cl_uchar no_luid[CL_LUID_SIZE_KHR];
	const struct ferry_device *device = cl->data;

	switch (param_name) {
	case CL_DEVICE_UUID_KHR:
		POCL_RETURN_GETINFO(struct uuid, device_uuid(&device->info));
	case CL_DRIVER_UUID_KHR:
		POCL_RETURN_GETINFO(struct uuid, uuid_of(device->info.name));
	case CL_DEVICE_LUID_VALID_KHR:
		POCL_RETURN_GETINFO(cl_bool, CL_FALSE);
	case CL_DEVICE_LUID_KHR:
		POCL_RETURN_GETINFO_SIZE(sizeof(no_luid), no_luid);
	case CL_DEVICE_NODE_MASK_KHR:
		POCL_RETURN_GETINFO(cl_uint, 0);
	case CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR:
		POCL_RETURN_GETINFO(cl_bitfield,
				    CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR |
					    CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR);
	case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
	case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR:
		POCL_RETURN_GETINFO_SIZE(sizeof(not_accelerated), &not_accelerated);
	case CL_DEVICE_SEMAPHORE_TYPES_KHR:
		return get_types(ferry_device_shares(cl), CL_SEMAPHORE_TYPE_BINARY_KHR,
				 param_value_size, param_value, param_value_size_ret);
	case CL_DEVICE_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR:
	case CL_DEVICE_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR:
		return get_types(ferry_device_shares(cl), CL_SEMAPHORE_HANDLE_SYNC_FD_KHR,
				 param_value_size, param_value, param_value_size_ret);
	case CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR:
	case CL_DEVICE_EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES_KHR:
		return get_types(ferry_device_shares(cl), CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR,
				 param_value_size, param_value, param_value_size_ret);
	default:
		return CL_INVALID_VALUE;
	}
}

void ferry_queries_init_ops(struct pocl_device_ops *ops)
{
	ops->get_platform_info_ext = get_platform_info;
	ops->get_device_info_ext = get_device_info;
}
