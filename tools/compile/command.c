// SPDX-License-Identifier: MIT
/* "ferry compile": its options. The work is done by a program of its own, in main.c. */
#include "../chip.h"
#include "../ferry.h"
#include "request.h"

static bool debug;
static const char *source, *image, *cpu = "", *local_size = "";
static bool spmd, no_check;
static GPtrArray *constants;

static const struct command_option options[] = {
	{ "output", 'o', "IMAGE", "the kernel image to write", .text = &image },
	{ "local-size", 0, "X[,Y[,Z]]", "serve only this local size, with faster code",
	  .text = &local_size },
	{ "spmd", .help = "give each work-item its own hardware thread", .flag = &spmd },
	{ "no-check", .help = "leave out the code and source lines that \"ferry check\" needs",
	  .flag = &no_check },
	{ "chip", 0, "NAME|FILE", "the chip; if it has a clock, count for chip time",
	  .text = &chip_option },
	{ "set", 0, "SECTION.KEY=VALUE", "override one key of the chip", .list = &chip_settings },
	{ "cpu", 0, "NAME", "the CPU that \"ferry info\" shows (that of this host's model)",
	  .text = &cpu },
	{ "debug", .help = "do not optimise, and describe variables for \"ferry debug\"",
	  .flag = &debug },
	{ "spec-const", 0, "ID=TYPE:VALUE", "set a specialisation constant of a SPIR-V module",
	  .list = &constants },
	{}
};

static int run(char **build_options)
{
	guint count = g_strv_length(build_options);
	const char **argv;

	if (!source || !image)
		fail_usage("%s; the form is \"ferry compile %s\"",
			   source ? "no image to write" : "no file to compile",
			   compile_command.usage);

	chip_apply_options();
	if (chips.count > 1)
		fail_usage("an image is for one chip, and %u are listed; give one with --chip",
			   chips.count);
	argv = g_new0(const char *, REQUEST_BUILD_OPTIONS + count + 1);
	argv[0] = tree_path(FERRY_COMPILE_PROGRAM);
	argv[REQUEST_SOURCE] = source;
	argv[REQUEST_IMAGE] = image;
	argv[REQUEST_DEBUG] = debug ? "1" : "";
	argv[REQUEST_CPU] = *cpu ? cpu : ferry_chip_isa(chips.specs) ?: "";
	argv[REQUEST_LOCAL_SIZE] = local_size;
	argv[REQUEST_SPMD] = spmd ? "1" : "";
	argv[REQUEST_NO_CHECK] = no_check ? "1" : "";
	argv[REQUEST_COUNT] = chips.specs[0].timing.clock_hz ? "1" : "";
	if (constants)
		g_ptr_array_add(constants, NULL);
	argv[REQUEST_CONSTANTS] = constants ? g_strjoinv(" ", (char **)constants->pdata) : "";
	memcpy(argv + REQUEST_BUILD_OPTIONS, build_options, count * sizeof(*argv));
	exec_program((char **)argv);
}

const struct command compile_command = {
	.name = "compile",
	.usage = "[OPTIONS] FILE -o IMAGE [-- BUILD OPTIONS]",
	.summary = "compile OpenCL C or SPIR-V to an image for libaccel",
	.options = options,
	.run = run,
	.source = &source,
};
