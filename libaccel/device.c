// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "trace.h"

static const struct backend *const backends[] = {
	[ACCEL_BACKEND_DRM] = &drm_backend,
	[ACCEL_BACKEND_EMBEDDED] = &embedded_backend,
};

int accel_device_count(void)
{
	struct accel_settings settings;
	int error = accel_settings_get(&settings, sizeof(settings));

	return error ?: backends[settings.backend]->device_count(&settings);
}

void device_describe_chip(struct accel_device *device, const struct ferry_chip_info *chip,
			  uint64_t context_bytes)
{
	struct accel_device_info *info = &device->info;

	snprintf(info->name, sizeof(info->name), "Ferry");
	snprintf(info->triple, sizeof(info->triple), "%.*s", FERRY_NAME_SIZE, chip->triple);
	snprintf(info->cpu, sizeof(info->cpu), "%.*s", FERRY_NAME_SIZE, chip->cpu);
	info->memory_bytes = chip->memory_bytes;
	info->context_memory_bytes = context_bytes < chip->memory_bytes ? context_bytes : 0;
	info->max_buffer_bytes = info->context_memory_bytes ?: chip->memory_bytes;
	info->cores = chip->cores;
	info->scratchpad_bytes = chip->scratchpad_bytes;
	info->copy_engines = chip->copy_engines;
	info->dma = chip->dma_mode;
	info->dma_latency_ns = chip->dma_latency_ns;
	info->dma_bandwidth_mbps = chip->dma_bandwidth_mbps;
	info->max_contexts = chip->contexts;
	info->max_jobs_in_flight = QUEUE_SLOTS;
	info->max_args_bytes = FERRY_MAX_ARGS_BYTES;
	info->max_group_size = FERRY_MAX_GROUP_SIZE;
	info->max_pattern_bytes = FERRY_MAX_PATTERN_BYTES;
}

int accel_device_open(unsigned int index, struct accel_device **device)
{
	struct accel_settings settings;
	struct accel_device *made;
	int error;

	error = accel_settings_get(&settings, sizeof(settings)) ?: trace_open();
	if (error)
		return error;
	made = calloc(1, sizeof(*made));
	if (!made)
		return fail_no_memory();

	made->refs = 1;
	made->generation = fork_generation;
	made->index = index;
	made->backend = backends[settings.backend];
	made->info.backend = settings.backend;
	error = made->backend->device_open(made, index, &settings);
	if (error) {
		free(made);
		return error;
	}
	/* One queue of each context is set aside for images. */
	made->info.max_queues--;
	*device = made;
	return 0;
}

void accel_device_close(struct accel_device *device)
{
	if (!device || is_inherited(device) || !ref_put(&device->refs))
		return;
	device->backend->device_close(device);
	free(device);
}

int accel_device_get_info(struct accel_device *device, struct accel_device_info *info, size_t size)
{
	return struct_out(info, size, offsetofend(struct accel_device_info, max_pattern_bytes),
			  &device->info, sizeof(device->info));
}

int accel_device_get_time(struct accel_device *device, uint64_t *ns)
{
	return device->backend->device_time(device, ns);
}
