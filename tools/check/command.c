// SPDX-License-Identifier: MIT
/*
 * "ferry check". libaccel prints each finding as it comes, and enters it in a ledger; this sums
 * them up. The ledger is in no file system, which could be full, or hidden from a guest.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "../vm/channel.h"
#include "../vm/vm.h"
#include "accel_check.h"
#include "ledger.h"

#define STATUS_FOUND 1

/* A checked work-group takes many times as long, and the watchdog counts whole ones. */
#define CHECK_TIMEOUT "120"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The rules travel in one variable, and Linux passes on none above 128 KiB. */
#define MAX_RULES_KIB 120

/* Above those that a shell script's redirections can name. */
#define FIRST_LEDGER_FD 100

struct output {
	const char *path;
	FILE *file;
};

static struct output json, sarif;
static GPtrArray *kernels, *rules, *rule_files;
static bool same_value, running;
static int ledger_fd;

static const struct command_option options[] = {
	{ "json", 0, "FILE", "also write the findings there, one JSON object a line",
	  .text = &json.path },
	{ "sarif", 0, "FILE", "also write them there as SARIF, for editors and CI",
	  .text = &sarif.path },
	{ "kernel", 0, "NAME", "check only such kernels; * and ? match as in a shell",
	  .list = &kernels },
	{ "ignore", 0, "RULE", "ignore findings: KIND[:KERNEL[:[FILE:]LINE]]", .list = &rules },
	{ "ignore-file", 0, "FILE", "read such rules, one a line", .list = &rule_files },
	{ "same-value-races", .help = "report writes that race with the same value too",
	  .flag = &same_value },
	{}
};

/* @list has commas between its entries, and so may @text. */
static void add_rules(GString *list, const char *text, const char *where)
{
	g_auto(GStrv) entries = g_strsplit(*text ? text : ",", ",", 0);

	for (char **entry = entries; *entry; entry++) {
		if (accel_check_rule(*entry))
			fail_usage("%s: %s", where, accel_last_error());
		g_string_append_printf(list, "%s%s", list->len ? "," : "", *entry);
	}
}

static void add_rule_file(GString *list, const char *path)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *text = NULL;
	g_auto(GStrv) lines = NULL;
	gsize size;

	if (!g_file_get_contents(path, &text, &size, &error))
		fail_usage("--ignore-file: %s", error->message);
	if (strlen(text) != size)
		fail_usage("--ignore-file: '%s' is not text; save it as UTF-8", path);
	lines = g_strsplit(
		text + (g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0),
		"\n", 0);
	for (guint i = 0; lines[i]; i++) {
		g_autofree char *where = g_strdup_printf("%s:%u", path, i + 1);

		*strchrnul(lines[i], '#') = '\0';
		if (*g_strstrip(lines[i]))
			add_rules(list, lines[i], where);
	}
}

static void pass_options(void)
{
	g_autoptr(GString) list = g_string_new(NULL);

	if (*(getenv(CHECK_IGNORE_VARIABLE) ?: ""))
		add_rules(list, getenv(CHECK_IGNORE_VARIABLE), CHECK_IGNORE_VARIABLE);
	for (guint i = 0; rules && i < rules->len; i++)
		add_rules(list, rules->pdata[i], "--ignore");
	for (guint i = 0; rule_files && i < rule_files->len; i++)
		add_rule_file(list, rule_files->pdata[i]);
	if (list->len > MAX_RULES_KIB << 10)
		fail_usage("the rules to ignore take more than %d KiB; join some with wildcards",
			   MAX_RULES_KIB);
	setenv(CHECK_IGNORE_VARIABLE, list->str, true);

	g_string_truncate(list, 0);
	for (guint i = 0; kernels && i < kernels->len; i++)
		g_string_append_printf(list, "%s%s", i ? "," : "", (char *)kernels->pdata[i]);
	if (kernels)
		setenv(CHECK_KERNELS_VARIABLE, list->str, true);
	if (same_value)
		setenv(CHECK_SAME_VALUE_VARIABLE, "1", true);
	setenv("FERRY_TIMEOUT", CHECK_TIMEOUT, false);
}

