// SPDX-License-Identifier: MIT
/* Runs the distribution's SPIR-V tools, so that no module can crash or hang the caller. */
#include <fcntl.h>
#include <ieee754.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spirv_tools.h"
#include "unit.h"

/* A tool gets this much CPU time and memory, and as much again for each step of its input. */
#define LIMIT_SECONDS 30
#define LIMIT_KIB (1 << 20)
#define LIMIT_STEP_BYTES (2 << 20)

#define MAX_MESSAGE_BYTES 2000

/* The last version that the translator reads. */
#define ENVIRONMENT "spv1.4"

/* Only what the cores can run. With others the translator would make inline assembly, say. */
#define EXTENSIONS                                                                       \
	"--spirv-ext=-all,+SPV_KHR_no_integer_wrap_decoration,+SPV_KHR_linkonce_odr,"    \
	"+SPV_KHR_expect_assume,+SPV_KHR_bit_instructions,+SPV_KHR_integer_dot_product," \
	"+SPV_KHR_subgroup_rotate,+SPV_INTEL_optnone"

/*
 * The validator objects to these in what the same translator makes of Clang's output, and none
 * changes what a module means. It stops at its first objection, so the checks that are left for
 * such a module are the translator's and LLVM's.
 */
#define HARMLESS_FAULTS                                                                        \
	"^error: line \\d+: (OpenCL.DebugInfo.100 |Invalid storage class operand: 4294967295|" \
	"Interface variable id .* is not listed as an interface|"                              \
	"Block .* appears in the binary before its dominator)"

/* The translator opens its input twice, so it needs a path. */
#define INPUT_PATH "/proc/self/fd/0"

struct tool {
	const char *path;
	const char *package;
};

static const struct tool validator = { "/usr/bin/spirv-val", "spirv-tools" };
static const struct tool disassembler = { "/usr/bin/spirv-dis", "spirv-tools" };
static const struct tool assembler = { "/usr/bin/spirv-as", "spirv-tools" };
static const struct tool translator = { "/usr/bin/llvm-spirv-15", "llvm-spirv-15" };

/* A tool's files, by their descriptors. The status comes from the shell that runs it. */
enum stream {
	INPUT,
	OUTPUT,
	MESSAGES,
	STATUS,
	STREAMS,
};

/* The kind of error in which a tool has run and has failed. */
#define REFUSAL g_quark_from_static_string("ferry-spirv-refusal")

/* Its descriptor is above those that the child gets, even if the caller has closed its own. */
static int new_stream(void)
{
	int low = memfd_create("ferry-spirv", MFD_CLOEXEC);
	int high = low < 0 ? -1 : fcntl(low, F_DUPFD_CLOEXEC, STREAMS);

	if (low >= 0)
		close(low);
	return high;
}

static bool fill_stream(int stream, GBytes *contents)
{
	gsize size, done = 0;
	const char *data = g_bytes_get_data(contents, &size);

	for (ssize_t step; done < size; done += step) {
		step = TEMP_FAILURE_RETRY(pwrite(stream, data + done, size - done, (off_t)done));
		if (step < 0)
			return false;
	}
	return true;
}

static GBytes *map_stream(int stream)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(stream, false, NULL);

	return file ? g_mapped_file_get_bytes(file) : g_bytes_new(NULL, 0);
}

static char *stream_text(int stream)
{
	char *text = g_malloc0(MAX_MESSAGE_BYTES + 1);

	if (pread(stream, text, MAX_MESSAGE_BYTES, 0) < 0)
		*text = '\0';
	return g_strchomp(text);
}

/*
 * A shell sets the limits, which posix_spawn() cannot. It also writes down the exit status, which
 * a program that ignores SIGCHLD or reaps all children would lose. Returns 0 or an error number.
 */
