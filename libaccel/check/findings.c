// SPDX-License-Identifier: MIT
/* Reporting what the checker found in a launch. */
#include <glib.h>
#include <json-c/json.h>
#include <stdio.h>

#include "check.h"

/* With one of these at its line, a read may only have come too early for its value. */
#define RACES                                                                  \
	(1U << FERRY_FINDING_MISSING_BARRIER | 1U << FERRY_FINDING_DATA_RACE | \
	 1U << FERRY_FINDING_ACCESS_IN_FLIGHT)

struct finding {
	const char *kernel;
	unsigned int kind;
	/* It stands only if no other finding has its source. */
	bool is_operand;
	struct ferry_finding found;
};

/* The keys of all that this process has reported. The lock also keeps reports whole. */
static GHashTable *reported;
static GMutex lock;

/* A kernel wrote the text, and it goes to a terminal and into JSON. */
static void make_printable(char text[FERRY_FINDING_TEXT_SIZE])
{
	const char *bad;

	text[FERRY_FINDING_TEXT_SIZE - 1] = '\0';
	while (!g_utf8_validate(text, -1, &bad))
		text[bad - text] = '?';
	for (char *at = text; *at; at = g_utf8_next_char(at)) {
		if (g_unichar_iscntrl(g_utf8_get_char(at)))
			memset(at, ' ', g_utf8_next_char(at) - at);
	}
}

static char *key_of(const struct finding *finding)
{
	const struct ferry_place *place = &finding->found.place, *related = &finding->found.related;

	return g_strdup_printf("%s\n%s\n%s\n%u\n%s\n%s\n%u", finding->kernel,
			       check_kind_name(finding->kind), place->file, place->line,
			       place->text, related->file, related->line);
}

/* Return false if the log is not as the checker writes it. */
static bool read_findings(GArray *findings, const char *kernel, const char *log, size_t size)
{
	const size_t record_bytes = sizeof(struct ferry_record) + sizeof(struct ferry_finding);
	const struct ferry_log *header = (const void *)log;
	size_t end = sizeof(*header) + MIN(header->used, size - sizeof(*header));

	for (size_t at = sizeof(*header); at + record_bytes <= end; at += record_bytes) {
		const struct ferry_record *record = (const void *)(log + at);
		struct finding new = { .kernel = kernel, .kind = record->tag };
		struct ferry_finding *found = &new.found;
		char *const texts[] = { found->place.file,   found->place.text, found->related.file,
					found->related.text, found->message,	found->mend };

		if (record->tag == FERRY_RECORD_PADDING)
			continue;
		new.is_operand = new.kind == FERRY_FINDING_UNSET_OPERAND;
		if (new.is_operand)
			new.kind = FERRY_FINDING_UNINITIALISED_READ;
		if (record->bytes != record_bytes ||
		    (new.kind >= FERRY_FINDING_KINDS &&new.kind != FERRY_FINDING_GAP))
			return false;
		memcpy(found, record + 1, sizeof(*found));
		for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
			make_printable(texts[i]);
		if (new.kind == FERRY_FINDING_GAP || !check_rules_ignore(new.kind, kernel, found))
			g_array_append_val(findings, new);
	}
	return true;
}

static bool is_same_line(const struct ferry_place *one, const struct ferry_place *other)
{
	return one->line == other->line && !strcmp(one->file, other->file);
}

static bool is_echo(const GArray *findings, const struct finding *finding)
{
	const struct ferry_place *read = &finding->found.related;

	for (guint i = 0; finding->kind == FERRY_FINDING_UNINITIALISED_READ && i < findings->len;
	     i++) {
		const struct finding *other = &g_array_index(findings, struct finding, i);
		bool related = is_same_line(read, &other->found.related);

		if ((RACES >> other->kind & 1) &&
		    (related || is_same_line(read, &other->found.place)))
			return true;
		if (finding->is_operand && related && other->kind == finding->kind &&
		    !other->is_operand)
			return true;
	}
	return false;
}

