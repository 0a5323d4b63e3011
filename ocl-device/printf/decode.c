// SPDX-License-Identifier: MIT
/* Turns printf records into text, one lane at a time, with the C library. */
#include <glib.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "decode.h"
#include "ferry_core.h"
#include "format.h"

/* A large log is formatted by several threads, a piece each, which they print in turn. */
#define PIECE_BYTES (64U << 10)
#define BYTES_PER_THREAD (4 * PIECE_BYTES)
#define MAX_THREADS 4
#define OUTPUT_BYTES (2 * PIECE_BYTES)

/* A conversion and its argument, made ready once for all of a call's records. */
struct field {
	struct ferry_conversion conversion;
	unsigned int size;
	size_t offset;
	char c_format[16];
};

struct call {
	const char *format;
	const char *end;
	GArray *fields;
	size_t slot_bytes;
};

/* What the threads share. @lock guards all that follows it. */
struct printing {
	FILE *file;
	GArray *calls;
	GMutex lock;
	GCond turned;
	const unsigned char *next;
	size_t left;
	uint64_t claimed_pieces;
	uint64_t printed_pieces;
	uint64_t corrupt;
};

/* Text is gathered here, as each call of stdio costs more than a plain integer's digits. */
struct output {
	struct printing *all;
	uint64_t piece;
	/* Set, and locked, while it is this piece's turn. */
	FILE *file;
	size_t used;
	char text[OUTPUT_BYTES];
};

static void flush(struct output *out)
{
	struct printing *all = out->all;

	if (!out->file) {
		g_mutex_lock(&all->lock);
		while (all->printed_pieces != out->piece)
			g_cond_wait(&all->turned, &all->lock);
		g_mutex_unlock(&all->lock);
		out->file = all->file;
		flockfile(out->file);
	}
	fwrite_unlocked(out->text, 1, out->used, out->file);
	out->used = 0;
}

static inline void put(struct output *out, const char *text, size_t bytes)
{
	size_t used = out->used;

	if (bytes > sizeof(out->text) - used) {
		flush(out);
		fwrite_unlocked(text, 1, bytes, out->file);
		return;
	}
	memcpy(out->text + used, text, bytes);
	out->used = used + bytes;
}

static void put_formatted(struct output *out, const char *format, ...)
{
	va_list args;

	flush(out);
	va_start(args, format);
	vfprintf(out->file, format, args);
	va_end(args);
}

static bool is_real(char specifier)
{
	return strchr("aAeEfFgG", specifier);
}

/* Settles the size of a lane, and tells whether the argument suits the conversion. */
static bool fit_argument(struct field *field)
{
	struct ferry_conversion *c = &field->conversion;
	unsigned int stored_lanes = c->lanes == 3 ? 4 : c->lanes;

	if ((c->specifier == 's') != (field->size == FERRY_PRINT_STRING))
		return false;
	if (c->lanes == 1) {
		if (is_real(c->specifier) || c->specifier == 'p' || c->specifier == 's')
			c->lane_bytes = sizeof(uint64_t);
		else if (!c->lane_bytes)
			c->lane_bytes = sizeof(uint32_t);
		return true;
	}
	if (!c->lane_bytes)
		c->lane_bytes = field->size / stored_lanes;
	if (c->lane_bytes != 2 && c->lane_bytes != 4 && c->lane_bytes != 8 &&
	    (c->lane_bytes != 1 || is_real(c->specifier)))
		return false;
	return c->lanes * c->lane_bytes <= field->size;
}

static void prepare_call(struct call *call, const char *format, const unsigned char *sizes)
{
	struct field field = { .conversion.end = format };
	struct ferry_conversion *c = &field.conversion;

	*call = (struct call){ format, strchr(format, 0), g_array_new(false, false, sizeof(field)),
			       0 };
	while (ferry_format_next(c->end, c)) {
		field.size = c->specifier == '%' ? 0 : *sizes;
		field.offset = call->slot_bytes;
		if (field.size) {
			call->slot_bytes += ferry_print_slot_bytes(*sizes++);
			if (!fit_argument(&field))
				continue;
		} else if (c->specifier != '%') {
			continue;
		}
		snprintf(field.c_format, sizeof(field.c_format), "%%%s*.*%s%c", c->flags,
			 strchr("diouxX", c->specifier) ? "ll" : "", c->specifier);
		g_array_append_val(call->fields, field);
	}
	while (*sizes)
		call->slot_bytes += ferry_print_slot_bytes(*sizes++);
}

static void clear_call(void *call)
{
	g_array_unref(((struct call *)call)->fields);
}