static int spawn(const struct tool *tool, const char *const *words, const int *streams,
		 size_t input_bytes)
{
	const size_t steps = 1 + input_bytes / LIMIT_STEP_BYTES;
	g_autofree char *script = g_strdup_printf(
		"{ ulimit -c 0; ulimit -t %zu; ulimit -v %zu; } 2>&-; \"$0\" \"$@\"; echo $? >&%d",
		steps * LIMIT_SECONDS, steps * LIMIT_KIB, STATUS);
	char *environment[] = { "LLVM_DISABLE_SYMBOLIZATION=1", NULL };
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	posix_spawn_file_actions_t actions;
	g_auto(GStrv) argv = NULL;
	pid_t child;
	int failure;

	g_strv_builder_add_many(builder, "/bin/sh", "-c", script, tool->path, NULL);
	g_strv_builder_addv(builder, (const char **)words);
	argv = g_strv_builder_end(builder);

	posix_spawn_file_actions_init(&actions);
	for (int i = 0; i < STREAMS; i++)
		posix_spawn_file_actions_adddup2(&actions, streams[i], i);
	failure = posix_spawn(&child, argv[0], &actions, NULL, argv, environment);
	posix_spawn_file_actions_destroy(&actions);
	if (!failure)
		TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
	return failure;
}

/* LLVM follows a failed assertion with a trace of its stack, which tells a user nothing. */
static void set_refusal(GError **error, const char *status, char *messages)
{
	char *trace = strstr(messages, "PLEASE submit a bug report");
	g_autofree char *valid = NULL;

	if (trace)
		*trace = '\0';
	valid = g_utf8_make_valid(g_strchomp(messages), -1);
	if (g_ascii_strtoll(status, NULL, 10) == 128 + SIGKILL)
		g_set_error_literal(error, REFUSAL, 0, "it took too long");
	else
		g_set_error_literal(error, REFUSAL, 0, *valid ? valid : "it crashed");
}

/* Returns the tool's output. If it ran and failed, the error is a refusal with its own words. */
static GBytes *run(const struct tool *tool, const char *const *words, GBytes *input, GError **error)
{
	g_autofree char *status = NULL, *messages = NULL;
	int streams[STREAMS], count = 0, failure = 0;
	GBytes *output = NULL;

	if (access(tool->path, X_OK)) {
		g_set_error(error, FERRY_COMPILER_ERROR, 0,
			    "error: SPIR-V needs %s; install the package %s", tool->path,
			    tool->package);
		return NULL;
	}
	while (count < STREAMS && (streams[count] = new_stream()) >= 0)
		count++;
	if (count < STREAMS || !fill_stream(streams[INPUT], input))
		failure = errno;
	else
		failure = spawn(tool, words, streams, g_bytes_get_size(input));

	if (count < STREAMS || failure) {
		g_set_error(error, FERRY_COMPILER_ERROR, 0, "error: cannot run %s: %s", tool->path,
			    g_strerror(failure));
	} else {
		status = stream_text(streams[STATUS]);
		messages = stream_text(streams[MESSAGES]);
		if (!strcmp(status, "0"))
			output = map_stream(streams[OUTPUT]);
		else
			set_refusal(error, status, messages);
	}
	while (count)
		close(streams[--count]);
	return output;
}

static bool is_refusal(const GError *error)
{
	return g_error_matches(error, REFUSAL, 0);
}

static bool validate(GBytes *module, GError **error)
{
	static const char *const words[] = { "--target-env", ENVIRONMENT, INPUT_PATH, NULL };
	g_autoptr(GError) fault = NULL;
	g_autoptr(GBytes) output = run(&validator, words, module, &fault);

	if (output || g_regex_match_simple(HARMLESS_FAULTS, fault->message, 0, 0))
		return true;
	if (is_refusal(fault))
		g_prefix_error(&fault, "error: the SPIR-V module is not valid; spirv-val says:\n");
	g_propagate_error(error, g_steal_pointer(&fault));
	return false;
}

static GBytes *run_translator(const char *const *words, GBytes *module, GError **error)
{
	g_autoptr(GError) fault = NULL;
	GBytes *output = run(&translator, words, module, &fault);

	if (is_refusal(fault))
		g_prefix_error(&fault, "error: %s cannot translate the SPIR-V module:\n",
			       translator.package);
	if (fault)
		g_propagate_error(error, g_steal_pointer(&fault));
	return output;
}

