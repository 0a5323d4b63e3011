// SPDX-License-Identifier: MIT
/* The FERRY_* variables. Those that describe the chip are keys of chip_file.h. */
#include <stdio.h>

#include "chip_list.h"
#include "ferry_cpus.h"
#include "ferry_model.h"
#include "objects.h"

#define DEFAULT_TIMEOUT_MS 10000

static const char *const backend_words[] = { "drm", "embedded", NULL };
static const char *const cpu_words[] = { FERRY_X86_64_CPUS, NULL };
/* Pairs, so that the index's low bit is the value. */
static const char *const switch_words[] = {
	"0", "1", "no", "yes", "off", "on", "false", "true", NULL,
};

struct setting {
	const char *variable;
	size_t offset;
	size_t size;
	struct ferry_quantity quantity;
};

#define SETTING(name, field, ...)                                    \
	{                                                            \
		name, offsetof(struct accel_settings, field),        \
			sizeof(((struct accel_settings *)0)->field), \
		{                                                    \
			__VA_ARGS__                                  \
		}                                                    \
	}

static const struct setting table[] = {
	SETTING("FERRY_BACKEND", backend, "drm or embedded", .words = backend_words),
	SETTING("FERRY_DEVICES", devices, "a whole number", .min = 1, .max = FERRY_MAX_DEVICES),
	SETTING("FERRY_TIMEOUT", timeout_ms, "a number of seconds, such as 10 or 0.25,",
		.unit = FERRY_UNIT_TIMEOUT, .max = INT32_MAX / 1000 * 1000ULL),
	SETTING("FERRY_SPMD", spmd, "0 or 1", .words = switch_words),
	SETTING("FERRY_CONTEXT_MEMORY", context_memory_bytes, "a size such as 512MiB",
		.unit = FERRY_UNIT_BYTES, .min = FERRY_MODEL_MIN_MEMORY,
		.max = FERRY_MODEL_MAX_MEMORY),
	SETTING("FERRY_CPU", cpu, "x86-64, nehalem, haswell or skylake-avx512", .words = cpu_words),
};

/* Pass on a message of the model's, and free it. */
static int refuse(char *message)
{
	set_last_error("%s", message ?: "out of memory");
	free(message);
	return -EINVAL;
}

static int parse(const struct ferry_quantity *quantity, const char *text, uint64_t *value)
{
	char *message;

	return ferry_quantity_parse(quantity, text, value, &message) ? 0 : refuse(message);
}

int settings_get_chips(struct ferry_chip_list *chips)
{
	char *message;

	chips->count = 0;
	if (!ferry_chips_read_environment(chips, &message) || !ferry_chips_check(chips, &message))
		return refuse(message);
	return 0;
}

int accel_settings_get(struct accel_settings *settings, size_t size)
{
	struct accel_settings parsed = { .timeout_ms = DEFAULT_TIMEOUT_MS };
	struct ferry_chip_list chips;
	const struct ferry_chip_info *first = &chips.specs[0].info;

	for (const struct setting *setting = table; setting < table + ARRAY_SIZE(table);
	     setting++) {
		const char *text = getenv(setting->variable);
		void *field = (char *)&parsed + setting->offset;
		uint64_t value;

		if (!text || !text[strspn(text, FERRY_BLANKS)])
			continue;
		if (parse(&setting->quantity, text, &value))
			return fail(-EINVAL, "%s: %s", setting->variable, accel_last_error());
		if (setting->quantity.words == cpu_words)
			snprintf(field, setting->size, "%s", cpu_words[value]);
		else if (setting->size == sizeof(uint64_t))
			*(uint64_t *)field = value;
		else
			*(uint32_t *)field = value;
	}
	parsed.spmd %= 2;
	/* The driver's limit is in MiB, and the two back ends must agree. */
	parsed.context_memory_bytes -= parsed.context_memory_bytes % BYTES_PER_MIB;

	if (settings_get_chips(&chips))
		return -EINVAL;
	parsed.devices = parsed.devices ?: chips.count;
	if (chips.count > 1 && parsed.devices != chips.count)
		return fail(-EINVAL, "--devices or FERRY_DEVICES is %u, but %u chips are listed",
			    parsed.devices, chips.count);
	parsed.scratchpad_bytes = first->scratchpad_bytes;
	parsed.memory_bytes = first->memory_bytes;
	parsed.cores = first->cores;
	parsed.dma = first->dma_mode;
	parsed.dma_latency_ns = first->dma_latency_ns;
	parsed.dma_bandwidth_mbps = first->dma_bandwidth_mbps;
	return struct_out(settings, size, offsetofend(struct accel_settings, spmd), &parsed,
			  sizeof(parsed));
}

static int check_value(const char *variable, const char *value)
{
	struct ferry_chip_list chips;
	struct ferry_chip_spec chip;
	uint64_t parsed;
	char *message;

	ferry_chip_defaults(&chip);
	if (!strcmp(variable, FERRY_CHIP_VARIABLE))
		return ferry_chips_read(&chips, value, &message) ? 0 : refuse(message);
	if (!strcmp(variable, FERRY_SET_VARIABLE))
		return ferry_chip_set(&chip, value, &message) ? 0 : refuse(message);

	for (const struct ferry_chip_key *key = ferry_chip_keys; key->name; key++) {
		if (key->variable && !strcmp(variable, key->variable))
			return parse(&key->quantity, value, &parsed);
	}
	for (size_t i = 0; i < ARRAY_SIZE(table); i++) {
		if (!strcmp(variable, table[i].variable))
			return parse(&table[i].quantity, value, &parsed);
	}
	return fail(-ENOENT, "there is no setting named '%.64s'", variable);
}

int accel_settings_set(const char *variable, const char *value)
{
	return check_value(variable, value) ?: setenv(variable, value, 1) ? fail_no_memory() : 0;
}

int accel_parse_size(const char *text, uint64_t *bytes)
{
	static const struct ferry_quantity size = { "a size such as 4096 or 64KiB",
						    .unit = FERRY_UNIT_BYTES, .max = UINT64_MAX };

	return parse(&size, text, bytes);
}
