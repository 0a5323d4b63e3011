// SPDX-License-Identifier: MIT
/* Reporting what the checker found in a launch. */
#include "findings.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <json-c/json.h>
#include <stdio.h>
#include <unistd.h>

#include "ferry_check.h"

#define FINDINGS_VERSION 1
#define FINDINGS_BYTES (4UL << 20)

/* Logs leave most of a small device's memory to the program. */
#define FINDINGS_SHARE (16UL * FERRY_LOGGING_LAUNCHES)

static const char *const kind_names[FERRY_FINDING_KINDS] = {
	[FERRY_FINDING_DIVERGENT_COPY] = "divergent-copy",
	[FERRY_FINDING_DIVERGENT_BARRIER] = "divergent-barrier",
	[FERRY_FINDING_ACCESS_IN_FLIGHT] = "access-in-flight",
	[FERRY_FINDING_MISSING_BARRIER] = "missing-barrier",
	[FERRY_FINDING_OUT_OF_BOUNDS] = "out-of-bounds",
	[FERRY_FINDING_UNWAITED_COPY] = "unwaited-copy",
	[FERRY_FINDING_INVALID_EVENT] = "invalid-event",
	[FERRY_FINDING_INVALID_COPY] = "invalid-copy",
};

struct finding {
	const char *kernel;
	const char *kind;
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

	return g_strdup_printf("%s\n%s\n%s\n%u\n%s\n%s\n%u", finding->kernel, finding->kind,
			       place->file, place->line, place->text, related->file, related->line);
}

static bool is_in_earlier_group(const struct ferry_finding *one, const struct ferry_finding *other)
{
	int d = 2;

	while (d && one->group_id[d] == other->group_id[d])
		d--;
	return one->group_id[d] < other->group_id[d];
}

/* Each core has its own record of a finding, and a line has several accesses. */
static void fold(GPtrArray *findings, GHashTable *by_key, const char *kernel,
		 const struct ferry_record *record)
{
	struct finding new = { .kernel = kernel, .kind = kind_names[record->tag] }, *old;
	struct ferry_finding *found = &new.found;
	char *const texts[] = { found->place.file,   found->place.text, found->related.file,
				found->related.text, found->message,	found->mend };
	char *key;

	memcpy(found, record + 1, sizeof(*found));
	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		make_printable(texts[i]);

	key = key_of(&new);
	old = g_hash_table_lookup(by_key, key);
	if (old) {
		old->found.count += found->count;
		found->count = old->found.count;
		if (is_in_earlier_group(found, &old->found))
			*old = new;
		g_free(key);
	} else {
		g_ptr_array_add(findings, g_memdup2(&new, sizeof(new)));
		g_hash_table_insert(by_key, key, findings->pdata[findings->len - 1]);
	}
}

static GPtrArray *read_findings(const char *kernel, const char *log, size_t size)
{
	g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const size_t record_bytes = sizeof(struct ferry_record) + sizeof(struct ferry_finding);
	GPtrArray *findings = g_ptr_array_new_with_free_func(g_free);

	for (size_t at = sizeof(struct ferry_log); at + record_bytes <= size; at += record_bytes) {
		const struct ferry_record *record = (const void *)(log + at);

		if (record->bytes != record_bytes || record->tag >= FERRY_FINDING_KINDS)
			break;
		fold(findings, by_key, kernel, record);
	}
	return findings;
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

	g_string_append_printf(out, "ferry: %s: %s\n", finding->kind, found->message);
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

	json_object_object_add(object, "version", json_object_new_int(FINDINGS_VERSION));
	json_object_object_add(object, "kind", json_text(finding->kind));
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

/* In one write, since the program may have other processes. */
static void append_finding(const struct finding *finding)
{
	const char *path = getenv(FERRY_CHECK_VARIABLE) ?: "";
	json_object *object = json_finding(finding);
	g_autofree char *line = g_strconcat(
		json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE), "\n", NULL);
	int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);

	if (fd < 0 || write(fd, line, strlen(line)) < 0)
		fprintf(stderr, "ferry: cannot record this finding in '%s': %s\n", path,
			g_strerror(errno));
	if (fd >= 0)
		close(fd);
	json_object_put(object);
}

static void consume(const struct accel_kernel_info *kernel, const void *log, size_t size)
{
	g_autoptr(GPtrArray) findings = read_findings(kernel->name, log, size);
	const struct ferry_log *header = log;
	bool news = false;

	g_mutex_lock(&lock);
	if (!reported)
		reported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (guint i = 0; i < findings->len; i++) {
		if (!g_hash_table_add(reported, key_of(findings->pdata[i])))
			continue;
		print_finding(findings->pdata[i]);
		append_finding(findings->pdata[i]);
		news = true;
	}
	if (news && header->lost)
		fprintf(stderr,
			"ferry: kernel '%s' has more findings than one launch can hold; mend these and check again\n",
			kernel->name);
	g_mutex_unlock(&lock);
}

static size_t size(cl_device_id device, const struct accel_kernel_info *kernel)
{
	const struct ferry_device *own = device->data;

	if (own->mode != FERRY_MODE_CHECK)
		return 0;
	return MIN(FINDINGS_BYTES, device->global_mem_size / FINDINGS_SHARE);
}

const struct ferry_log_kind ferry_findings_log = { size, consume };
