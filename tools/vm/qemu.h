/* SPDX-License-Identifier: MIT */
#ifndef FERRY_QEMU_H
#define FERRY_QEMU_H

#include <signal.h>

#include <accel.h>

#include "../ferry.h"

/* The machine to make. A field that is zero takes its default. */
struct qemu_config {
	struct accel_settings settings;
	const char *guest;
	const char *console;
	GPtrArray *qemu_args;
	GPtrArray *kernel_args;
	uint64_t memory_bytes;
	unsigned int cpus;
	bool platform_bus;
	bool iommu;
	bool qmp;
	bool reboot;
	bool suspend;
};

/**
 * struct qemu - A running QEMU.
 * @pid: Its process.
 * @channel: The socket that leads to the guest's init.
 * @console: The file that takes the guest kernel's messages.
 * @monitor: An O_PATH descriptor of its QMP socket, or -1.
 */
struct qemu {
	pid_t pid;
	int channel;
	int console;
	int monitor;
};

void qemu_start(struct qemu *qemu, const struct qemu_config *config, const sigset_t *mask);

/* End QEMU if it still runs, and return its wait status. */
int qemu_stop(struct qemu *qemu);

/* The JSON that makes a device, for -device and for QMP's device_add. */
char *qemu_device_json(const struct qemu_config *config, unsigned int index);

/* A new connection to the monitor, or -1. */
int qemu_connect_monitor(const struct qemu *qemu);

/* The end of what the guest's kernel has printed. */
char *qemu_console_tail(const struct qemu *qemu);

#endif /* FERRY_QEMU_H */
