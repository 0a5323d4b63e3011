// SPDX-License-Identifier: MIT
/* Puts a crash record into words, with the lines and names that the launch's image has. */
#include <inttypes.h>

#include "scene.h"

/* An address this near to 0 comes from a null pointer. */
#define NULL_BYTES (64U << 10)

/* An index of 32 bits seldom gets this far from its buffer, but the cores' own memory lies further. */
#define FAR_BYTES (1LL << 36)
/* With 32-bit pointers, everything is near. This is still further than a buffer can be long. */
#define FAR_BYTES_32 (1LL << 30)

/* Of the cores that stand at one place, this many are listed. */
#define MAX_LISTED_CORES 4

#define MAX_PLACES 32

/* The lines at which a core stood, innermost first. Those of built-ins are left out. */
struct places {
	struct ferry_line_record at[MAX_PLACES];
	unsigned int count;
};

static void find_places(const struct scene *scene, const struct ferry_stop *stop,
			struct places *places)
{
	*places = (struct places){};
	for (unsigned int i = 0; i < FERRY_STOP_FRAMES && stop->frames[i]; i++) {
		struct ferry_line_record found;

		if (!lines_find(&scene->lines, stop->frames[i], &found))
			continue;
		for (const struct ferry_line_record *record = &found;
		     record && places->count < MAX_PLACES;
		     record = lines_at(&scene->lines, record->caller))
			places->at[places->count++] = *record;
	}
}

/* Text from an image may hold anything, and must not steer a terminal or start a line. */
static void print_text(FILE *out, const char *text)
{
	for (; *text; text++)
		fputc((unsigned char)*text < ' ' || *text == '\x7f' ? ' ' : *text, out);
}

static void print_line(FILE *out, const struct scene *scene, const struct ferry_line_record *record)
{
	const char *file = scene->lines.strings + record->file;

	fprintf(out, "line %u%s", record->number, *file ? " of " : "");
	print_text(out, file);
}

static const char *preposition(const struct ferry_line_record *record)
{
	return record->flags & FERRY_LINE_NEAR ? "near" : "at";
}

static void print_place(FILE *out, const struct scene *scene, const char *words,
			const struct ferry_line_record *record)
{
	const char *text = scene->lines.strings + record->text;

	fprintf(out, "  %s ", words);
	print_line(out, scene, record);
	fputs(*text ? ": " : "", out);
	print_text(out, text);
	fputc('\n', out);
}

static bool is_same_line(const struct ferry_line_record *a, const struct ferry_line_record *b)
{
	return a->number == b->number && a->file == b->file;
}

static void print_places(FILE *out, const struct scene *scene, const struct ferry_stop *stop,
			 const struct places *places)
{
	const struct ferry_line_record *first = &places->at[0], *other;

	if (!places->count && stop->frames[0])
		fprintf(out, "  at address 0x%x of the image, which has no line for it%s\n",
			stop->frames[0],
			scene->kernel && !scene->lines.head ? "; compile it again" : "");
	else if (!places->count)
		fputs("  at an unknown line\n", out);
	if (!places->count)
		return;

	print_place(out, scene, preposition(first), first);
	for (unsigned int i = 1; i < places->count; i++)
		print_place(out, scene, "called from", &places->at[i]);
	other = lines_at(&scene->lines, first->other);
	if (other && !is_same_line(other, first) && scene->crash->flags & FERRY_CRASH_READ)
		print_place(out, scene, "or else at", other);
}

static void print_group(FILE *out, const struct ferry_stop *stop)
{
	fprintf(out, "work-group (%llu,%llu,%llu)", stop->group_id[0], stop->group_id[1],
		stop->group_id[2]);
	if (stop->flags & FERRY_STOP_ITEM)
		fprintf(out, ", work-item (%u,%u,%u)", stop->local_id[0], stop->local_id[1],
			stop->local_id[2]);
}

static void print_access(FILE *out, const struct ferry_crash *crash)
{
	const char *verb = crash->flags & FERRY_CRASH_WRITE ? "write" : "read";

	if (!(crash->flags & (FERRY_CRASH_READ | FERRY_CRASH_WRITE)))
		return;
	if (crash->flags & FERRY_CRASH_MISALIGNED)
		fprintf(out, "a misaligned %s of %llu bytes ", verb, crash->bytes);
	else
		fprintf(out, "a %s%s ", verb, crash->flags & FERRY_CRASH_COPY ? " by a copy" : "");
}

