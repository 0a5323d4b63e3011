// SPDX-License-Identifier: MIT
/* The one parser of the FERRY_* variables. It does not depend on the locale. */
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "ferry_cpus.h"
#include "ferry_mailbox.h"
#include "ferry_model.h"
#include "objects.h"

#define DEFAULT_TIMEOUT_MS 10000
#define BLANKS " \t\r\n"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MAX_TEXT 64

struct unit {
	const char *name;
	uint64_t scale;
};

#define BINARY_UNIT(letter, shift)                                    \
	{ letter, 1ULL << (shift) }, { letter "B", 1ULL << (shift) }, \
		{ letter "i", 1ULL << (shift) },                      \
	{                                                             \
		letter "iB", 1ULL << (shift)                          \
	}

/* Each list ends with an empty entry. */
static const struct unit no_units[] = { { "", 1 }, {} };
static const struct unit size_units[] = {
	{ "", 1 },
	{ "B", 1 },
	BINARY_UNIT("K", 10),
	BINARY_UNIT("M", 20),
	BINARY_UNIT("G", 30),
	BINARY_UNIT("T", 40),
	{},
};

static const struct unit ns_units[] = {
	{ "", 1 },	   { "ns", 1 }, { "us", 1000 }, { "µs", 1000 }, { "ms", NS_PER_MS },
	{ "s", NS_PER_S }, {},
};

static const struct unit mbps_units[] = { { "", 1 }, { "MB/s", 1 }, { "GB/s", 1000 }, {} };
static const struct unit ms_units[] = {
	{ "", 1000 }, { "s", 1000 }, { "ms", 1 }, { "min", 60000 }, {},
};

/* A word's value is its index. */
static const char *const backend_words[] = { "drm", "embedded" };
static const char *const dma_words[] = FERRY_DMA_MODE_NAMES;
static const char *const cpu_words[] = { FERRY_X86_64_CPUS };
/* Pairs, so that the index's low bit is the value. */
static const char *const switch_words[] = {
	"0", "1", "no", "yes", "off", "on", "false", "true",
};

struct setting {
	const char *variable;
	size_t offset;
	size_t size;
	const char *expected;
	const char *const *words;
	size_t word_count;
	const struct unit *units;
	uint64_t min;
	uint64_t max;
};

#define WORDS(list) .words = (list), .word_count = ARRAY_SIZE(list)
#define SETTING(name, field, what, ...)                                                \
	{                                                                              \
		name, offsetof(struct accel_settings, field),                          \
			sizeof(((struct accel_settings *)0)->field), what, __VA_ARGS__ \
	}

static const struct setting table[] = {
	SETTING("FERRY_BACKEND", backend, "drm or embedded", WORDS(backend_words)),
	SETTING("FERRY_DEVICES", devices, "a whole number", .units = no_units, .min = 1,
		.max = MAX_EMBEDDED_DEVICES),
	SETTING("FERRY_CORES", cores, "a whole number", .units = no_units, .min = 1,
		.max = FERRY_MAX_CORES),
	SETTING("FERRY_SCRATCHPAD", scratchpad_bytes, "a size such as 64KiB", .units = size_units,
		.min = FERRY_MODEL_MIN_SCRATCHPAD, .max = FERRY_MODEL_MAX_SCRATCHPAD),
	SETTING("FERRY_MEMORY", memory_bytes, "a size such as 512MiB", .units = size_units,
		.min = FERRY_MODEL_MIN_MEMORY, .max = FERRY_MODEL_MAX_MEMORY),
	SETTING("FERRY_DMA", dma, "async, deferred or blocking", WORDS(dma_words)),
	SETTING("FERRY_DMA_LATENCY", dma_latency_ns, "a whole number of nanoseconds",
		.units = ns_units, .max = FERRY_MODEL_MAX_DMA_LATENCY),
	SETTING("FERRY_DMA_BANDWIDTH", dma_bandwidth_mbps, "a whole number of MB/s",
		.units = mbps_units, .max = UINT32_MAX),
	SETTING("FERRY_TIMEOUT", timeout_ms, "a number of seconds, such as 10 or 0.25,",
		.units = ms_units, .max = INT32_MAX / 1000 * 1000ULL),
	SETTING("FERRY_SPMD", spmd, "0 or 1", WORDS(switch_words)),
	SETTING("FERRY_CONTEXT_MEMORY", context_memory_bytes, "a size such as 512MiB",
		.units = size_units, .min = FERRY_MODEL_MIN_MEMORY, .max = FERRY_MODEL_MAX_MEMORY),
	SETTING("FERRY_CPU", cpu, "x86-64, nehalem, haswell or skylake-avx512", WORDS(cpu_words)),
};

