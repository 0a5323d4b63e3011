// SPDX-License-Identifier: MIT
/*
 * ferry-harts runs on the host. The model starts it for each context, and it becomes the emulator
 * of a board that boots the firmware beside it.
 */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/un.h>
#include <unistd.h>

#include "ferry_cpus.h"
#include "ferry_harts.h"
#include "ferry_mailbox.h"

/*
 * A benchmark builds this program with other settings. Under gdb the harts share one thread, since
 * the stub loses a stop if two harts stop at once.
 */
#ifndef ACCELERATOR
#define ACCELERATOR \
	"-accel", text("tcg,thread=%s,tb-size=256", *debugger_socket ? "single" : "multi")
#endif

static struct ferry_mailbox mailbox;

/*
 * Where the emulator is to wait for gdb. It stays empty, so that there is no stub, unless the gdb
 * that traces this process fills it in at the function below (tools/debug/ferry_harts.py).
 */
char debugger_socket[sizeof(((struct sockaddr_un *)0)->sun_path)];

static __attribute__((noinline)) void debugger_emulator_starts(const char *firmware)
{
	__asm__ volatile("" : : "r"(firmware) : "memory");
}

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

static const char *emulated_cpu(const struct ferry_chip_info *chip)
{
	if (FERRY_HAS_HARTS32(chip))
		return "rv32,d=false";
	return strcmp(chip->cpu, FERRY_RV64GCV) ? "rv64" : "rv64,v=true,vext_spec=v1.0";
}

int main(int argc, char **argv)
{
	const struct ferry_chip_info *chip = &mailbox.chip;
	const char *emulator, *firmware;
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

	emulator = FERRY_HAS_HARTS32(chip) ? FERRY_HARTS32_EMULATOR : FERRY_HARTS_EMULATOR;
	firmware = text("%s%s.elf", argv[0], FERRY_HAS_HARTS32(chip) ? "32" : "");
	debugger_emulator_starts(firmware);
	mailbox.debugged = *debugger_socket != '\0';
	if (pwrite(FERRY_FD_MEMORY, &mailbox.debugged, sizeof(mailbox.debugged),
		   FERRY_HARTS_MAILBOX + offsetof(struct ferry_mailbox, debugged)) < 0)
		return EXIT_FAILURE;

	ram = FERRY_HARTS_RAM_BYTES_OF(chip);
	/* clang-format off */
	execl(emulator, emulator,
	      "-no-user-config", "-nodefaults", "-display", "none",
	      "-sandbox", "on,obsolete=deny,elevateprivileges=deny,spawn=deny,resourcecontrol=deny",
	      "-machine", "virt,memory-backend=ram",
	      ACCELERATOR,
	      "-cpu", emulated_cpu(chip),
	      "-smp", text("%u", chip->cores + 1),
	      "-m", text("%lluB", ram),
	      "-object", text("memory-backend-file,id=ram,mem-path=/proc/self/fd/%d,size=%llu,share=on,dump=off",
			      FERRY_FD_MEMORY, ram),
	      "-chardev", text("socket,id=doorbell,fd=%d", FERRY_FD_DOORBELL),
	      "-serial", "chardev:doorbell",
	      "-bios", firmware,
	      /* Without gdb, the arguments end here. */
	      *debugger_socket ? "-S" : NULL,
	      "-chardev", text("socket,id=gdb,path=%s,server=on,wait=off", debugger_socket),
	      "-gdb", "chardev:gdb",
	      NULL);
	/* clang-format on */
	return EXIT_FAILURE;
}
