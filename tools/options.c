// SPDX-License-Identifier: MIT
/* The options that all commands share, and the parser. */
#include <getopt.h>
#include <stdlib.h>

#include <accel.h>

#include "chip.h"
#include "ferry.h"
#include "ferry_debugging.h"
#include "ferry_device_type.h"
#include "vm/vm.h"

/* getopt_long() returns this plus an option's index, for one that has no letter. */
#define FIRST_INDEX 256
#define HELP_COLUMN 30

static const char *device_type;
static bool perf_map;

static const struct command_option device_options[] = {
	{ "vm", .help = "run in a QEMU guest, through the kernel's driver", .flag = &vm_wanted },
	{ "chip", 0, "NAME|FILE,...",
	  "each device's chip: a file, host, manycore, cluster, fpga, rv64, rv64v or rv32",
	  .text = &chip_option },
	{ "set", 0, "SECTION.KEY=VALUE", "override one key of the chip", .list = &chip_settings },
	{ "spmd", .help = "give each work-item its own hardware thread", .variable = "FERRY_SPMD" },
	{ "dma", 0, "MODE", "async (default), deferred or blocking", "FERRY_DMA" },
	{ "dma-latency", 0, "NS", "least time that a core's copy takes", "FERRY_DMA_LATENCY" },
	{ "dma-bandwidth", 0, "MB_PER_S", "rate of each core's copies", "FERRY_DMA_BANDWIDTH" },
	{ "cores", 0, "N", "cores of each device (one per host CPU)", "FERRY_CORES" },
	{ "cpu", 0, "NAME", "the cores' instruction set (the host's best)", "FERRY_CPU" },
	{ "scratchpad", 0, "SIZE", "each core's local memory (256K)", "FERRY_SCRATCHPAD" },
	{ "memory", 0, "SIZE", "each device's global memory (4G)", "FERRY_MEMORY" },
	{ "context-memory", 0, "SIZE", "the most of it that one context may have (all)",
	  "FERRY_CONTEXT_MEMORY" },
	{ "device-type", 0, "TYPE", "for OpenCL: accelerator (default), gpu or cpu",
	  .text = &device_type },
	{ "devices", 0, "N", "number of devices (one for each chip)", "FERRY_DEVICES" },
	{ "perf-map", .help = "name kernels in \"perf report\"", .flag = &perf_map },
	{ "timeout", 0, "SECONDS", "end a job that makes no progress (10; 0: never)",
	  "FERRY_TIMEOUT" },
	{}
};

static bool help_wanted;

static const struct command_option help_options[] = { { "help", 'h', .help = "print this",
							.flag = &help_wanted },
						      {} };

static void print_options(const char *title, const struct command_option *option)
{
	printf("\n%s:\n", title);
	for (; option->name; option++) {
		int width = option->letter ? printf("  -%c, ", option->letter) : printf("  ");

		width += printf("--%s %s", option->name, option->argument ?: "");
		printf("%*s%s\n", MAX(HELP_COLUMN - width, 1), "", option->help);
	}
}

void options_print_common(void)
{
	print_options("Device options", device_options);
	print_options("Guest options, with --vm", vm_options);
}

static void print_help(const struct command *command)
{
	printf("Usage: ferry %s %s\n\n%c%s.\n", command->name, command->usage,
	       g_ascii_toupper(command->summary[0]), command->summary + 1);
	if (command->options)
		print_options("Options", command->options);
	if (!command->source)
		options_print_common();
}

static void apply(const struct command_option *option, char *value)
{
	if (value && !*value && !option->list)
		fail_usage("--%s has an empty value; give it %s", option->name, option->argument);

	if (option->variable) {
		if (accel_settings_set(option->variable, value ?: "1"))
			fail_usage("--%s: %s", option->name, accel_last_error());
	} else if (option->flag) {
		*option->flag = true;
	} else if (option->text) {
		*option->text = value;
	} else {
		if (!*option->list)
			*option->list = g_ptr_array_new();
		g_ptr_array_add(*option->list, value);
	}
}

static void collect(GPtrArray *all, const struct command_option *option)
{
	for (; option && option->name; option++)
		g_ptr_array_add(all, (void *)option);
}