/* Only the translator's own modules pass validate() and cannot be disassembled. They need no help. */
static GBytes *mend(GBytes *module, GArray *constants, GError **error)
{
	static const char *const to_text[] = { "--raw-id", "--no-indent", "--no-color", INPUT_PATH,
					       NULL };
	static const char *const from_text[] = { "--target-env", ENVIRONMENT, "-o", "-",
						 INPUT_PATH,	 NULL };
	g_autoptr(GError) fault = NULL;
	g_autoptr(GBytes) assembly = run(&disassembler, to_text, module, &fault);
	g_autoptr(GBytes) better = assembly ? ferry_spirv_mend(assembly, constants) : NULL;
	GBytes *mended;

	if (!better && (assembly || is_refusal(fault)))
		return g_bytes_ref(module);
	mended = better ? run(&assembler, from_text, better, &fault) : NULL;
	if (is_refusal(fault))
		g_prefix_error(&fault, "error: the SPIR-V module is not valid; spirv-as says:\n");
	if (fault)
		g_propagate_error(error, g_steal_pointer(&fault));
	return mended;
}

GArray *ferry_spirv_constants(GBytes *module, GError **error)
{
	static const char *const words[] = { "--spec-const-info", INPUT_PATH, NULL };
	g_autoptr(GBytes) listing = validate(module, error) ? run_translator(words, module, error) :
							      NULL;
	g_autofree char *text = NULL;
	g_auto(GStrv) lines = NULL;
	GArray *constants;

	if (!listing)
		return NULL;
	text = g_strndup(g_bytes_get_data(listing, NULL) ?: "", g_bytes_get_size(listing));
	lines = g_strsplit(text, "\n", 0);
	constants = g_array_new(false, false, sizeof(struct ferry_constant));
	for (char **line = lines; *line; line++) {
		struct ferry_constant constant = { 0 };

		/* NOLINTNEXTLINE(cert-err34-c): the translator has printed them from this type. */
		if (sscanf(*line, "Spec const id = %u, size in bytes = %u", &constant.id,
			   &constant.bytes) == 2 &&
		    constant.bytes <= sizeof(constant.value))
			g_array_append_val(constants, constant);
	}
	return constants;
}

/* The translator refuses an integer of over 16 digits, but can read any 64 bits as a double. */
static void append_as_double(GString *text, uint64_t bits)
{
	union ieee754_double parts;
	uint64_t fraction;
	int exponent;

	memcpy(&parts, &bits, sizeof(parts));
	fraction = (uint64_t)parts.ieee.mantissa0 << 32 | parts.ieee.mantissa1;
	exponent = parts.ieee.exponent;
	g_string_append(text, parts.ieee.negative ? "f64:-" : "f64:");
	if (isfinite(parts.d))
		g_string_append_printf(text, "0x%x.%013" PRIx64 "p%d", !!exponent, fraction,
				       MAX(exponent, 1) - IEEE754_DOUBLE_BIAS);
	else if (!fraction)
		g_string_append(text, "inf");
	else
		g_string_append_printf(text, "%snan(0x%" PRIx64 ")",
				       parts.ieee_nan.quiet_nan ? "" : "s", fraction);
}

/* The translator takes any type of the right size for a constant's bits. */
static char *constants_option(GArray *constants)
{
	GString *option = g_string_new("--spec-const=");

	for (guint i = 0; i < constants->len; i++) {
		const struct ferry_constant *c = &g_array_index(constants, struct ferry_constant,
								i);

		g_string_append_printf(option, "%u:", c->id);
		if (c->bytes == sizeof(double))
			append_as_double(option, c->value);
		else
			g_string_append_printf(option, "i%u:%" PRIu64, 8 * c->bytes, c->value);
		g_string_append_c(option, ' ');
	}
	return g_string_free(option, false);
}

GBytes *ferry_spirv_to_spir(GBytes *module, GArray *constants, GError **error)
{
	g_autofree char *values = constants_option(constants);
	/* With the built-ins of OpenCL 1.2, atomic operations would lose their ordering. */
	const char *const words[] = { "-r",
				      "--spirv-target-env=CL2.0",
				      "--spirv-gen-kernel-arg-name-md",
				      "--preserve-ocl-kernel-arg-type-metadata-through-string",
				      EXTENSIONS,
				      values,
				      "-o",
				      "-",
				      INPUT_PATH,
				      NULL };
	g_autoptr(GBytes) mended = validate(module, error) ? mend(module, constants, error) : NULL;

	return mended ? run_translator(words, mended, error) : NULL;
}
