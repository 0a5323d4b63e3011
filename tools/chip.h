/* SPDX-License-Identifier: MIT */
/* --chip and --set. */
#ifndef FERRY_TOOL_CHIP_H
#define FERRY_TOOL_CHIP_H

#include <glib.h>

#include "chip_file.h"

extern const char *chip_option;
extern GPtrArray *chip_settings;

/* The chip that the options and the environment describe, once they have been applied. */
extern struct ferry_chip_spec chip;

void chip_apply_options(void);

/* Describe a chip in the environment, so that programs need none of the files. */
void chip_export(const struct ferry_chip_spec *spec);

#endif /* FERRY_TOOL_CHIP_H */