static const struct command_option *find_option(GPtrArray *all, int code)
{
	for (guint i = 0; code && i < all->len; i++) {
		const struct command_option *option = all->pdata[i];

		if (code == option->letter || code == FIRST_INDEX + (int)i)
			return option;
	}
	return NULL;
}

static G_NORETURN void refuse(const struct command *command, GPtrArray *all, const char *word)
{
	const struct command_option *option = find_option(all, optopt);

	if (option && option->argument)
		fail_usage("--%s needs a value, as in \"--%s %s\"", option->name, option->name,
			   option->argument);
	if (option)
		fail_usage("--%s takes no value; leave out what follows the name", option->name);
	if (command->source && (strchr("DIgw", word[1]) || g_str_has_prefix(word, "-cl-")))
		fail_usage("'%s' is a build option; put those last, after \"--\"", word);
	fail_usage("unknown option '%s'; \"ferry %s --help\" lists the options", word,
		   command->name);
}

/* getopt_long() takes abbreviations, which each new option would break. */
static bool is_abbreviation(const char *word, const struct command_option *option)
{
	return g_str_has_prefix(word, "--") && !g_str_has_prefix(word + 2, option->name);
}

static void apply_device_type(void)
{
	static const char *const names[] = { FERRY_TYPE_NAMES, NULL };
	g_autofree char *name = g_ascii_strdown(device_type, -1);

	if (!g_strv_contains(names, name))
		fail_usage("--device-type: '%s' is no type; give %s", device_type,
			   FERRY_TYPE_CHOICE);
	setenv(FERRY_TYPE_VARIABLE, name, true);
}

static void check_combination(GPtrArray *given)
{
	struct accel_settings settings;

	for (const struct command_option *option = vm_options; option->name; option++) {
		if (!vm_wanted && g_ptr_array_find(given, option, NULL))
			fail_usage("--%s is about the guest; add --vm", option->name);
	}
	if (accel_settings_get(&settings, sizeof(settings)))
		fail_usage("%s", accel_last_error());
}

/* Take a word that is no option. One with a dash counts if a .cl file has that name. */
static bool take_source(const struct command *command, const char *word)
{
	if (word[0] == '-' && word[1] && (!g_str_has_suffix(word, ".cl") || access(word, F_OK)))
		return false;
	if (*command->source)
		fail_usage("%s takes one file, but got '%s' and '%s'", command->name,
			   *command->source, word);
	*command->source = word;
	return true;
}

char **options_parse(const struct command *command, int argc, char **argv)
{
	g_autoptr(GString) letters = g_string_new("+");
	g_autoptr(GPtrArray) given = g_ptr_array_new();
	g_autoptr(GPtrArray) all = g_ptr_array_new();
	g_autofree struct option *names = NULL;

	collect(all, command->options);
	if (!command->source) {
		collect(all, device_options);
		collect(all, vm_options);
	}
	collect(all, help_options);
	names = g_new0(struct option, all->len + 1);
	for (guint i = 0; i < all->len; i++) {
		const struct command_option *option = all->pdata[i];

		names[i].name = option->name;
		names[i].has_arg = option->argument ? required_argument : no_argument;
		names[i].val = FIRST_INDEX + (int)i;
		if (option->letter)
			g_string_append_printf(letters, "%c%s", option->letter,
					       option->argument ? ":" : "");
	}

	opterr = 0;
	while (optind < argc) {
		const char *word = argv[optind];
		const struct command_option *option;
		int code;

		if (command->source && take_source(command, word)) {
			optind++;
			continue;
		}
		code = getopt_long(argc, argv, letters->str, names, NULL);
		option = find_option(all, code);
		if (code == -1)
			break;
		if (option && option->argument && !strcmp(optarg, "--")) {
			optopt = code;
			option = NULL;
		}
		if (!option || is_abbreviation(word, option))
			refuse(command, all, word);
		apply(option, option->argument ? optarg : NULL);
		g_ptr_array_add(given, (void *)option);
		if (help_wanted) {
			print_help(command);
			exit(EXIT_SUCCESS);
		}
	}
	if (device_type)
		apply_device_type();
	if (perf_map)
		setenv(FERRY_PERF_MAP_VARIABLE, "1", true);
	if (!command->source) {
		chip_apply_options();
		check_combination(given);
	}
	return argv + optind;
}
