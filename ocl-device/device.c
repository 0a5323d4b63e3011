// SPDX-License-Identifier: MIT
/* The driver's entry point: finding devices, and describing them to PoCL. */

#include <stdio.h>
#include <stdlib.h>

#include "address.h"
#include "contents.h"
#include "driver.h"
#include "ferry_debugging.h"
#include "ferry_hw.h"
#include "log.h"

#include "common.h"
#include "devices.h"
#include "pocl_timing.h"

/* OpenCL's form for "has not passed the conformance suite". */
#define NO_CONFORMANCE_VERSION "v0000-01-01-00"

/* The largest pixel: four channels of 32 bits. */
#define MAX_PIXEL_BYTES 16

#define MAX_CONSTANT_ARGS 128

/* If the cores have no clock, the one that stamps jobs is reported. It counts nanoseconds. */
#define STAMP_CLOCK_MHZ 1000
#define HZ_PER_MHZ 1000000

POCL_EXPORT void pocl_ferry_init_device_ops(struct pocl_device_ops *ops);

static unsigned int probe(struct pocl_device_ops *ops)
{
	int count;

	if (pocl_device_get_env_count(ops->device_name) <= 0)
		return 0;

	count = accel_device_count();
	if (count < 0) {
		fprintf(stderr, "ferry: %s\n", accel_last_error());
		return 0;
	}
	return count;
}

static void describe_identity(cl_device_id cl, struct ferry_device *device)
{
	snprintf(device->name, sizeof(device->name), "%s (%s)", device->info.name,
		 device->info.path);
	cl->short_name = device->name;
	cl->long_name = device->name;
	cl->type = ferry_device_type_wanted();
	cl->vendor = "Ferry";
	cl->vendor_id = FERRY_PCI_VENDOR;
	SETUP_DEVICE_CL_VERSION(cl, 3, 0);
	cl->version_of_latest_passed_cts = NO_CONFORMANCE_VERSION;
}

static void describe_execution(cl_device_id cl, const struct accel_device_info *info)
{
	cl->max_compute_units = info->cores;
	cl->max_clock_frequency = info->clock_hz / HZ_PER_MHZ ?: STAMP_CLOCK_MHZ;
	cl->max_work_group_size = info->max_group_size;
	ferry_sub_groups_init_device(cl);
	for (int i = 0; i < 3; i++)
		cl->max_work_item_sizes[i] = info->max_group_size;
	cl->max_parameter_size = info->max_args_bytes;
	cl->execution_capabilities = CL_EXEC_KERNEL;
	cl->on_host_queue_props = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE |
				  CL_QUEUE_PROFILING_ENABLE;
	cl->has_own_timer = 1;
	cl->profiling_timer_resolution = 1;
	cl->max_sub_devices = 0;

	free(cl->builtin_kernel_list);
	cl->builtin_kernel_list = NULL;
	cl->num_builtin_kernels = 0;
}

static void describe_memory(cl_device_id cl, const struct accel_device_info *info)
{
	cl->global_mem_size = info->context_memory_bytes ?: info->memory_bytes;
	/* The largest buffer must leave room for the kernels that use it, and their logs. */
	cl->max_mem_alloc_size = min(info->max_buffer_bytes, cl->global_mem_size / 4 * 3);
	cl->max_constant_buffer_size = cl->max_mem_alloc_size;
	cl->max_constant_args = MAX_CONSTANT_ARGS;
	cl->image_max_buffer_size = cl->max_mem_alloc_size / MAX_PIXEL_BYTES;
	cl->address_bits = info->pointer_bits;
	cl->host_unified_memory = CL_FALSE;
	cl->local_mem_type = CL_LOCAL;
	cl->local_mem_size = info->scratchpad_bytes;
	if (info->clock_hz || info->cache_bytes) {
		cl->global_mem_cache_type = info->cache_bytes ? CL_READ_WRITE_CACHE : CL_NONE;
		cl->global_mem_cache_size = info->cache_bytes;
		cl->global_mem_cacheline_size = info->cache_bytes ? info->burst_bytes : 0;
	}
}

static cl_int describe(cl_device_id cl, struct ferry_device *device)
{
	cl_int err;

	pocl_init_default_device_infos(cl, "");
	describe_identity(cl, device);
	if (!cl->type)
		return CL_DEVICE_NOT_FOUND;

	describe_execution(cl, &device->info);
	describe_memory(cl, &device->info);
	ferry_svm_init_device(cl);
	err = ferry_log_init_device(cl);
	return err ?: ferry_compiler_init_device(cl, device->info.triple, device->info.cpu);
}

static cl_int init(unsigned int index, cl_device_id cl, const char *parameters)
{
	struct ferry_device *device = calloc(1, sizeof(*device));
	struct accel_settings settings;
	cl_int err;

	if (!device)
		return CL_OUT_OF_HOST_MEMORY;

	if (accel_settings_get(&settings, sizeof(settings)) ||
	    accel_device_open(index, &device->accel) ||
	    accel_device_get_info(device->accel, &device->info, sizeof(device->info))) {
		fprintf(stderr, "ferry: %s\n", accel_last_error());
		err = CL_DEVICE_NOT_FOUND;
		goto out_close;
	}

	device->mode = settings.spmd ? FERRY_MODE_SPMD : FERRY_MODE_LOOPS;
	if (ferry_variable_is_on(FERRY_DEBUG_VARIABLE))
		device->mode = FERRY_MODE_DEBUG;
	device->available = CL_TRUE;
	cl->data = device;
	cl->available = &device->available;
	err = describe(cl, device);
	if (!err && ferry_schedule_init())
		err = CL_OUT_OF_HOST_MEMORY;
	if (!err)
		return CL_SUCCESS;

out_close:
	accel_device_close(device->accel);
	free(device);
	return err;
}

static cl_int get_timestamps(cl_device_id cl, cl_ulong *device_ns, cl_ulong *host_ns)
{
	struct ferry_device *device = cl->data;

	if (device_ns && accel_device_get_time(device->accel, device_ns))
		return CL_OUT_OF_RESOURCES;
	*host_ns = pocl_gettimemono_ns();
	return CL_SUCCESS;
}

void pocl_ferry_init_device_ops(struct pocl_device_ops *ops)
{
	ops->device_name = FERRY_DRIVER_NAME;
	ops->probe = probe;
	ops->init = init;
	ops->get_synchronized_timestamps = get_timestamps;

	ferry_address_init_ops(ops);
	ferry_compiler_init_ops(ops);
	ferry_contents_init_ops(ops);
	ferry_context_init_ops(ops);
	ferry_device_type_init_ops(ops);
	ferry_entry_points_init_ops(ops);
	ferry_launch_init_ops(ops);
	ferry_memory_init_ops(ops);
	ferry_queries_init_ops(ops);
	ferry_schedule_init_ops(ops);
	ferry_sub_groups_init_ops(ops);
}
