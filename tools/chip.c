// SPDX-License-Identifier: MIT
/*
 * The command reads a chip file once, and passes on its values. So the file may be a pipe, or lie
 * where a guest or another user cannot read it.
 */
#include "chip.h"

#include <stdlib.h>

#include "ferry.h"

const char *chip_option;
GPtrArray *chip_settings;
struct ferry_chip_spec chip;

void chip_export(const struct ferry_chip_spec *spec)
{
	g_autofree char *settings = ferry_chip_settings(spec);

	if (!settings || setenv(FERRY_SET_VARIABLE, settings, true))
		fail("no memory for the chip's description");
	unsetenv(FERRY_CHIP_VARIABLE);
	for (const struct ferry_chip_key *key = ferry_chip_keys; key->name; key++) {
		if (key->variable)
			unsetenv(key->variable);
	}
}

void chip_apply_options(void)
{
	char *error;

	ferry_chip_defaults(&chip);
	if (chip_option) {
		/* These are the chip of an outer command, which this one replaces. */
		unsetenv(FERRY_CHIP_VARIABLE);
		unsetenv(FERRY_SET_VARIABLE);
		if (!ferry_chip_read(&chip, chip_option, &error))
			fail_usage("--chip: %s", error);
	}
	if (!ferry_chip_read_environment(&chip, &error))
		fail_usage("%s", error);
	for (guint i = 0; chip_settings && i < chip_settings->len; i++) {
		if (!ferry_chip_set(&chip, chip_settings->pdata[i], &error))
			fail_usage("--set: %s", error);
	}
	if (!ferry_chip_check(&chip, &error))
		fail_usage("%s", error);
	if (chip_option || chip_settings || getenv(FERRY_CHIP_VARIABLE))
		chip_export(&chip);
}
