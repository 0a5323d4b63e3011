// SPDX-License-Identifier: MIT
/* "ferry trace": gives the program a file to record in, and reports what it finds there. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "../child.h"
#include "../chip.h"
#include "../ferry.h"
#include "records.h"
#include "timeline.h"

static const char *output;
static GPtrArray *sweep_options;

static const struct format {
	const char *suffix;
	void (*write)(const struct timeline *timeline, FILE *out);
} formats[] = { { ".json", write_json }, { ".svg", write_svg } };

/**
 * struct session - What finish() needs, however the command ends.
 * @format: The output's format.
 * @out: The output, which is still as it was.
 * @sweep: The sweep, or NULL.
 * @is_running: Whether a run of the program is under way.
 * @first: The records of the first run, once that is over.
 * @notes: Sentences about the runs.
 */
static struct session {
	const struct format *format;
	FILE *out;
	struct sweep *sweep;
	bool is_running;
	struct trace_file *first;
	GPtrArray *notes;
} session;

static const struct format *choose_format(void)
{
	g_autofree char *lower = NULL;

	if (!output)
		fail_usage("trace needs a file to write; add -o FILE.json or -o FILE.svg");
	lower = g_ascii_strdown(output, -1);
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
		if (g_str_has_suffix(lower, formats[i].suffix))
			return &formats[i];
	}
	fail_usage("cannot tell the format of '%s'; end its name with .json or .svg", output);
}

static struct trace_file *end_run(void)
{
	struct trace_file *file;

	session.is_running = false;
	file = records_take();
	if (!session.first && session.sweep)
		sweep_add_first(session.sweep, file);
	session.first = session.first ?: file;
	return file;
}

/* The file comes first, and no signal or closed pipe cuts it short. Returns 0 or an errno. */
static int finish(void)
{
	struct timeline *timeline;
	FILE *out = g_steal_pointer(&session.out);
	sigset_t signals, before;
	int error = 0;

	child_signals(&signals);
	pthread_sigmask(SIG_BLOCK, &signals, &before);
	timeline = timeline_new(session.first, session.sweep);
	g_ptr_array_extend_and_steal(timeline->notes, session.notes);
	out = freopen(output, "we", out);
	if (out)
		session.format->write(timeline, out);
	if (!out || ferror(out) | fclose(out))
		error = errno ?: EIO;

	/* Nobody may be reading any more, and that is no reason to change the exit status. */
	signal(SIGPIPE, SIG_IGN);
	write_table(timeline, stderr);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	timeline_free(timeline);
	sweep_free(session.sweep);
	g_free(session.first);
	return error;
}

/* The command ends within a run if its guest dies. What was recorded until then is the trace. */
static void finish_early(void)
{
	struct stat status;

	if (!session.is_running)
		return;
	end_run();
	/* An older trace is worth more than one of a run that never began. */
	if (!session.first->job_count && !fstat(fileno(session.out), &status) && status.st_size)
		return;
	g_ptr_array_add(session.notes,
			g_strdup("The run was cut short. This is what came before."));
	finish();
}

static int run_once(char **argv, bool is_first)
{
	struct trace_file *file = records_create();

	if (is_first && session.sweep)
		sweep_request(session.sweep, file);
	session.is_running = true;
	return program_run(argv);
}

/* Whether the user ended the program, and so wants no further run. */
static bool was_interrupted(int status)
{
	sigset_t signals;

	child_signals(&signals);
	return WIFSIGNALED(status) && sigismember(&signals, WTERMSIG(status));
}

/* Returns the wait status of a run that was interrupted, and otherwise that of the first. */
static int run_for_values(char **argv, int first_status)
{
	struct sweep *sweep = session.sweep;

	for (unsigned int i = 0; i < sweep->count; i++) {
		g_autofree struct trace_file *file = NULL;
		int status;

		if (!sweep_needs_run(sweep, i))
			continue;
		chips_export(&sweep->chips[i], 1);
		status = run_once(argv, false);
		file = end_run();
		if (status)
			g_ptr_array_add(
				session.notes,
				g_strdup_printf(
					"The program failed with %s=%s, so that column is left out.",
					sweep->key->name, sweep->values[i]));
		else
			sweep_add_run(sweep, file, i);
		if (was_interrupted(status))
			return status;
	}
	return first_status;
}

/* The cores honour a DMA unit's latency and bandwidth in host time too, but none of these. */
static bool lacks_clock(const struct ferry_chip_timing *timing)
{
	struct ferry_chip_spec plain;

	ferry_chip_defaults(&plain);
	return !timing->clock_hz &&
	       (timing->memory_latency_ns || timing->memory_bandwidth_mbps || timing->cache_bytes ||
		timing->dma_setup_ns || timing->lanes != plain.timing.lanes ||
		memcmp(timing->cycles, plain.timing.cycles, sizeof(timing->cycles)));
}

static int trace(char **argv)
{
	int status, error;

	session.format = choose_format();
	for (unsigned int i = 0; chips.count > 1 && i < chips.count; i++) {
		if (chips.specs[i].timing.clock_hz)
			fail_usage(
				"a trace in chip time is of one chip; give '%s' alone, or add --set chip.clock=0",
				chips.specs[i].timing.name);
	}
	if (sweep_options && sweep_options->len > 1)
		fail_usage("--sweep varies one key; give it once, and the other keys with --set");
	if (sweep_options)
		session.sweep = sweep_new(sweep_options->pdata[0]);
	/* Refuse a bad path before the run, but keep an older trace until there is a new one. */
	session.out = fopen(output, "ae");
	if (!session.out)
		fail("cannot write '%s': %s", output, g_strerror(errno));
	session.notes = g_ptr_array_new_with_free_func(g_free);
	if (lacks_clock(&chips.specs[0].timing))
		g_ptr_array_add(
			session.notes,
			g_strdup(
				"These are the host's times: the chip's costs count only if it has a clock. Add --set chip.clock=1GHz."));
	program_at_exit(finish_early);

	status = run_once(argv, true);
	end_run();
	if (session.sweep && !was_interrupted(status))
		status = run_for_values(argv, status);
	error = finish();
	if (error)
		fail("cannot write '%s': %s", output, g_strerror(error));
	program_exit(status);
}

static const struct command_option options[] = {
	{ .name = "output",
	  .letter = 'o',
	  .argument = "FILE",
	  .help = "write the timeline: FILE.json for Perfetto, or FILE.svg",
	  .text = &output },
	{ .name = "sweep",
	  .argument = "SECTION.KEY=A,B,C",
	  .help = "also time the kernels with each of these values",
	  .list = &sweep_options },
	{},
};

const struct command trace_command = {
	.name = "trace",
	.usage = "[OPTIONS] -o FILE -- PROGRAM [ARGUMENT]...",
	.summary = "run a program, and record a timeline of its jobs and copies",
	.options = options,
	.run = trace,
};