static void print_place(GString *out, const char *label, const struct ferry_place *place)
{
	if (place->line)
		g_string_append_printf(out, "  %s %u%s%s: %s\n", label, place->line,
				       *place->file ? " of " : "", place->file, place->text);
}

static void print_finding(const struct finding *finding)
{
	const struct ferry_finding *found = &finding->found;
	const __u64 *group = found->group_id, *item = found->local_id;
	g_autoptr(GString) out = g_string_new(NULL);

	g_string_append_printf(out, "ferry: %s: %s\n", check_kind_name(finding->kind),
			       found->message);
	g_string_append_printf(
		out, "  in kernel '%s', work-group (%llu,%llu,%llu), work-item (%llu,%llu,%llu)",
		finding->kernel, group[0], group[1], group[2], item[0], item[1], item[2]);
	if (found->count > 1)
		g_string_append_printf(out, "; %llu times in this launch", found->count);
	g_string_append_c(out, '\n');
	print_place(out, "at line", &found->place);
	print_place(out, "related line", &found->related);
	g_string_append_printf(out, "  %s\n\n", found->mend);
	fputs(out->str, stderr);
}

static json_object *json_ids(const __u64 id[3])
{
	json_object *array = json_object_new_array();

	for (int d = 0; d < 3; d++)
		json_object_array_add(array, json_object_new_uint64(id[d]));
	return array;
}

static json_object *json_line(const struct ferry_place *place)
{
	return place->line ? json_object_new_uint64(place->line) : NULL;
}

static json_object *json_text(const char *text)
{
	return *text ? json_object_new_string(text) : NULL;
}

static json_object *json_finding(const struct finding *finding)
{
	const struct ferry_finding *found = &finding->found;
	json_object *object = json_object_new_object();

	json_object_object_add(object, "version", json_object_new_int(CHECK_FINDINGS_VERSION));
	json_object_object_add(object, "kind", json_text(check_kind_name(finding->kind)));
	json_object_object_add(object, "kernel", json_text(finding->kernel));
	json_object_object_add(object, "file", json_text(found->place.file));
	json_object_object_add(object, "line", json_line(&found->place));
	json_object_object_add(object, "text", json_text(found->place.text));
	json_object_object_add(object, "related_file", json_text(found->related.file));
	json_object_object_add(object, "related_line", json_line(&found->related));
	json_object_object_add(object, "related_text", json_text(found->related.text));
	json_object_object_add(object, "work_group", json_ids(found->group_id));
	json_object_object_add(object, "work_item", json_ids(found->local_id));
	json_object_object_add(object, "count", json_object_new_uint64(found->count));
	json_object_object_add(object, "message", json_text(found->message));
	json_object_object_add(object, "mend", json_text(found->mend));
	return object;
}

/* The lock is held. A finding that could not be recorded is tried again after the next launch. */
static bool report_finding(const struct finding *finding)
{
	g_autofree char *key = key_of(finding);
	json_object *object;
	bool recorded;

	if (g_hash_table_contains(reported, key))
		return true;
	print_finding(finding);
	object = json_finding(finding);
	recorded = ledger_add_finding(
		json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(object);
	if (recorded)
		g_hash_table_add(reported, g_steal_pointer(&key));
	return recorded;
}

bool findings_report(const char *kernel, const void *log, size_t size)
{
	g_autoptr(GArray) findings = g_array_new(false, false, sizeof(struct finding));
	const struct ferry_log *header = log;
	bool recorded = true;

	if (!read_findings(findings, kernel, log, size))
		recorded = ledger_add_gap(kernel, "it overwrote its findings");
	if (header->lost)
		recorded &= ledger_add_gap(
			kernel,
			"it has more findings than one launch can hold; mend or ignore some, and check again");

	g_mutex_lock(&lock);
	if (!reported)
		reported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (guint i = 0; i < findings->len; i++) {
		const struct finding *finding = &g_array_index(findings, struct finding, i);

		if (finding->kind == FERRY_FINDING_GAP)
			recorded &= ledger_add_gap(kernel, "%s", finding->found.message);
		else if (!is_echo(findings, finding))
			recorded &= report_finding(finding);
	}
	g_mutex_unlock(&lock);
	return recorded;
}
