// SPDX-License-Identifier: MIT
/* The keys that describe a chip, and setting them from text. */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "chip_file.h"
#include "ferry_cpus.h"
#include "ferry_mailbox.h"
#include "ferry_model.h"

#define MIN_CLOCK_HZ 1000000
#define MAX_CLOCK_HZ 100000000000
#define MAX_CYCLES 1000000
#define MAX_LANES 1024

#define FIELD(field)                                       \
	.offset = offsetof(struct ferry_chip_spec, field), \
	.size = sizeof(((struct ferry_chip_spec *)0)->field)
#define COUNT(least, most) .quantity = { "a whole number", .min = (least), .max = (most) }
#define SIZE(example, least, most) \
	.quantity = { "a size such as " example, NULL, FERRY_UNIT_BYTES, least, most }
#define DELAY                                                               \
	.quantity = { "a whole number of nanoseconds", NULL, FERRY_UNIT_NS, \
		      .max = FERRY_MODEL_MAX_DMA_LATENCY }
#define RATE .quantity = { "a whole number of MB/s", NULL, FERRY_UNIT_MBPS, .max = UINT32_MAX }
#define CYCLES(name, class)                                                        \
	{                                                                          \
		"cycles." name, FIELD(timing.cycles[class]), COUNT(0, MAX_CYCLES), \
			.replayable = true                                         \
	}

static const char *const versions[] = { "1", NULL };
static const char *const instruction_sets[] = { "host", FERRY_RV64GC, FERRY_RV64GCV,
						FERRY_RV32IMAFC, NULL };
static const char *const dma_modes[FERRY_DMA_BLOCKING + 2] = FERRY_DMA_MODE_NAMES;

const struct ferry_chip_key ferry_chip_keys[] = {
	{ "chip.version", .quantity = { "1, the only version that this Ferry reads", versions } },
	{ "chip.name", FIELD(timing.name) },
	{ "chip.isa", FIELD(isa),
	  .quantity = { "host, rv64gc, rv64gcv or rv32imafc", instruction_sets } },
	{ "chip.cores", "FERRY_CORES", FIELD(info.cores), COUNT(1, FERRY_MAX_CORES),
	  .replayable = true },
	{ "chip.scratchpad", "FERRY_SCRATCHPAD", FIELD(info.scratchpad_bytes),
	  SIZE("64KiB", FERRY_MODEL_MIN_SCRATCHPAD, FERRY_MODEL_MAX_SCRATCHPAD) },
	{ "chip.group", FIELD(timing.group_size), COUNT(1, FERRY_MAX_GROUP_SIZE) },
	{ "chip.clock", FIELD(timing.clock_hz),
	  .quantity = { "a rate such as 600MHz", NULL, FERRY_UNIT_HZ, MIN_CLOCK_HZ, MAX_CLOCK_HZ,
			.or_zero = true },
	  .replayable = true },

	{ "memory.size", "FERRY_MEMORY", FIELD(info.memory_bytes),
	  SIZE("512MiB", FERRY_MODEL_MIN_MEMORY, FERRY_MODEL_MAX_MEMORY) },
	{ "memory.latency", FIELD(timing.memory_latency_ns), DELAY, .replayable = true },
	{ "memory.bandwidth", FIELD(timing.memory_bandwidth_mbps), RATE, .replayable = true },
	{ "memory.burst", FIELD(timing.burst_bytes), SIZE("32", 1, FERRY_MAX_BURST_BYTES) },
	{ "memory.cache", FIELD(timing.cache_bytes),
	  SIZE("32KiB", 0, (uint64_t)FERRY_MAX_CACHE_LINES *FERRY_MAX_BURST_BYTES) },

	{ "dma.mode", "FERRY_DMA", FIELD(info.dma_mode),
	  .quantity = { "async, deferred or blocking", dma_modes }, .replayable = true },
	{ "dma.setup", FIELD(timing.dma_setup_ns), DELAY, .replayable = true },
	{ "dma.latency", "FERRY_DMA_LATENCY", FIELD(info.dma_latency_ns), DELAY,
	  .replayable = true },
	{ "dma.bandwidth", "FERRY_DMA_BANDWIDTH", FIELD(info.dma_bandwidth_mbps), RATE,
	  .replayable = true },

	{ "cycles.lanes", FIELD(timing.lanes), COUNT(1, MAX_LANES), .replayable = true },
	CYCLES("integer", FERRY_OP_INTEGER),
	CYCLES("multiply", FERRY_OP_MULTIPLY),
	CYCLES("divide", FERRY_OP_DIVIDE),
	CYCLES("float", FERRY_OP_FLOAT),
	CYCLES("double", FERRY_OP_DOUBLE),
	CYCLES("math", FERRY_OP_MATH),
	CYCLES("access", FERRY_OP_ACCESS),
	CYCLES("branch", FERRY_OP_BRANCH),
	CYCLES("barrier", FERRY_OP_BARRIER),
	CYCLES("group", FERRY_OP_GROUP),
	{ 0 },
};

const char *ferry_chip_isa(const struct ferry_chip_spec *spec)
{
	return spec->isa ? instruction_sets[spec->isa] : NULL;
}

void ferry_chip_defaults(struct ferry_chip_spec *spec)
{
	*spec = (struct ferry_chip_spec){
		.timing.group_size = FERRY_MAX_GROUP_SIZE,
		.timing.lanes = 1,
		.timing.cycles = {
			[FERRY_OP_INTEGER] = 1,
			[FERRY_OP_MULTIPLY] = 1,
			[FERRY_OP_DIVIDE] = 20,
			[FERRY_OP_FLOAT] = 1,
			[FERRY_OP_DOUBLE] = 2,
			[FERRY_OP_MATH] = 40,
			[FERRY_OP_ACCESS] = 1,
			[FERRY_OP_BRANCH] = 1,
			[FERRY_OP_BARRIER] = 10,
			[FERRY_OP_GROUP] = 20,
		},
	};
}