static void print_name(FILE *out, const struct memory *memory)
{
	if (!memory->name) {
		fprintf(out, "the %s at 0x%" PRIx64, memory->kind, memory->address);
		return;
	}
	fprintf(out, "%s '", memory->kind);
	print_text(out, memory->name);
	fputc('\'', out);
}

static void print_offset(FILE *out, const struct scene *scene, const struct memory *memory)
{
	fprintf(out, "offset %" PRId64 " of ", scene_offset(scene, memory));
	print_name(out, memory);
	if (!memory->address)
		fputs(", which is NULL", out);
	else if (memory->bytes)
		fprintf(out, ", which has %" PRIu64 " bytes", memory->bytes);
}

static bool is_far(const struct scene *scene, const struct memory *memory)
{
	int64_t offset = scene_offset(scene, memory);
	int64_t far = scene->pointer_bits == 32 ? FAR_BYTES_32 : FAR_BYTES;

	return offset > far || offset < -far;
}

/* The one buffer or local array that the line at fault uses in that way, if the compiler knew it. */
static bool find_used(const struct scene *scene, const struct ferry_stop *stop,
		      const struct places *places, struct memory *used)
{
	const struct ferry_line_record *record = &places->at[0];
	const struct ferry_line_record *other = lines_at(&scene->lines, record->other);
	uint32_t flags = scene->crash->flags;
	uint32_t number = flags & FERRY_CRASH_WRITE ? record->writes : record->reads;

	/* A descriptor that is refused may be bad on its local side instead. */
	if (flags & FERRY_CRASH_COPY)
		number = scene->fault.cause == FERRY_CAUSE_CORE_ACCESS ? record->copies : 0;
	if (!number || !(flags & (FERRY_CRASH_READ | FERRY_CRASH_WRITE)) ||
	    record->flags & FERRY_LINE_NEAR || (other && other->reads != record->reads))
		return false;
	return scene_named_memory(scene, stop->scratchpad,
				  scene->lines.strings + scene->lines.objects[number - 1].name,
				  used);
}

static void print_memory(FILE *brief, FILE *full, const struct scene *scene,
			 const struct ferry_stop *stop, const struct places *places)
{
	struct memory nearest, used;
	bool has_used = find_used(scene, stop, places, &used);
	bool has_nearest = scene_nearest_memory(scene, stop->scratchpad, &nearest);

	if (scene->fault.address < NULL_BYTES && !has_used && (!has_nearest || nearest.address)) {
		fputs(", as through a null pointer", brief);
		fputs("  the address is near 0, as from a null pointer\n", full);
		return;
	}
	if (!has_nearest)
		return;
	/* Two arguments may be one buffer. */
	if (has_used && used.address == nearest.address)
		nearest = used;

	fputs(", at ", brief);
	print_offset(brief, scene, has_used ? &used : &nearest);
	if (has_used && used.address != nearest.address) {
		fputs("  the access is at ", full);
		print_offset(full, scene, &used);
		fputc('\n', full);
	}
	fputs("  nearest to it: ", full);
	print_offset(full, scene, &nearest);
	fputc('\n', full);
	if (!has_used && is_far(scene, &nearest))
		fputs("  that is far off: suspect a private or constant array, or an unset pointer\n",
		      full);
}

static void print_fault(FILE *brief, FILE *full, const struct scene *scene, uint32_t core)
{
	const struct ferry_stop *stop = &scene->stops[core];
	uint32_t cause = scene->fault.cause;
	struct places places;

	find_places(scene, stop, &places);
	print_access(brief, scene->crash);
	if (places.count) {
		fprintf(brief, "%s ", preposition(&places.at[0]));
		print_line(brief, scene, &places.at[0]);
		fputc(' ', brief);
	}
	fputs("in ", brief);
	print_group(brief, stop);

	fputs("  ", full);
	print_access(full, scene->crash);
	fputs("in ", full);
	print_group(full, stop);
	fprintf(full, ", on core %u\n", core);
	print_places(full, scene, stop, &places);

	if ((cause == FERRY_CAUSE_CORE_ACCESS || cause == FERRY_CAUSE_BAD_DESCRIPTOR) &&
	    !(scene->crash->flags & FERRY_CRASH_NO_ADDRESS))
		print_memory(brief, full, scene, stop, &places);
}

