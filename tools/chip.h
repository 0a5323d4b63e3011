/* SPDX-License-Identifier: MIT */
/* --chip and --set. */
#ifndef FERRY_TOOL_CHIP_H
#define FERRY_TOOL_CHIP_H

#include <glib.h>

#include "chip_list.h"

extern const char *chip_option;
extern GPtrArray *chip_settings;

/* The chips that the options and the environment describe, once they have been applied. */
extern struct ferry_chip_list chips;

void chip_apply_options(void);

/* If nothing has set the watchdog's time, give it the default for these chips. */
void chips_extend_timeout(void);

/* Describe chips in the environment, so that programs need none of the files. */
void chips_export(const struct ferry_chip_spec *specs, unsigned int count);

#endif /* FERRY_TOOL_CHIP_H */
