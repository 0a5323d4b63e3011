// SPDX-License-Identifier: MIT
/*
 * Runs some of the compiler's passes on a file of LLVM IR, and prints what they leave.
 *
 * The file may define the kernel @k.own, or go straight to @__ferry_body. There, each pointer after
 * the ids is a buffer, or a local array if its name starts with "tile". "check:PASS" does not run
 * the pass, but asks the validator whether its facts hold.
 */
#include <err.h>
#include <llvm-c/IRReader.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "group.h"

static char *directory, *triple = "x86_64-pc-linux-gnu", *cpu = "haswell", *mode = "loops";
static int local_size, vector_bits = 256;
static gboolean small_buffers;

static const GOptionEntry entries[] = {
	{ "directory", 0, 0, G_OPTION_ARG_FILENAME, &directory, "Ferry's private directory", NULL },
	{ "triple", 0, 0, G_OPTION_ARG_STRING, &triple, "the target's triple", NULL },
	{ "cpu", 0, 0, G_OPTION_ARG_STRING, &cpu, "its CPU", NULL },
	{ "vector-bits", 0, 0, G_OPTION_ARG_INT, &vector_bits, "its vectors' size", NULL },
	{ "mode", 0, 0, G_OPTION_ARG_STRING, &mode, "loops or check", NULL },
	{ "local-size", 0, 0, G_OPTION_ARG_INT, &local_size, "in the first dimension", NULL },
	{ "small-buffers", 0, 0, G_OPTION_ARG_NONE, &small_buffers, "promise those", NULL },
	{ 0 },
};

static void adopt_body(struct ferry_unit *u)
{
	static const struct ferry_argument buffer = { .record.kind = FERRY_ARGUMENT_BUFFER };

	memcpy(u->local_size, u->options->local_size, sizeof(u->local_size));
	for (unsigned int i = FERRY_BODY_OBJECTS; i < LLVMCountParams(u->body); i++) {
		struct ferry_object object = { .pointer = LLVMGetParam(u->body, i) };

		object.name = ir_name(object.pointer);
		object.is_local = g_str_has_prefix(object.name, "tile");
		object.argument = &buffer;
		g_array_append_val(u->objects, object);
	}
}

static void read_module(struct ferry_unit *u, const char *path)
{
	LLVMMemoryBufferRef text;
	char *message;

	LLVMDisposeModule(u->module);
	if (LLVMCreateMemoryBufferWithContentsOfFile(path, &text, &message) ||
	    LLVMParseIRInContext(u->context, text, &u->module, &message))
		errx(EXIT_FAILURE, "%s", message);
	LLVMSetTarget(u->module, triple);
	LLVMSetModuleDataLayout(u->module, u->layout);
	u->kernel = LLVMGetNamedFunction(u->module, "k" FERRY_OWN_SUFFIX);
	u->body = LLVMGetNamedFunction(u->module, "__ferry_body");
	if (u->body)
		adopt_body(u);
}

static const struct ferry_pass *find_pass(const char *name)
{
	const struct ferry_pass *pipelines[] = { ferry_program_passes, ferry_kernel_passes };

	for (size_t i = 0; i < G_N_ELEMENTS(pipelines); i++)
		for (const struct ferry_pass *pass = pipelines[i]; pass->name; pass++)
			if (!strcmp(pass->name, name))
				return pass;
	errx(EXIT_FAILURE, "there is no pass '%s'", name);
}

static bool run(struct ferry_unit *u, const char *word)
{
	const char *colon = strchr(word, ':');
	const struct ferry_pass *pass = find_pass(colon ? colon + 1 : word);

	return colon ? ferry_validate(u, pass->makes, pass->name) : ferry_run_pass(u, pass);
}

static void print_analysis(struct ferry_unit *u)
{
	static const char *const homes[] = { "frame", "array", "recomputed", "memory" };

	for (guint i = 0; i < u->arguments->len; i++)
		printf("argument %u: kind %u, %u bytes at %u, aligned %u\n", i,
		       ferry_argument_at(u, i)->record.kind, ferry_argument_at(u, i)->record.bytes,
		       ferry_argument_at(u, i)->record.offset,
		       ferry_argument_at(u, i)->record.alignment);
	for (guint i = 0; i < u->objects->len; i++)
		if (!ferry_object_at(u, i)->argument)
			printf("variable %s at %" G_GUINT64_FORMAT "\n",
			       ferry_object_at(u, i)->name, ferry_object_at(u, i)->offset);
	if (!(u->facts & FERRY_FACT_VARYING))
		return;

	printf("%u syncs\n", u->group->syncs->len);
	for_each_block(block, u->body) {
		for_each_instruction(value, block) {
			const struct ferry_home *home = ferry_home_of(u->group, value);

			if (*ir_name(value))
				printf("%%%s is %s, home: %s\n", ir_name(value),
				       ferry_is_varying(u->group, value) ? "varying" : "uniform",
				       home ? homes[home->kind] : "none");
		}
	}
}

static void run_all(const struct ferry_target *target, const struct ferry_options *options,
		    const char *path, char **passes)
{
	g_autoptr(GError) error = NULL;
	struct ferry_unit u;
	bool good = ferry_unit_init(&u, target, options);

	u.name = "k";
	u.entry = "entry";
	u.mode = options->mode;
	if (good)
		read_module(&u, path);
	while (good && *passes)
		good = run(&u, *passes++);
	if (good) {
		char *text = LLVMPrintModuleToString(u.module);

		print_analysis(&u);
		puts(text);
		LLVMDisposeMessage(text);
	}
	ferry_group_free(u.group);
	if (!ferry_unit_finish(&u, &error))
		puts(error->message);
}

int main(int argc, char **argv)
{
	g_autoptr(GOptionContext) context = g_option_context_new("FILE PASS...");
	struct ferry_options options = { .validate = true };
	struct ferry_target target = { .features = "",
				       .pointer_bits = 64,
				       .window_bytes = 1ULL << 40 };
	g_autofree char *builtins = NULL;
	g_autoptr(GError) error = NULL;

	g_option_context_add_main_entries(context, entries, NULL);
	if (!g_option_context_parse(context, &argc, &argv, &error) || argc < 2 || !directory)
		errx(EXIT_FAILURE, "%s", error ? error->message : "see --help");

	builtins = g_build_filename(directory, "compiler/ferry-builtins.bc", NULL);
	target.triple = triple;
	target.cpu = cpu;
	target.vector_bits = vector_bits;
	/* Ferry's own built-ins stand in for the library, which depends on the host's CPU. */
	target.builtins = builtins;
	target.library = builtins;
	options.mode = strcmp(mode, "check") ? FERRY_MODE_LOOPS : FERRY_MODE_CHECK;
	options.small_buffers = small_buffers;
	for (unsigned int d = 0; d < 3 && local_size; d++)
		options.local_size[d] = d ? 1 : local_size;
	run_all(&target, &options, argv[1], argv + 2);
	return EXIT_SUCCESS;
}
