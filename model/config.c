// SPDX-License-Identifier: MIT
/* From the user's wishes to the chip's description. */
#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "chip.h"
#include "chip_file.h"
#include "harts.h"
#include "host_cpu.h"

/* Far from all that Linux or a sanitizer places in the firmware's process. */
#define DEVICE_WINDOW 0x200000000000ULL
#define WINDOW_PER_MEMORY 2
#define FIRMWARE_NAME "ferry-firmware"
#define HARTS_NAME "riscv/ferry-harts"

static bool choose_cpu(struct ferry_chip_info *info, const char *wanted, char **error)
{
	if (!host_cpu(0))
		return config_error(error, "the model's cores need an x86-64 host; use the driver");
	for (size_t i = 0; host_cpu(i); i++) {
		if (!wanted || !strcmp(wanted, host_cpu(i))) {
			snprintf(info->cpu, sizeof(info->cpu), "%s", host_cpu(i));
			return true;
		}
	}
	return config_error(error, "cpu '%s' is unknown, or newer than this host's %s", wanted,
			    host_cpu(0));
}

static bool find_firmware(struct ferry_model *model, const char *wanted, char **error)
{
	const bool harts = has_harts(&model->info);
	char *beside = model_file(harts ? HARTS_NAME : FIRMWARE_NAME);

	wanted = wanted ?: beside;
	if (!wanted)
		return config_error(error, "no memory for the firmware's path");

	/* Absolute, because the program may change directory before its first launch. */
	model->firmware = realpath(wanted, NULL);
	if (!model->firmware || access(model->firmware, X_OK)) {
		config_error(error, "cannot run the firmware %s: %s; %s", wanted, strerror(errno),
			     harts ? FERRY_RISCV_ADVICE : "build or reinstall Ferry");
		free(beside);
		return false;
	}
	free(beside);
	return true;
}

static uint32_t host_cpus(void)
{
	cpu_set_t cpus;

	/* It fails only on a host with more CPUs than the set has room for. */
	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		return FERRY_MAX_CORES;
	return MIN(CPU_COUNT(&cpus), FERRY_MAX_CORES);
}

static bool in_range(const char *name, uint64_t value, uint64_t min, uint64_t max, char **error)
{
	return (value >= min && value <= max) ||
	       config_error(error, "%s must be from %" PRIu64 " to %" PRIu64 ", not %" PRIu64, name,
			    min, max, value);
}

static bool is_32_bit(const char *isa)
{
	return isa && !strcmp(isa, FERRY_RV32IMAFC);
}

static bool fit_32_bits(struct ferry_chip_info *info, char **error)
{
	info->device_window = FERRY_HARTS32_DEVICE_WINDOW;
	info->device_window_bytes = MIN(info->device_window_bytes, FERRY_HARTS32_MAX_WINDOW_BYTES);
	strncpy(info->triple, FERRY_RISCV32_TRIPLE, sizeof(info->triple));
	return in_range("cores, with 32-bit RISC-V,", info->cores, 1, FERRY_HARTS32_MAX_CORES,
			error) &&
	       in_range("memory, in bytes and with 32-bit RISC-V,", info->memory_bytes,
			FERRY_MODEL_MIN_MEMORY, FERRY_HARTS32_MAX_MEMORY, error) &&
	       in_range("scratchpad, in bytes and with this many 32-bit RISC-V cores,",
			info->scratchpad_bytes, FERRY_MODEL_MIN_SCRATCHPAD,
			FERRY_HARTS32_MAX_SCRATCHPADS / info->cores, error);
}

static bool choose_harts(struct ferry_chip_info *info, const char *isa, const char *cpu,
			 char **error)
{
	const char *emulator = is_32_bit(isa) ? FERRY_HARTS32_EMULATOR : FERRY_HARTS_EMULATOR;

	if (cpu && strcmp(cpu, isa) != 0)
		return config_error(error, "cpu '%s' does not go with a chip whose isa is %s", cpu,
				    isa);
	if (access(emulator, X_OK))
		return config_error(error,
				    "RISC-V cores need %s; install the package qemu-system-misc",
				    emulator);
	snprintf(info->cpu, sizeof(info->cpu), "%s", isa);
	if (is_32_bit(isa))
		return fit_32_bits(info, error);
	info->device_window = FERRY_HARTS_DEVICE_WINDOW;
	strncpy(info->triple, FERRY_RISCV64_TRIPLE, sizeof(info->triple));
	return in_range("cores, with RISC-V,", info->cores, 1, FERRY_MAX_HART_CORES, error) &&
	       in_range("scratchpad, in bytes and with this many RISC-V cores,",
			info->scratchpad_bytes, FERRY_MODEL_MIN_SCRATCHPAD,
			FERRY_HARTS_MAX_SCRATCHPADS / info->cores, error);
}

