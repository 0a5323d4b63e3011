// SPDX-License-Identifier: MIT
/* Which kernels are checked, and which findings the user does not want. */
#include <fnmatch.h>
#include <glib.h>

#include "check.h"

/**
 * struct rule - Findings to ignore.
 * @kinds: A bit for each kind.
 * @kernel: A pattern for the kernel's name.
 * @file: A pattern for the name of the line's file, or NULL for any.
 * @line: The finding's line or its related one, or 0 for any.
 */
struct rule {
	uint32_t kinds;
	char *kernel;
	char *file;
	unsigned int line;
};

static const char *const kind_names[FERRY_FINDING_KINDS] = { FERRY_FINDING_NAMES };

static struct {
	bool on;
	bool same_value;
	char **kernels;
	GArray *rules;
	/* What is wrong with a rule, or NULL. */
	char *error;
} options;

const char *check_kind_name(unsigned int kind)
{
	return kind_names[kind];
}

static int parse_rule(const char *text, struct rule *rule)
{
	g_auto(GStrv) parts = g_strsplit(text, ":", 0);
	guint count = g_strv_length(parts);
	guint64 line = 0;

	*rule = (struct rule){ 0 };
	for (guint i = 0; i < count; i++)
		g_strstrip(parts[i]);
	if (!count || count > 4 || g_strv_contains((const char **)parts, "") ||
	    (count > 2 &&
	     !g_ascii_string_to_unsigned(parts[count - 1], 10, 1, UINT_MAX, &line, NULL)))
		return fail(
			-EINVAL,
			"'%s' is not KIND, KIND:KERNEL, KIND:KERNEL:LINE or KIND:KERNEL:FILE:LINE",
			text);
	for (unsigned int kind = 0; kind < FERRY_FINDING_KINDS; kind++)
		if (!fnmatch(parts[0], kind_names[kind], 0))
			rule->kinds |= 1U << kind;
	if (!rule->kinds)
		return fail(-EINVAL, "'%s' is no kind of finding, such as %s or %s; see man ferry",
			    parts[0], kind_names[FERRY_FINDING_DATA_RACE],
			    kind_names[FERRY_FINDING_UNINITIALISED_READ]);

	rule->kernel = g_strdup(count > 1 ? parts[1] : "*");
	/* A finding has only the last part of its file's name. */
	rule->file = count > 3 ? g_path_get_basename(parts[2]) : NULL;
	rule->line = line;
	return 0;
}

int accel_check_rule(const char *text)
{
	struct rule rule;
	int error = parse_rule(text, &rule);

	g_free(rule.kernel);
	g_free(rule.file);
	return error;
}

static const char *variable(const char *name)
{
	return secure_getenv(name) ?: "";
}

static void read_variables(void)
{
	g_auto(GStrv) rules = NULL;

	options.on = *variable(FERRY_CHECK_VARIABLE);
	if (!options.on)
		return;
	options.same_value = *variable(CHECK_SAME_VALUE_VARIABLE) &&
			     strcmp(variable(CHECK_SAME_VALUE_VARIABLE), "0") != 0;
	options.kernels = g_strsplit(variable(CHECK_KERNELS_VARIABLE), ",", 0);
	for (char **kernel = options.kernels; *kernel; kernel++)
		g_strstrip(*kernel);

	options.rules = g_array_new(false, false, sizeof(struct rule));
	rules = g_strsplit(variable(CHECK_IGNORE_VARIABLE), ",", 0);
	for (char **text = rules; *text && !options.error; text++) {
		struct rule rule;

		if (parse_rule(*text, &rule))
			options.error = g_strdup(accel_last_error());
		else
			g_array_append_val(options.rules, rule);
	}
}

int check_read_options(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, read_variables);
	return options.error ? fail(-EINVAL, CHECK_IGNORE_VARIABLE ": %s", options.error) : 0;
}

bool check_is_on(void)
{
	return options.on;
}

bool accel_check_wanted(const char *kernel)
{
	if (!options.on)
		return false;
	for (char **pattern = options.kernels; *pattern; pattern++)
		if (!fnmatch(*pattern, kernel, 0))
			return true;
	return !*options.kernels;
}

struct ferry_check_options check_options_for(const char *kernel)
{
	struct ferry_check_options own = { .flags = options.same_value ? FERRY_CHECK_SAME_VALUE : 0,
					   .magic = FERRY_CHECK_MAGIC };

	for (guint i = 0; i < options.rules->len; i++) {
		const struct rule *rule = &g_array_index(options.rules, struct rule, i);

		if (fnmatch(rule->kernel, kernel, 0))
			continue;
		if (rule->line)
			own.ignored_at_lines |= rule->kinds;
		else
			own.ignored |= rule->kinds;
	}
	return own;
}

static bool is_at(const struct rule *rule, const struct ferry_place *place)
{
	return rule->line == place->line && (!rule->file || !fnmatch(rule->file, place->file, 0));
}

bool check_rules_ignore(unsigned int kind, const char *kernel, const struct ferry_finding *finding)
{
	for (guint i = 0; i < options.rules->len; i++) {
		const struct rule *rule = &g_array_index(options.rules, struct rule, i);

		if ((rule->kinds >> kind & 1) && !fnmatch(rule->kernel, kernel, 0) &&
		    (!rule->line || is_at(rule, &finding->place) || is_at(rule, &finding->related)))
			return true;
	}
	return false;
}
