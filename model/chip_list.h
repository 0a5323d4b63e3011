/* SPDX-License-Identifier: MIT */
/* The chips of several devices, and the variables that describe them. */
#ifndef FERRY_CHIP_LIST_H
#define FERRY_CHIP_LIST_H

#include "chip_file.h"

#define FERRY_MAX_DEVICES 16

/* The names or paths of chips, apart by commas. */
#define FERRY_CHIP_VARIABLE "FERRY_CHIP"
/* In its place, the ferry command passes on what the files said: a line of settings for each. */
#define FERRY_CHIP_LINES_VARIABLE "FERRY_CHIP_LINES"
/* A list of settings to apply to each chip. */
#define FERRY_SET_VARIABLE "FERRY_SET"

/**
 * struct ferry_chip_list - One chip for all devices, or one for each.
 * @count: How many there are.
 * @specs: Their descriptions.
 */
struct ferry_chip_list {
	unsigned int count;
	struct ferry_chip_spec specs[FERRY_MAX_DEVICES];
};

static inline const struct ferry_chip_spec *ferry_chips_at(const struct ferry_chip_list *chips,
							   unsigned int device)
{
	return &chips->specs[chips->count > 1 ? device : 0];
}

/* What a device makes of FERRY_CPU, or NULL. Among several chips, that is for the host's cores. */
static inline const char *ferry_chips_cpu(const struct ferry_chip_list *chips, unsigned int device,
					  const char *cpu)
{
	return !*cpu || (chips->count > 1 && ferry_chip_isa(&chips->specs[device])) ? NULL : cpu;
}

#pragma GCC visibility push(default)

/* Read the files of a list of chips. If a file has the whole list for its name, it is the one. */
bool ferry_chips_read(struct ferry_chip_list *chips, const char *list, char **error);

/*
 * Apply the variables above, and then each key's own. If @chips is empty, they choose its chips too.
 * The keys are not yet checked against each other.
 */
bool ferry_chips_read_environment(struct ferry_chip_list *chips, char **error);

/* As ferry_chip_set() and ferry_chip_check(), for each chip. */
bool ferry_chips_set(struct ferry_chip_list *chips, const char *settings, char **error);
bool ferry_chips_check(const struct ferry_chip_list *chips, char **error);

#pragma GCC visibility pop

#endif /* FERRY_CHIP_LIST_H */