static bool is_same_place(const struct scene *scene, const struct places *places, uint32_t a,
			  uint32_t b)
{
	if (places[a].count != places[b].count || !(scene->stops[b].flags & FERRY_STOP_GROUP))
		return false;
	for (unsigned int i = 0; i < places[a].count; i++) {
		if (!is_same_line(&places[a].at[i], &places[b].at[i]))
			return false;
	}
	return places[a].count || scene->stops[a].frames[0] == scene->stops[b].frames[0];
}

/* List the cores that stand where core @first does, and then that place. */
static void print_standing(FILE *out, const struct scene *scene, const struct places *places,
			   uint32_t first, bool *listed)
{
	uint32_t count = 0;

	for (uint32_t core = first; core < scene->crash->cores; core++) {
		if (!is_same_place(scene, places, first, core))
			continue;
		listed[core] = true;
		if (count++ >= MAX_LISTED_CORES)
			continue;
		fprintf(out, "  core %u stood in ", core);
		print_group(out, &scene->stops[core]);
		fputc('\n', out);
	}
	if (count > MAX_LISTED_CORES)
		fprintf(out, "  and %u more, all\n", count - MAX_LISTED_CORES);
	print_places(out, scene, &scene->stops[first], &places[first]);
}

static void print_hang(FILE *brief, FILE *full, const struct scene *scene)
{
	uint32_t cores = scene->crash->cores, shown = 0;
	struct places *places = calloc(cores, sizeof(*places));
	bool *listed = calloc(cores, sizeof(*listed));

	for (uint32_t core = 0; places && core < cores; core++)
		find_places(scene, &scene->stops[core], &places[core]);
	for (uint32_t core = 0; places && listed && core < cores; core++) {
		if (listed[core] || !(scene->stops[core].flags & FERRY_STOP_GROUP))
			continue;
		print_standing(full, scene, places, core, listed);
		if (places[core].count && !shown++) {
			fprintf(brief, "core %u stood %s ", core, preposition(&places[core].at[0]));
			print_line(brief, scene, &places[core].at[0]);
		}
	}
	free(places);
	free(listed);
}

static void print_scene(FILE *brief, FILE *full, const struct scene *scene)
{
	if (scene->fault.error == -ETIMEDOUT) {
		print_hang(brief, full, scene);
		return;
	}
	for (uint32_t core = 0; core < scene->crash->cores; core++) {
		if (scene->stops[core].flags & FERRY_STOP_GUILTY) {
			print_fault(brief, full, scene, core);
			return;
		}
	}
}

static void find_kernel(struct scene *scene)
{
	const struct accel_image *image = scene->job->image;
	const struct kernel_table *table = &image->table;

	for (uint32_t i = 0; i < table->count && !scene->kernel; i++) {
		if (table->entries[i] == scene->launch->entry)
			scene->kernel = &table->kernels[i];
	}
	if (scene->kernel)
		lines_open(&scene->lines, image->file, image->buffer->size,
			   table->strings + scene->kernel->name);
}

/* The guilty job may only have waited for the cores, and the record then tells of another launch. */
static bool is_about(const struct ferry_crash *crash, const struct ferry_launch *launch)
{
	return crash->version == FERRY_CRASH_VERSION && crash->image_id == launch->image_id &&
	       crash->entry == launch->entry;
}

static void write_report(struct report *report, const struct scene *scene)
{
	size_t brief_size, full_size;
	FILE *brief = open_memstream(&report->brief, &brief_size);
	FILE *full = open_memstream(&report->full, &full_size);

	if (brief && full)
		print_scene(brief, full, scene);
	if (brief)
		fclose(brief);
	if (full)
		fclose(full);
	report->flags = scene->crash->flags;
}

void report_make(struct report *report, struct accel_context *context, const struct job *job)
{
	const struct backend *backend = context->device->backend;
	uint32_t cores = context->device->info.cores;
	struct ferry_crash *crash = malloc(FERRY_CRASH_BYTES(cores));
	struct scene scene = { .job = job,
			       .launch = job->packets,
			       .pointer_bits = context->device->info.pointer_bits,
			       .crash = crash };

	*report = (struct report){};
	backend->context_fault(context, &scene.fault);
	if (crash && !backend->read_remains(context, NULL, 0, crash, FERRY_CRASH_BYTES(cores)) &&
	    crash->cores == cores && is_about(crash, scene.launch)) {
		scene.stops = (const void *)(crash + 1);
		find_kernel(&scene);
		write_report(report, &scene);
		lines_close(&scene.lines);
	}
	free(crash);
}
