// SPDX-License-Identifier: MIT
/* What both back ends learn from the chip's description. */
#include <stdio.h>

#include "queue.h"

void device_describe_chip(struct accel_device *device, const struct ferry_chip_info *chip,
			  const struct ferry_chip_timing *timing, uint64_t context_bytes)
{
	struct accel_device_info *info = &device->info;

	device->chip = *chip;
	device->timing = *timing;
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
	info->max_args_bytes = MAX_DECLARED_ARGS_BYTES;
	info->max_group_size = timing->group_size ?: FERRY_MAX_GROUP_SIZE;
	info->max_pattern_bytes = FERRY_MAX_PATTERN_BYTES;

	snprintf(info->chip, sizeof(info->chip), "%.*s", FERRY_NAME_SIZE, timing->name);
	info->clock_hz = timing->clock_hz;
	info->cache_bytes = timing->cache_bytes;
	info->burst_bytes = timing->burst_bytes;
	info->memory_latency_ns = timing->memory_latency_ns;
	info->memory_bandwidth_mbps = timing->memory_bandwidth_mbps;
	info->dma_setup_ns = timing->dma_setup_ns;
	info->lanes = timing->lanes;
	info->pointer_bits = timing->pointer_bits ?: 64;
	info->host_line_bytes = 1;
}
