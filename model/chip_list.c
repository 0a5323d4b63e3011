// SPDX-License-Identifier: MIT
#include "chip_list.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef bool (*describe_fn)(struct ferry_chip_spec *spec, const char *text, char **error);

/* Make a chip of each part of @text. */
static bool describe_parts(struct ferry_chip_list *chips, const char *text, const char *separator,
			   describe_fn describe, char **error)
{
	char *copy = strdup(text), *rest = copy;
	bool valid = copy || config_error(error, "no memory for the list of chips");

	for (chips->count = 0; valid && rest; chips->count++) {
		const char *part = strsep(&rest, separator);

		if (chips->count == FERRY_MAX_DEVICES) {
			valid = config_error(error, "there may be at most %d chips",
					     FERRY_MAX_DEVICES);
		} else if (!*part) {
			valid = config_error(error, "'%.64s' has an empty entry", text);
		} else {
			ferry_chip_defaults(&chips->specs[chips->count]);
			valid = describe(&chips->specs[chips->count], part, error);
		}
	}
	free(copy);
	return valid;
}

bool ferry_chips_read(struct ferry_chip_list *chips, const char *list, char **error)
{
	return describe_parts(chips, list, access(list, F_OK) ? "," : "", ferry_chip_read, error);
}

bool ferry_chips_set(struct ferry_chip_list *chips, const char *settings, char **error)
{
	for (unsigned int i = 0; i < chips->count; i++) {
		if (!ferry_chip_set(&chips->specs[i], settings, error))
			return false;
	}
	return true;
}

bool ferry_chips_check(const struct ferry_chip_list *chips, char **error)
{
	for (unsigned int i = 0; i < chips->count; i++) {
		if (!ferry_chip_check(&chips->specs[i], error))
			return chips->count > 1 &&
			       config_prefix_error(error, chips->specs[i].timing.name);
	}
	return true;
}

/* A variable that is empty or blank counts as unset. */
static const char *variable(const char *name)
{
	const char *text = name ? secure_getenv(name) : NULL;

	return text && text[strspn(text, FERRY_BLANKS)] ? text : NULL;
}

static bool choose_chips(struct ferry_chip_list *chips, char **error)
{
	const char *list = variable(FERRY_CHIP_VARIABLE);
	const char *lines = variable(FERRY_CHIP_LINES_VARIABLE);

	if (list)
		return ferry_chips_read(chips, list, error) ||
		       config_prefix_error(error, FERRY_CHIP_VARIABLE);
	if (lines)
		return describe_parts(chips, lines, "\n", ferry_chip_set, error) ||
		       config_prefix_error(error, FERRY_CHIP_LINES_VARIABLE);
	chips->count = 1;
	ferry_chip_defaults(chips->specs);
	return true;
}

bool ferry_chips_read_environment(struct ferry_chip_list *chips, char **error)
{
	const char *settings = variable(FERRY_SET_VARIABLE);

	if (!chips->count && !choose_chips(chips, error))
		return false;
	if (settings && !ferry_chips_set(chips, settings, error))
		return config_prefix_error(error, FERRY_SET_VARIABLE);
	for (const struct ferry_chip_key *key = ferry_chip_keys; key->name; key++) {
		const char *text = variable(key->variable);

		for (unsigned int i = 0; text && i < chips->count; i++) {
			if (!ferry_chip_set_key(&chips->specs[i], key, text, error))
				return config_prefix_error(error, key->variable);
		}
	}
	return true;
}
