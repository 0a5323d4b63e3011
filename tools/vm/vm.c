// SPDX-License-Identifier: MIT
/* The guest's options, checked and turned into a machine and a session. */
#include <stdlib.h>

#include "session.h"
#include "vm.h"

#define MIN_MEMORY (256ULL << 20)
#define MAX_CPUS 255

bool vm_wanted;
GString *vm_ledger;

static struct qemu_config config;
static const char *memory, *cpus, *user, *module, *bus;

const struct command_option vm_options[] = {
	{ "vm-memory", 0, "SIZE", "the guest's memory (4G)", .text = &memory },
	{ "vm-cpus", 0, "N", "the guest's CPUs (the host's, up to 8)", .text = &cpus },
	{ "user", 0, "UID", "run as this user and group, not as root", .text = &user },
	{ "bus", 0, "BUS", "where the devices are: pci, or platform (pci)", .text = &bus },
	{ "iommu", .help = "put the devices behind an IOMMU", .flag = &config.iommu },
	{ "qmp", .help = "offer QEMU's monitor at the socket $FERRY_QMP", .flag = &config.qmp },
	{ "reboot", .help = "after a reboot run again, counting $FERRY_BOOT",
	  .flag = &config.reboot },
	{ "suspend", .help = "let the guest suspend to RAM; it boots more slowly",
	  .flag = &config.suspend },
	{ "module", 0, "FILE", "load this ferry.ko", .text = &module },
	{ "guest", 0, "DIR", "boot the kernel and initramfs in DIR", .text = &config.guest },
	{ "console", 0, "FILE", "write the kernel's messages to FILE", .text = &config.console },
	{ "kernel-arg", 0, "ARG", "add to the kernel's command line", .list = &config.kernel_args },
	{ "qemu-arg", 0, "ARG", "add one word to QEMU's command line", .list = &config.qemu_args },
	{}
};

static unsigned int parse_number(const char *option, const char *text, guint64 min, guint64 max)
{
	guint64 value;

	if (!g_ascii_string_to_unsigned(text, 10, min, max, &value, NULL))
		fail_usage("--%s: '%s' is not a whole number from %" G_GUINT64_FORMAT
			   " to %" G_GUINT64_FORMAT,
			   option, text, min, max);
	return value;
}

int vm_run(char **argv)
{
	g_autofree char *module_path = NULL;
	struct session_program program = { .argv = argv, .ledger = vm_ledger };

	if (accel_settings_get(&config.settings, sizeof(config.settings)))
		fail_usage("%s", accel_last_error());
	if (memory && accel_parse_size(memory, &config.memory_bytes))
		fail_usage("--vm-memory: %s", accel_last_error());
	if (memory && config.memory_bytes < MIN_MEMORY)
		fail_usage("--vm-memory: '%s' is too little to boot; give at least %lluM", memory,
			   MIN_MEMORY >> 20);
	if (cpus)
		config.cpus = parse_number("vm-cpus", cpus, 1, MAX_CPUS);
	if (user)
		program.user = parse_number("user", user, 0, G_MAXUINT32 - 1);
	config.platform_bus = bus && !strcmp(bus, "platform");
	if (bus && !config.platform_bus && strcmp(bus, "pci") != 0)
		fail_usage("--bus: '%s' is no bus; give pci or platform", bus);
	if (module) {
		module_path = realpath(module, NULL);
		if (!module_path)
			fail_usage("--module: cannot find '%s': %s", module, strerror(errno));
		program.module = module_path;
	}
	return session_run(&config, &program);
}