/* As many as the host has, or as the chip can have. */
static uint32_t default_cores(const char *isa, uint64_t scratchpad)
{
	uint64_t most = FERRY_MAX_CORES;

	if (is_32_bit(isa))
		most = MIN(FERRY_HARTS32_MAX_CORES, FERRY_HARTS32_MAX_SCRATCHPADS / scratchpad);
	else if (isa)
		most = MIN(FERRY_MAX_HART_CORES, FERRY_HARTS_MAX_SCRATCHPADS / scratchpad);
	return MIN(host_cpus(), MAX(most, 1));
}

static bool read_chip(struct ferry_chip_spec *spec, const struct ferry_model_config *config,
		      char **error)
{
	ferry_chip_defaults(spec);
	if ((config->chip && !ferry_chip_read(spec, config->chip, error)) ||
	    (config->settings && !ferry_chip_set(spec, config->settings, error)))
		return false;
	spec->info.dma_mode = config->dma_mode ?: spec->info.dma_mode;
	spec->info.dma_latency_ns = config->dma_latency_ns ?: spec->info.dma_latency_ns;
	spec->info.dma_bandwidth_mbps = config->dma_bandwidth_mbps ?: spec->info.dma_bandwidth_mbps;
	spec->timing.burst_bytes = ferry_chip_burst(&spec->timing);
	return ferry_chip_check(spec, error);
}

bool config_apply(struct ferry_model *model, const struct ferry_model_config *config, char **error)
{
	struct ferry_chip_spec spec;
	uint64_t scratchpad, memory;
	const char *isa;
	uint32_t cores;

	if (sizeof(void *) < sizeof(uint64_t))
		return config_error(error, "the model needs a 64-bit process; use the driver");
	if (!read_chip(&spec, config, error))
		return false;
	isa = ferry_chip_isa(&spec);
	cores = config->cores ?: spec.info.cores;
	scratchpad = config->scratchpad_bytes ?: spec.info.scratchpad_bytes;
	memory = config->memory_bytes ?: spec.info.memory_bytes;

	scratchpad = scratchpad ?: FERRY_MODEL_DEFAULT_SCRATCHPAD;
	cores = cores ?: default_cores(isa, scratchpad);
	memory = memory ?: is_32_bit(isa) ? FERRY_HARTS32_MAX_MEMORY : FERRY_MODEL_DEFAULT_MEMORY;
	if (!in_range("cores", cores, 1, FERRY_MAX_CORES, error) ||
	    !in_range("scratchpad, in bytes,", scratchpad, FERRY_MODEL_MIN_SCRATCHPAD,
		      FERRY_MODEL_MAX_SCRATCHPAD, error) ||
	    !in_range("memory, in bytes,", memory, FERRY_MODEL_MIN_MEMORY, FERRY_MODEL_MAX_MEMORY,
		      error) ||
	    !in_range("dma", config->dma_mode, FERRY_DMA_ASYNC, FERRY_DMA_BLOCKING, error) ||
	    !in_range("dma-latency, in nanoseconds,", config->dma_latency_ns, 0,
		      FERRY_MODEL_MAX_DMA_LATENCY, error))
		return false;

	model->timing = spec.timing;
	model->timing.pointer_bits = is_32_bit(isa) ? 32 : 64;
	memory -= memory % FERRY_PAGE_SIZE;
	model->info = (struct ferry_chip_info){
		.memory_bytes = memory,
		.device_window = DEVICE_WINDOW,
		.device_window_bytes = memory * WINDOW_PER_MEMORY,
		.cores = cores,
		.scratchpad_bytes = scratchpad,
		.copy_engines = CHIP_ENGINES,
		.contexts = CHIP_CONTEXTS,
		.queues = CHIP_QUEUES,
		.dma_mode = spec.info.dma_mode,
		.dma_latency_ns = spec.info.dma_latency_ns,
		.dma_bandwidth_mbps = spec.info.dma_bandwidth_mbps,
		.triple = HOST_TRIPLE,
	};
	return (isa ? choose_harts(&model->info, isa, config->cpu, error) :
		      choose_cpu(&model->info, config->cpu, error)) &&
	       find_firmware(model, config->firmware, error);
}

const struct ferry_chip_info *ferry_model_info(const struct ferry_model *model)
{
	return &model->info;
}