/* The fewest letters to insert, delete or replace to turn @given into @name. */
static size_t edit_distance(const char *given, const char *name)
{
	size_t length = strlen(name), row[FERRY_QUANTITY_TEXT];

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *given; given++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			size_t replaced = diagonal +
					  (tolower((unsigned char)*given) != name[j - 1]);

			diagonal = row[j];
			row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[length];
}

/* The key counts for more than its section, so that one in the wrong section is found. */
static size_t remoteness(const char *given, const char *name)
{
	const char *dot = strrchr(given, '.');

	return edit_distance(given, name) +
	       2 * edit_distance(dot ? dot + 1 : given, strchr(name, '.') + 1);
}

const struct ferry_chip_key *ferry_chip_find_key(const char *name, char **error)
{
	const struct ferry_chip_key *nearest = ferry_chip_keys;
	char clean[FERRY_QUANTITY_TEXT];

	quantity_trim(clean, name);
	for (const struct ferry_chip_key *key = ferry_chip_keys; key->name; key++) {
		if (!strcasecmp(clean, key->name))
			return key;
		if (remoteness(clean, key->name) < remoteness(clean, nearest->name))
			nearest = key;
	}
	config_error(error, "unknown key '%.64s'; the nearest is '%s'", *clean ? clean : name,
		     nearest->name);
	return NULL;
}

/* The name goes into lists of settings and into messages, so it keeps only plain characters. */
static void set_name(char name[FERRY_NAME_SIZE], const char *text)
{
	size_t length = 0;

	memset(name, 0, FERRY_NAME_SIZE);
	for (text += strspn(text, FERRY_BLANKS); *text && length < FERRY_NAME_SIZE - 1; text++)
		name[length++] = (char)(*text >= ' ' && *text <= '~' && *text != ';' ? *text : ' ');
	while (length && name[length - 1] == ' ')
		name[--length] = '\0';
}

bool ferry_chip_set_key(struct ferry_chip_spec *spec, const struct ferry_chip_key *key,
			const char *text, char **error)
{
	void *field = (char *)spec + key->offset;
	uint64_t value;

	if (!key->quantity.expected) {
		set_name(field, text);
		return true;
	}
	if (!ferry_quantity_parse(&key->quantity, text, &value, error))
		return false;
	if (field == &spec->timing.burst_bytes && !powerof2(value))
		return config_error(error, "%" PRIu64 " is not valid; give a power of two", value);
	if (key->size == sizeof(uint64_t))
		*(uint64_t *)field = value;
	else if (key->size)
		*(uint32_t *)field = value;
	return true;
}

uint64_t ferry_chip_get_key(const struct ferry_chip_spec *spec, const struct ferry_chip_key *key)
{
	const void *field = (const char *)spec + key->offset;

	if (key->size == sizeof(uint32_t))
		return *(const uint32_t *)field;
	return key->size == sizeof(uint64_t) ? *(const uint64_t *)field : 0;
}

static bool apply_setting(struct ferry_chip_spec *spec, char *setting, char **error)
{
	const char *name = strsep(&setting, "=");
	const struct ferry_chip_key *key;

	if (!setting)
		return config_error(error, "'%.64s' is no setting; give SECTION.KEY=VALUE", name);
	key = ferry_chip_find_key(name, error);
	return key && (ferry_chip_set_key(spec, key, setting, error) ||
		       config_prefix_error(error, key->name));
}

bool ferry_chip_set(struct ferry_chip_spec *spec, const char *settings, char **error)
{
	char *copy = strdup(settings), *rest = copy;
	bool valid = copy || config_error(error, "no memory for the settings");

	while (valid && rest) {
		char *setting = strsep(&rest, ";");

		valid = !setting[strspn(setting, FERRY_BLANKS)] ||
			apply_setting(spec, setting, error);
	}
	free(copy);
	return valid;
}

bool ferry_chip_check(const struct ferry_chip_spec *spec, char **error)
{
	uint32_t cache = spec->timing.cache_bytes, burst = ferry_chip_burst(&spec->timing);

	if (cache && burst < FERRY_MIN_LINE_BYTES)
		return config_error(error, "with a cache, memory.burst must be at least %u bytes",
				    FERRY_MIN_LINE_BYTES);
	if (cache % burst || cache / burst > FERRY_MAX_CACHE_LINES)
		return config_error(
			error,
			"memory.cache is %u bytes, but must be from 1 to %u lines of memory.burst, which is %u",
			cache, FERRY_MAX_CACHE_LINES, burst);
	return true;
}

char *ferry_chip_settings(const struct ferry_chip_spec *spec)
{
	struct ferry_chip_spec defaults;
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
	ferry_chip_defaults(&defaults);
	fprintf(out, "chip.name=%s", spec->timing.name);
	for (const struct ferry_chip_key *key = ferry_chip_keys; key->name; key++) {
		uint64_t value = ferry_chip_get_key(spec, key);

		if (value == ferry_chip_get_key(&defaults, key))
			continue;
		if (key->quantity.words)
			fprintf(out, ";%s=%s", key->name, key->quantity.words[value]);
		else
			fprintf(out, ";%s=%" PRIu64, key->name, value);
	}
	fclose(out);
	return text;
}
