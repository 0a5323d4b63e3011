// SPDX-License-Identifier: MIT
/* "ferry trace": gives the program a file to record in, and reports what it finds there. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "../ferry.h"
#include "timeline.h"

static const char *output;
/* A guest shares /tmp. */
static char records[] = "/tmp/ferry-trace-XXXXXX";

static const struct format {
	const char *suffix;
	void (*write)(const struct timeline *timeline, FILE *out);
} formats[] = { { ".json", write_json }, { ".svg", write_svg } };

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

G_NORETURN static void fail_output(void)
{
	fail("cannot write '%s': %s", output, g_strerror(errno));
}

static void remove_records(void)
{
	unlink(records);
}

static int make_records(void)
{
	uint32_t header[] = { TRACE_MAGIC, TRACE_VERSION };
	int fd = mkostemp(records, O_CLOEXEC);

	if (fd < 0 || atexit(remove_records) || ftruncate(fd, sizeof(struct trace_file)) ||
	    write(fd, header, sizeof(header)) != sizeof(header))
		fail("cannot make %s for the records: %s", records, g_strerror(errno));
	setenv(TRACE_VARIABLE, records, true);
	return fd;
}

static int trace(char **argv)
{
	const struct format *format = choose_format();
	/* Refuse a bad path before the run, but keep an older trace until there is a new one. */
	FILE *out = fopen(output, "ae");
	struct timeline *timeline;
	struct trace_file *file;
	int fd, status;

	if (!out)
		fail_output();
	fd = make_records();
	status = program_run(argv);
	remove_records();

	/* A copy, which a process that the program left running cannot change. */
	file = g_new0(struct trace_file, 1);
	if (pread(fd, file, sizeof(*file), 0) < 0)
		fail("cannot read the records: %s", g_strerror(errno));
	timeline = timeline_new(file);
	write_table(timeline, stderr);

	out = freopen(output, "we", out);
	if (!out)
		fail_output();
	format->write(timeline, out);
	if (ferror(out) | fclose(out))
		fail_output();
	timeline_free(timeline);
	g_free(file);
	program_exit(status);
}

static const struct command_option options[] = {
	{ .name = "output",
	  .letter = 'o',
	  .argument = "FILE",
	  .help = "write the timeline: FILE.json for Perfetto, or FILE.svg",
	  .text = &output },
	{},
};

const struct command trace_command = {
	.name = "trace",
	.usage = "[OPTIONS] -o FILE -- PROGRAM [ARGUMENT]...",
	.summary = "run a program, and record a timeline of its jobs and copies",
	.options = options,
	.run = trace,
};