static GArray *prepare_table(const char *table, size_t bytes)
{
	GArray *calls = g_array_new(false, false, sizeof(struct call));

	g_array_set_clear_func(calls, clear_call);
	while (bytes) {
		size_t format_bytes = strnlen(table, bytes) + 1, entry_bytes;
		struct call call;

		if (format_bytes >= bytes)
			break;
		entry_bytes = format_bytes + strnlen(table + format_bytes, bytes - format_bytes) +
			      1;
		if (entry_bytes > bytes)
			break;
		prepare_call(&call, table, (const unsigned char *)table + format_bytes);
		g_array_append_val(calls, call);
		table += entry_bytes;
		bytes -= entry_bytes;
	}
	return calls;
}

static double real_value(uint64_t bits, unsigned int bytes)
{
	union {
		uint64_t bits;
		double wide;
		float narrow;
	} value = { bits };
	int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
	double half;

	if (bytes != 2)
		return bytes == sizeof(double) ? value.wide : value.narrow;
	if (exponent == 31)
		half = fraction ? NAN : INFINITY;
	else
		half = exponent ? ldexp(fraction + 1024, exponent - 25) : ldexp(fraction, -24);
	return bits >> 15 ? -half : half;
}

/* Most of what kernels print is plain integers, which fprintf() takes five times as long for. */
static void print_decimal(struct output *out, uint64_t magnitude, bool negative)
{
	size_t length = negative + 1;
	char *last;

	for (uint64_t power = 10; power <= magnitude; power *= 10) {
		length++;
		if (power > UINT64_MAX / 10)
			break;
	}
	if (length > sizeof(out->text) - out->used)
		flush(out);

	out->text[out->used] = '-';
	out->used += length;
	last = out->text + out->used;
	do
		*--last = (char)('0' + magnitude % 10);
	while (magnitude /= 10);
}

static uint64_t lane_bits(const unsigned char *lane, unsigned int bytes)
{
	uint32_t word = 0;
	uint64_t bits = 0;

	/* The usual size saves a call. */
	if (bytes == sizeof(word)) {
		memcpy(&word, lane, sizeof(word));
		return GUINT32_FROM_LE(word);
	}
	memcpy(&bits, lane, bytes);
	return GUINT64_FROM_LE(bits);
}

static void print_lane(struct output *out, const struct field *field, const unsigned char *lane)
{
	const struct ferry_conversion *c = &field->conversion;
	bool plain = !c->flags[0] && !c->width && c->precision < 0;
	unsigned int spare_bits = 64 - 8 * c->lane_bytes;
	uint64_t bits = lane_bits(lane, c->lane_bytes);

	switch (c->specifier) {
	case 'd':
	case 'i':
		bits = (int64_t)(bits << spare_bits) >> spare_bits;
		if (plain)
			print_decimal(out, (int64_t)bits < 0 ? -bits : bits, (int64_t)bits < 0);
		else
			put_formatted(out, field->c_format, c->width, c->precision,
				      (long long)bits);
		break;
	case 'u':
	case 'o':
	case 'x':
	case 'X':
		if (plain && c->specifier == 'u')
			print_decimal(out, bits, false);
		else
			put_formatted(out, field->c_format, c->width, c->precision,
				      (unsigned long long)bits);
		break;
	case 'c':
		put_formatted(out, field->c_format, c->width, -1, (int)(unsigned char)bits);
		break;
	case 'p':
		put_formatted(out, field->c_format, c->width, -1, GSIZE_TO_POINTER(bits));
		break;
	default:
		put_formatted(out, field->c_format, c->width, c->precision,
			      real_value(bits, c->lane_bytes));
	}
}

static uint64_t string_bytes(const struct field *field, const unsigned char *slots)
{
	uint64_t bytes = 0;

	if (field->size == FERRY_PRINT_STRING)
		memcpy(&bytes, slots + field->offset, sizeof(bytes));
	return bytes;
}

static bool record_is_whole(const struct call *call, const unsigned char *slots, size_t bytes)
{
	if (bytes < call->slot_bytes)
		return false;
	bytes -= call->slot_bytes;
	for (guint i = 0; i < call->fields->len; i++) {
		uint64_t string = string_bytes(&g_array_index(call->fields, struct field, i),
					       slots);

		if (string > bytes || string > FERRY_PRINT_MAX_STRING)
			return false;
		bytes -= string;
	}
	return true;
}

