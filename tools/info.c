// SPDX-License-Identifier: MIT
/* "ferry info". */
#include <inttypes.h>
#include <stdlib.h>

#include <accel.h>

#include "chip.h"
#include "ferry.h"
#include "ferry_hw.h"
#include "vm/vm.h"

G_GNUC_PRINTF(2, 3)
static void row(const char *name, const char *format, ...)
{
	va_list args;

	printf("  %-24s", name);
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
}

static void size_row(const char *name, uint64_t bytes)
{
	static const char *const units[] = { "bytes", "KiB", "MiB", "GiB" };
	size_t unit = 0;

	for (; bytes && bytes % 1024 == 0 && unit + 1 < G_N_ELEMENTS(units); unit++)
		bytes /= 1024;
	row(name, "%" PRIu64 " %s", bytes, units[unit]);
}

static void describe_timing(const struct accel_device_info *info)
{
	row("Clock", info->clock_hz ? "%g MHz" : "none, so times are the host's",
	    (double)info->clock_hz / 1e6);
	if (info->cache_bytes)
		size_row("Cache", info->cache_bytes);
	else
		row("Cache", "none");
	if (!info->clock_hz)
		return;
	row("Vector lanes", "%u", info->lanes);
	row("Memory latency", "%u ns", info->memory_latency_ns);
	row("Memory bandwidth", info->memory_bandwidth_mbps ? "%u MB/s in all" : "unlimited",
	    info->memory_bandwidth_mbps);
	size_row("Burst", info->burst_bytes);
	row("DMA set-up", "%u ns", info->dma_setup_ns);
}

static void describe(unsigned int index, const struct accel_device_info *info)
{
	static const char *const dma_modes[] = FERRY_DMA_MODE_NAMES;

	printf("%sDevice %u: %s\n", index ? "\n" : "", index, info->name);
	row("Back end", "%s (%s)", info->backend == ACCEL_BACKEND_DRM ? "drm" : "embedded",
	    info->path);
	if (*info->chip)
		row("Chip", "%s", info->chip);
	row("Cores", "%u", info->cores);
	row("Instruction set", "%s (%s)", info->triple, info->cpu);
	row("Pointers", "%u bits", info->pointer_bits);
	size_row("Scratchpad", info->scratchpad_bytes);
	size_row("Memory", info->memory_bytes);
	row("Copy engines", "%u", info->copy_engines);
	row("DMA", "%s", info->dma < G_N_ELEMENTS(dma_modes) ? dma_modes[info->dma] : "unknown");
	row("DMA latency", "%u ns", info->dma_latency_ns);
	row("DMA bandwidth", info->dma_bandwidth_mbps ? "%u MB/s per core" : "unlimited",
	    info->dma_bandwidth_mbps);
	describe_timing(info);
	row("Timeout", info->timeout_ms ? "%g s" : "none", info->timeout_ms / 1000.0);
	row("Most contexts", "%u", info->max_contexts);
	row("Most queues", "%u per context", info->max_queues);
	size_row("Memory of a context", info->context_memory_bytes ?: info->memory_bytes);
	row("Most jobs in flight", "%u per queue", info->max_jobs_in_flight);
	row("Largest work-group", "%u work-items", info->max_group_size);
	size_row("Largest buffer", info->max_buffer_bytes);
	size_row("Largest arguments", info->max_args_bytes);
}

static int info(char **argv)
{
	const char *backend = getenv("FERRY_BACKEND");
	int count;

	if (vm_wanted) {
		g_autofree char *self = tree_path("bin/ferry");

		program_exit(program_run((char *[]){ self, "info", NULL }));
	}

	chips_extend_timeout();
	count = accel_device_count();
	if (count == -ENODEV && (!backend || !*backend)) {
		puts("There is no device in /dev/accel. This is what \"ferry run\" embeds.\n");
		accel_settings_set("FERRY_BACKEND", "embedded");
		count = accel_device_count();
	}
	if (count < 0)
		fail("%s", accel_last_error());

	for (int i = 0; i < count; i++) {
		struct accel_device_info description;
		struct accel_device *device;

		if (accel_device_open(i, &device) ||
		    accel_device_get_info(device, &description, sizeof(description)))
			fail("%s", accel_last_error());
		describe(i, &description);
		accel_device_close(device);
	}
	return EXIT_SUCCESS;
}

const struct command info_command = {
	.name = "info",
	.usage = "[OPTIONS]",
	.summary = "describe the devices",
	.run = info,
	.no_program = true,
};
