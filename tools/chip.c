// SPDX-License-Identifier: MIT
/*
 * The command reads a chip file once, and passes on its values. So the file may be a pipe, or lie
 * where a guest or another user cannot read it.
 */
#include "chip.h"

#include <stdlib.h>

#include "ferry.h"

/* Emulated cores are tens of times slower than the host's, so the watchdog waits longer for them. */
#define EMULATED_TIMEOUT_SECONDS "60"

const char *chip_option;
GPtrArray *chip_settings;
struct ferry_chip_list chips;

static void forget_chips(void)
{
	unsetenv(FERRY_CHIP_VARIABLE);
	unsetenv(FERRY_CHIP_LINES_VARIABLE);
	unsetenv(FERRY_SET_VARIABLE);
}

void chips_export(const struct ferry_chip_spec *specs, unsigned int count)
{
	g_autoptr(GString) lines = g_string_new(NULL);

	for (unsigned int i = 0; i < count; i++) {
		g_autofree char *settings = ferry_chip_settings(&specs[i]);

		if (!settings)
			fail("no memory for the chip's description");
		g_string_append_printf(lines, "%s%s", i ? "\n" : "", settings);
	}
	forget_chips();
	if (setenv(count > 1 ? FERRY_CHIP_LINES_VARIABLE : FERRY_SET_VARIABLE, lines->str, true))
		fail("no memory for the chip's description");
	for (const struct ferry_chip_key *key = ferry_chip_keys; key->name; key++) {
		if (key->variable)
			unsetenv(key->variable);
	}
}

void chip_apply_options(void)
{
	char *error;

	if (chip_option) {
		/* The variables have the chips of an outer command, which this one replaces. */
		forget_chips();
		if (!ferry_chips_read(&chips, chip_option, &error))
			fail_usage("--chip: %s", error);
	}
	if (!ferry_chips_read_environment(&chips, &error))
		fail_usage("%s", error);
	for (guint i = 0; chip_settings && i < chip_settings->len; i++) {
		if (!ferry_chips_set(&chips, chip_settings->pdata[i], &error))
			fail_usage("--set: %s", error);
	}
	if (!ferry_chips_check(&chips, &error))
		fail_usage("%s", error);
	if (chip_option || chip_settings || getenv(FERRY_CHIP_VARIABLE))
		chips_export(chips.specs, chips.count);
}

void chips_extend_timeout(void)
{
	for (unsigned int i = 0; i < chips.count; i++) {
		if (ferry_chip_isa(&chips.specs[i]))
			setenv("FERRY_TIMEOUT", EMULATED_TIMEOUT_SECONDS, false);
	}
}
