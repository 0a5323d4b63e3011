/* SPDX-License-Identifier: MIT */
#ifndef FERRY_CHIP_FILE_H
#define FERRY_CHIP_FILE_H

#include <stdbool.h>

#include "ferry_hw.h"
#include "quantity.h"

/**
 * DOC: Chip descriptions
 *
 * A description is the value of each key of a chip file. A key's full name is
 * SECTION.KEY, and a *list of settings* is any number of NAME=VALUE, apart by
 * semicolons. A call that fails leaves a message to be freed in its @error.
 */
#define FERRY_MAX_CHIP_FILE_BYTES (1U << 20)

/**
 * struct ferry_chip_spec - A chip's description. Zero stands for a default where it is not valid.
 * @info: The cores, the sizes and the DMA units. Its other fields are not used.
 * @timing: What chip time needs.
 * @isa: The instruction set, for ferry_chip_isa().
 */
struct ferry_chip_spec {
	struct ferry_chip_info info;
	struct ferry_chip_timing timing;
	uint64_t isa;
};

/**
 * struct ferry_chip_key - One key of a chip file.
 * @name: Its full name. NULL ends the list.
 * @variable: The environment variable that overrides it, or NULL.
 * @offset: Where its value lies in &struct ferry_chip_spec.
 * @size: The size of that field, or 0 if the value is only checked.
 * @quantity: Its valid values. The chip's name, which is free text, has none.
 * @replayable: Whether its value matters only to the replay of chip time. With
 *	any other key, a program may launch or do something else.
 */
struct ferry_chip_key {
	const char *name;
	const char *variable;
	size_t offset;
	size_t size;
	struct ferry_quantity quantity;
	bool replayable;
};

/* If no burst is given, a cache has lines of this size, and without one nothing is wasted. */
#define FERRY_DEFAULT_LINE_BYTES 64

static inline uint32_t ferry_chip_burst(const struct ferry_chip_timing *timing)
{
	return timing->burst_bytes ?: timing->cache_bytes ? FERRY_DEFAULT_LINE_BYTES : 1;
}

#pragma GCC visibility push(default)

extern const struct ferry_chip_key ferry_chip_keys[];

/* The name of the chip's instruction set, or NULL if it is the host's. */
const char *ferry_chip_isa(const struct ferry_chip_spec *spec);

/* Describe the chip that there is if nothing is said. */
void ferry_chip_defaults(struct ferry_chip_spec *spec);

/* Find a key by its full name. The message names the nearest one. */
const struct ferry_chip_key *ferry_chip_find_key(const char *name, char **error);

/* Set or get one key. The message is about the value alone. */
bool ferry_chip_set_key(struct ferry_chip_spec *spec, const struct ferry_chip_key *key,
			const char *text, char **error);
uint64_t ferry_chip_get_key(const struct ferry_chip_spec *spec, const struct ferry_chip_key *key);

/* Apply a list of settings. */
bool ferry_chip_set(struct ferry_chip_spec *spec, const char *settings, char **error);

/* Apply a chip file, given its path or the name of one that comes with Ferry. */
bool ferry_chip_read(struct ferry_chip_spec *spec, const char *chip, char **error);

/* Check that the keys agree with each other. */
bool ferry_chip_check(const struct ferry_chip_spec *spec, char **error);

/* The list of settings that turns the defaults into @spec, to be freed. */
char *ferry_chip_settings(const struct ferry_chip_spec *spec);

#pragma GCC visibility pop

/* The path of a file that was installed beside this library, to be freed. */
char *model_file(const char *name);

#endif /* FERRY_CHIP_FILE_H */
