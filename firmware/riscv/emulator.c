// SPDX-License-Identifier: MIT
/*
 * ferry-harts runs on the host. The model starts it for each context, and it becomes the emulator
 * of a board that boots the firmware beside it.
 */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "ferry_cpus.h"
#include "ferry_harts.h"
#include "ferry_mailbox.h"

/* A benchmark builds this program with other settings. */
#ifndef ACCELERATOR
#define ACCELERATOR "-accel", "tcg,thread=multi,tb-size=256"
#endif

static struct ferry_mailbox mailbox;

static __attribute__((format(printf, 1, 2))) char *text(const char *format, ...)
{
	va_list arguments;
	char *result;

	va_start(arguments, format);
	if (vasprintf(&result, format, arguments) < 0)
		err(EXIT_FAILURE, "cannot make the emulator's arguments");
	va_end(arguments);
	return result;
}

int main(int argc, char **argv)
{
	const struct ferry_chip_info *chip = &mailbox.chip;
	unsigned long long ram;

	if (pread(FERRY_FD_MEMORY, &mailbox, sizeof(mailbox), FERRY_HARTS_MAILBOX) !=
	    sizeof(mailbox))
		errx(EXIT_FAILURE, "no mailbox: only Ferry's model starts this program");
	/* The parent may have died before the request took hold. */
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != mailbox.parent)
		return EXIT_FAILURE;
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
	/* The standard descriptors are closed, and the emulator would write to what took their place. */
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		open("/dev/null", O_RDWR);

	ram = FERRY_HARTS_RAM_BYTES(chip->cores, chip->device_window_bytes);
	/* clang-format off */
	execl(FERRY_HARTS_EMULATOR, FERRY_HARTS_EMULATOR,
	      "-no-user-config", "-nodefaults", "-display", "none",
	      "-sandbox", "on,obsolete=deny,elevateprivileges=deny,spawn=deny,resourcecontrol=deny",
	      "-machine", "virt,memory-backend=ram",
	      ACCELERATOR,
	      "-cpu", strcmp(chip->cpu, FERRY_RV64GCV) ? "rv64" : "rv64,v=true,vext_spec=v1.0",
	      "-smp", text("%u", chip->cores + 1),
	      "-m", text("%lluB", ram),
	      "-object", text("memory-backend-file,id=ram,mem-path=/proc/self/fd/%d,size=%llu,share=on,dump=off",
			      FERRY_FD_MEMORY, ram),
	      "-chardev", text("socket,id=doorbell,fd=%d", FERRY_FD_DOORBELL),
	      "-serial", "chardev:doorbell",
	      "-bios", text("%s.elf", argv[0]),
	      NULL);
	/* clang-format on */
	return EXIT_FAILURE;
}
