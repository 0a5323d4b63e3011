/* SPDX-License-Identifier: MIT */
#ifndef KSELFTEST_MACHINE_H
#define KSELFTEST_MACHINE_H

/* The guest around the driver: its devices, its kernel's files and log, and QEMU's monitor. */

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <syslog.h>
#include <unistd.h>

#include "client.h"

#define POLL_US 5000

/* Whether the condition comes true in time. */
#define eventually(condition)                                                \
	({                                                                   \
		int64_t deadline_ = now_ns() + PATIENCE_MS * MS;             \
		bool met_;                                                   \
		do {                                                         \
			met_ = (condition);                                  \
		} while (!met_ && now_ns() < deadline_ && !usleep(POLL_US)); \
		met_;                                                        \
	})

int64_t now_ns(void);
int exit_status(pid_t child);
int run_modprobe(const char *option, const char *module);

/* The result lasts until the next call. It is NULL if the file cannot be read. */
__attribute__((format(printf, 1, 2))) const char *read_text(const char *path_format, ...);
int try_write_text(const char *path, const char *text);
void write_number(const char *path, long number);
/* The number that follows the first occurrence of the label. */
long number_after(const char *text, const char *label);
/* The first path that matches, which lasts until the next call, or NULL. */
__attribute__((format(printf, 1, 2))) const char *find_path(const char *pattern_format, ...);
/* Set a parameter of the module, and return its old value. */
long set_parameter(const char *name, long value);

/* The name on its bus that ferryN had when this process first asked. */
const char *device_address(unsigned int device);
bool is_on_pci(void);
/* Whether the kernel was told to use bounce buffers for all DMA. */
bool bus_bounces(void);
/* The path of one of the device's files in sysfs, which lasts until the next call. */
const char *device_path(unsigned int device, const char *file);
/* Whether the device's node in the device tree has this property. */
bool has_property(unsigned int device, const char *name);
bool is_suspended(unsigned int device);
int try_open_device(unsigned int device);
int try_write_device(unsigned int device, const char *file, const char *text);
/* The order is "bind" or "unbind". */
int try_tell_driver(unsigned int device, const char *order);
long completion_interrupts(void);

int kernel_log_open(void);
/* Print and count the new reports of checkers, and messages at least as grave as the priority. */
int kernel_log_faults(int log, int priority);

/* Run a command, whose arguments are a JSON object. Return its result's number, or 0; or -1. */
long try_qmp(const char *command, const char *arguments);
long qmp(const char *command, const char *arguments);
void inject(const char *fault, unsigned int count);
long injections_left(const char *fault);
/* How often the first device has been reset from outside. */
long bus_resets(void);
/* One of its regions, by its BAR or by its name in the device tree. */
uint32_t *map_registers(int bar, const char *name);
/* The register of the board whose lowest bit is its reset line. */
uint32_t *map_reset_line(void);

#endif /* KSELFTEST_MACHINE_H */
