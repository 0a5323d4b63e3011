// SPDX-License-Identifier: MIT
#include "sweep.h"

#include <inttypes.h>
#include <stdio.h>

#include "../chip.h"
#include "../ferry.h"

static void read_value(struct sweep *sweep, unsigned int index)
{
	struct ferry_chip_spec *spec = &sweep->chips[index];
	char *error;

	*spec = chips.specs[0];
	if (!ferry_chip_set_key(spec, sweep->key, g_strstrip(sweep->values[index]), &error) ||
	    !ferry_chip_check(spec, &error))
		fail_usage("--sweep: %s: %s", sweep->key->name, error);
	if (!spec->timing.clock_hz || !chips.specs[0].timing.clock_hz)
		fail_usage(
			"--sweep needs a chip with a clock; add --chip NAME, or --set chip.clock=1GHz");
}

struct sweep *sweep_new(const char *text)
{
	g_auto(GStrv) parts = g_strsplit(text, "=", 2);
	struct sweep *sweep = g_new0(struct sweep, 1);
	char *error;

	if (!parts[1] || !*parts[1])
		fail_usage("--sweep: '%s' has no values; the form is dma.latency=100ns,1us,10us",
			   text);
	sweep->key = ferry_chip_find_key(parts[0], &error);
	if (!sweep->key)
		fail_usage("--sweep: %s", error);
	if (!sweep->key->quantity.expected)
		fail_usage("--sweep: %s changes no time", sweep->key->name);
	sweep->values = g_strsplit(parts[1], ",", 0);
	sweep->count = g_strv_length(sweep->values);
	if (sweep->count > TRACE_SWEEP_VALUES)
		fail_usage("--sweep takes up to %d values, not %u", TRACE_SWEEP_VALUES,
			   sweep->count);
	for (unsigned int i = 0; i < sweep->count; i++) {
		char *typed = sweep->values[i];

		read_value(sweep, i);
		sweep->values[i] = clean_text(typed, SIZE_MAX);
		g_free(typed);
	}
	sweep->kernels = g_ptr_array_new();
	sweep->runs = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	return sweep;
}

void sweep_free(struct sweep *sweep)
{
	if (!sweep)
		return;
	g_ptr_array_unref(sweep->kernels);
	g_ptr_array_unref(sweep->runs);
	g_strfreev(sweep->values);
	g_free(sweep);
}

void sweep_request(const struct sweep *sweep, struct trace_file *file)
{
	const struct ferry_chip_key *key = sweep->key;

	for (; key->replayable && file->sweep_count < sweep->count; file->sweep_count++) {
		uint64_t value = ferry_chip_get_key(&sweep->chips[file->sweep_count], key);
		char *setting = file->sweep[file->sweep_count];

		if (key->quantity.words)
			snprintf(setting, TRACE_SETTING_SIZE, "%s=%s", key->name,
				 key->quantity.words[value]);
		else
			snprintf(setting, TRACE_SETTING_SIZE, "%s=%" PRIu64, key->name, value);
	}
}

bool sweep_needs_run(const struct sweep *sweep, unsigned int index)
{
	return !sweep->key->replayable && ferry_chip_get_key(&sweep->chips[index], sweep->key) !=
						  ferry_chip_get_key(chips.specs, sweep->key);
}

static gboolean has_key(const void *kernel, const void *key)
{
	return !strcmp(((const struct kernel *)kernel)->key, key);
}

/* The kernels of a run become rows, if they are new, and its times go into the chosen columns. */
static void add_kernels(struct sweep *sweep, const struct trace_file *file, uint64_t columns)
{
	struct kernel *by_slot[TRACE_KERNELS];
	GPtrArray *kernels = kernels_read(file, by_slot);

	g_ptr_array_add(sweep->runs, kernels);
	for (guint i = 0, row; i < kernels->len; i++) {
		struct kernel *kernel = kernels->pdata[i];

		if (!kernel->is_timed)
			continue;
		if (!g_ptr_array_find_with_equal_func(sweep->kernels, kernel->key, has_key, &row)) {
			row = sweep->kernels->len;
			g_ptr_array_add(sweep->kernels, kernel);
		}
		for (unsigned int column = 0; column < sweep->count; column++) {
			if (columns >> column & 1)
				((struct kernel *)sweep->kernels->pdata[row])->swept_ns[column] =
					kernel->time_ns;
		}
	}
	kernels_label(sweep->kernels);
}

void sweep_add_first(struct sweep *sweep, const struct trace_file *file)
{
	uint64_t columns = 0;

	for (unsigned int i = 0; !sweep->key->replayable && i < sweep->count; i++)
		columns |= (uint64_t)!sweep_needs_run(sweep, i) << i;
	add_kernels(sweep, file, columns);
}

void sweep_add_run(struct sweep *sweep, const struct trace_file *file, unsigned int index)
{
	add_kernels(sweep, file, 1ULL << index);
}