static void create_ledger(void)
{
	g_autofree char *path = NULL, *inherited = NULL;
	struct stat status;
	int fd;

	if (vm_wanted) {
		vm_ledger = g_string_new(NULL);
		setenv(FERRY_CHECK_VARIABLE, GUEST_LEDGER_PATH, true);
		setenv(CHECK_LEDGER_VARIABLE, "", true);
		return;
	}

	fd = memfd_create("ferry-check", 0);
	if (fd < 0 || fcntl(fd, F_SETFL, O_APPEND) || fstat(fd, &status))
		fail("cannot make a file for the findings: %s", strerror(errno));
	ledger_fd = fcntl(fd, F_DUPFD, FIRST_LEDGER_FD);
	if (ledger_fd < 0)
		ledger_fd = fd;
	else
		close(fd);
	path = g_strdup_printf("/proc/%d/fd/%d", getpid(), ledger_fd);
	inherited = g_strdup_printf("%d:%ju:%ju", ledger_fd, (uintmax_t)status.st_dev,
				    (uintmax_t)status.st_ino);
	setenv(FERRY_CHECK_VARIABLE, path, true);
	setenv(CHECK_LEDGER_VARIABLE, inherited, true);
}

static struct verdict read_ledger(void)
{
	g_autoptr(GMappedFile) mapped = NULL;
	g_autoptr(GError) error = NULL;

	if (vm_ledger)
		return ledger_read(vm_ledger->str);
	/* Its end is now a NUL, whatever a process that lives on may add. */
	if (write(ledger_fd, "", 1) != 1)
		fail("cannot read the findings: %s", strerror(errno));
	mapped = g_mapped_file_new_from_fd(ledger_fd, false, &error);
	if (!mapped)
		fail("cannot read the findings: %s", error->message);
	return ledger_read(g_mapped_file_get_contents(mapped));
}

static void open_output(struct output *output)
{
	output->file = output->path ? fopen(output->path, "we") : NULL;
	if (output->path && !output->file)
		fail("cannot write '%s': %s", output->path, strerror(errno));
}

static bool close_output(const struct output *output)
{
	if (!output->file || !(ferror(output->file) | fclose(output->file)))
		return true;
	fprintf(stderr, "ferry: cannot write '%s': %s\n", output->path, strerror(errno));
	return false;
}

static void print_summary(const struct verdict *verdict, bool program_failed)
{
	guint found = verdict->findings->len;

	for (guint i = 0; i < verdict->gaps->len; i++)
		fprintf(stderr, "ferry: not checked: %s\n", (char *)verdict->gaps->pdata[i]);
	if (found)
		fprintf(stderr, "ferry: %u finding%s%s\n", found, found == 1 ? "" : "s",
			verdict->gaps->len ? ", and the check is incomplete" : "");
	else if (verdict->gaps->len)
		fprintf(stderr, "ferry: the check is incomplete\n");
	else
		fprintf(stderr, "ferry: no findings%s\n",
			program_failed	   ? ", but the program failed" :
			!verdict->launches ? ", but no kernel was launched" :
					     "");
}

/* Write the files and the summary. Return the exit status for a program that has not failed. */
static int deliver(const char *gap, bool program_failed)
{
	struct verdict verdict;
	bool written;

	running = false;
	verdict = read_ledger();
	if (gap)
		g_ptr_array_add(verdict.gaps, (char *)gap);
	if (verdict.launches && verdict.left_out == verdict.launches)
		g_ptr_array_add(verdict.gaps, "--kernel matches none of the kernels that ran");

	for (guint i = 0; json.file && i < verdict.findings->len; i++)
		fprintf(json.file, "%s\n",
			json_object_to_json_string_ext(verdict.findings->pdata[i],
						       JSON_C_TO_STRING_NOSLASHESCAPE));
	if (sarif.file)
		sarif_write(sarif.file, &verdict);
	written = close_output(&json) & close_output(&sarif);
	print_summary(&verdict, program_failed);

	if (written && verdict.findings->len)
		return STATUS_FOUND;
	return written && !verdict.gaps->len ? EXIT_SUCCESS : STATUS_FAILED;
}

/* For when the command ends without the program's status, as it does if the guest dies. */
static void deliver_early(void)
{
	if (running)
		deliver("the program did not run to its end", true);
}

static int check(char **argv)
{
	int status, own;

	pass_options();
	open_output(&json);
	open_output(&sarif);
	create_ledger();

	running = true;
	if (vm_wanted)
		program_at_exit(deliver_early);
	status = program_run(argv);
	own = deliver(NULL, status);
	if (status)
		program_exit(status);
	return own;
}

const struct command check_command = {
	.name = "check",
	.usage = "[OPTIONS] [--json FILE] -- PROGRAM [ARGUMENT]...",
	.summary = "run a program, and report the bugs in its kernels",
	.options = options,
	.run = check,
};