static void print_record(struct output *out, const struct call *call, const unsigned char *slots)
{
	const unsigned char *strings = slots + call->slot_bytes;
	const char *text = call->format;

	for (guint i = 0; i < call->fields->len; i++) {
		const struct field *field = &g_array_index(call->fields, struct field, i);
		const struct ferry_conversion *c = &field->conversion;

		put(out, text, c->start - text);
		text = c->end;
		if (c->specifier == '%') {
			put(out, "%", 1);
		} else if (c->specifier == 's') {
			int bytes = (int)string_bytes(field, slots);

			put_formatted(out, field->c_format, c->width,
				      c->precision < 0 ? bytes : MIN(bytes, c->precision),
				      bytes ? (const char *)strings : "");
			strings += bytes;
		} else {
			for (size_t lane = 0; lane < c->lanes; lane++) {
				if (lane)
					put(out, ",", 1);
				print_lane(out, field,
					   slots + field->offset + lane * c->lane_bytes);
			}
		}
	}
	put(out, text, call->end - text);
}

/* Takes whole records from the front of the log, and returns their bytes. Needs the lock. */
static size_t claim_piece(struct printing *all)
{
	struct ferry_record record;
	size_t bytes = 0;

	for (; bytes < PIECE_BYTES && all->left >= sizeof(record); bytes += record.bytes) {
		memcpy(&record, all->next, sizeof(record));
		if (!record.bytes || record.bytes > all->left ||
		    record.bytes % FERRY_RECORD_ALIGN) {
			all->corrupt += !!record.bytes;
			all->left = 0;
			break;
		}
		all->next += record.bytes;
		all->left -= record.bytes;
	}
	return bytes;
}

/* Returns the number of corrupt records. */
static uint64_t print_piece(struct output *out, const unsigned char *next, const unsigned char *end)
{
	const GArray *calls = out->all->calls;
	struct ferry_record record;
	uint64_t corrupt = 0;

	for (; next < end; next += record.bytes) {
		const struct call *call = NULL;

		memcpy(&record, next, sizeof(record));
		if (record.tag < calls->len)
			call = &g_array_index(calls, struct call, record.tag);
		if (call &&
		    record_is_whole(call, next + sizeof(record), record.bytes - sizeof(record)))
			print_record(out, call, next + sizeof(record));
		else if (record.tag != FERRY_RECORD_PADDING)
			corrupt++;
	}
	flush(out);
	fflush_unlocked(out->file);
	funlockfile(g_steal_pointer(&out->file));
	return corrupt;
}

static void *print_pieces(void *data)
{
	/* A decimal comma would be taken for the comma between lanes. */
	locale_t c_locale = newlocale(LC_ALL_MASK, "C", NULL), host_locale = uselocale(c_locale);
	g_autofree struct output *out = g_new(struct output, 1);
	struct printing *all = data;

	out->all = all;
	out->file = NULL;
	out->used = 0;
	g_mutex_lock(&all->lock);
	for (size_t bytes = claim_piece(all); bytes; bytes = claim_piece(all)) {
		const unsigned char *end = all->next;
		uint64_t corrupt;

		out->piece = all->claimed_pieces++;
		g_mutex_unlock(&all->lock);
		corrupt = print_piece(out, end - bytes, end);
		g_mutex_lock(&all->lock);
		all->corrupt += corrupt;
		all->printed_pieces++;
		g_cond_broadcast(&all->turned);
	}
	g_mutex_unlock(&all->lock);
	uselocale(host_locale);
	freelocale(c_locale);
	return NULL;
}

struct ferry_print_result ferry_print_log(FILE *out, const char *table, size_t table_bytes,
					  const void *log, size_t log_bytes)
{
	GThread *helpers[MAX_THREADS] = { NULL };
	struct printing all = { .file = out };
	struct ferry_log header;
	size_t threads;

	if (log_bytes < sizeof(header))
		return (struct ferry_print_result){ 0 };
	memcpy(&header, log, sizeof(header));
	all.calls = prepare_table(table, table_bytes);
	all.next = (const unsigned char *)log + sizeof(header);
	all.left = MIN(header.used, log_bytes - sizeof(header));
	g_mutex_init(&all.lock);
	g_cond_init(&all.turned);

	threads = MIN(all.left / BYTES_PER_THREAD, MAX_THREADS);
	for (size_t i = 1; i < threads && i < g_get_num_processors(); i++)
		helpers[i] = g_thread_try_new("ferry-printf", print_pieces, &all, NULL);
	print_pieces(&all);
	for (size_t i = 1; i < threads; i++) {
		if (helpers[i])
			g_thread_join(helpers[i]);
	}

	g_cond_clear(&all.turned);
	g_mutex_clear(&all.lock);
	g_array_unref(all.calls);
	return (struct ferry_print_result){ .lost = header.lost, .corrupt = all.corrupt };
}