/* Copy @text without what editors and shells leave around it. Too long a text becomes empty. */
static void trim(char clean[MAX_TEXT], const char *text)
{
	size_t length;

	if (!strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		text += strlen(BYTE_ORDER_MARK);
	text += strspn(text, BLANKS);
	length = strlen(text);
	while (length && strchr(BLANKS, text[length - 1]))
		length--;
	snprintf(clean, MAX_TEXT, "%.*s", length < MAX_TEXT ? (int)length : 0, text);
}

/* A decimal number and a unit, whose product must be whole: 1.5k is, and 1.5 is not. */
static bool parse_number(const char *text, const struct unit *units, uint64_t *value)
{
	uint64_t digits = 0, divisor = 1;
	bool point = false, any = false;
	unsigned __int128 product;

	for (; (*text >= '0' && *text <= '9') || (*text == '.' && !point); text++) {
		if (*text == '.') {
			point = true;
			continue;
		}
		if (__builtin_mul_overflow(digits, 10, &digits) ||
		    __builtin_add_overflow(digits, *text - '0', &digits) ||
		    (point && __builtin_mul_overflow(divisor, 10, &divisor)))
			return false;
		any = true;
	}
	text += strspn(text, BLANKS);
	while (units->name && strcasecmp(text, units->name) != 0)
		units++;

	product = (unsigned __int128)digits * units->scale;
	/* Nobody means a part of a byte by 0.1G. */
	if (units->scale > 1 && product >= divisor)
		product -= product % divisor;
	if (!any || !units->name || product % divisor || product / divisor > UINT64_MAX)
		return false;
	*value = product / divisor;
	return true;
}

/* Write a limit as a user would. */
static const char *show(char text[MAX_TEXT], const struct unit *units, uint64_t value)
{
	const struct unit *best = units;

	for (const struct unit *unit = units; units == size_units && unit->name; unit++) {
		if (value % unit->scale == 0)
			best = unit;
	}
	snprintf(text, MAX_TEXT, "%" PRIu64 "%s", value / best->scale, best->name);
	return text;
}

static int parse(const struct setting *setting, const char *text, uint64_t *value)
{
	char clean[MAX_TEXT], min[MAX_TEXT], max[MAX_TEXT];

	trim(clean, text);
	if (setting->words) {
		for (size_t i = 0; i < setting->word_count; i++) {
			if (!strcasecmp(clean, setting->words[i])) {
				*value = setting->words == switch_words ? i % 2 : i;
				return 0;
			}
		}
		return fail(-EINVAL, "'%.64s' is not valid; give %s", text, setting->expected);
	}

	if (parse_number(clean, setting->units, value) && *value >= setting->min &&
	    *value <= setting->max)
		return 0;
	return fail(-EINVAL, "'%.64s' is not valid; give %s from %s to %s", text, setting->expected,
		    show(min, setting->units, setting->min),
		    show(max, setting->units, setting->max));
}

int accel_settings_get(struct accel_settings *settings, size_t size)
{
	struct accel_settings parsed = { .devices = 1, .timeout_ms = DEFAULT_TIMEOUT_MS };

	for (const struct setting *setting = table; setting < table + ARRAY_SIZE(table);
	     setting++) {
		const char *text = getenv(setting->variable);
		void *field = (char *)&parsed + setting->offset;
		uint64_t value;

		if (!text || !text[strspn(text, BLANKS)])
			continue;
		if (parse(setting, text, &value))
			return fail(-EINVAL, "%s: %s", setting->variable, accel_last_error());
		if (setting->words == cpu_words)
			snprintf(field, setting->size, "%s", cpu_words[value]);
		else if (setting->size == sizeof(uint64_t))
			*(uint64_t *)field = value;
		else
			*(uint32_t *)field = value;
	}
	/* The driver's limit is in MiB, and the two back ends must agree. */
	parsed.context_memory_bytes -= parsed.context_memory_bytes % BYTES_PER_MIB;
	return struct_out(settings, size, offsetofend(struct accel_settings, spmd), &parsed,
			  sizeof(parsed));
}

int accel_settings_set(const char *variable, const char *value)
{
	uint64_t parsed;

	for (size_t i = 0; i < ARRAY_SIZE(table); i++) {
		if (strcmp(variable, table[i].variable) != 0)
			continue;
		if (parse(&table[i], value, &parsed))
			return -EINVAL;
		return setenv(variable, value, 1) ? fail_no_memory() : 0;
	}
	return fail(-ENOENT, "there is no setting named '%.64s'", variable);
}

int accel_parse_size(const char *text, uint64_t *bytes)
{
	char clean[MAX_TEXT];

	trim(clean, text);
	if (!parse_number(clean, size_units, bytes))
		return fail(-EINVAL, "'%.64s' is not valid; give a size such as 4096 or 64KiB",
			    text);
	return 0;
}
