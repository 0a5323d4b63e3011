// SPDX-License-Identifier: MIT
/*
 * The process that stands for one context's cores. ferry_mailbox.h says how the
 * model starts it and talks to it.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "core.h"
#include "dispatch.h"
#include "fault.h"
#include "perf_map.h"
#include "sandbox.h"
#include "signals.h"

static void map_device_window(void)
{
	void *window = to_pointer(chip.device_window);

	if (mmap(window, chip.device_window_bytes, PROT_READ | PROT_WRITE,
		 MAP_SHARED | MAP_FIXED_NOREPLACE | MAP_NORESERVE, FERRY_FD_MEMORY, 0) != window)
		fault_raise(FERRY_CAUSE_NO_MEMORY, chip.device_window);

	/* Only advice: the host may have no huge pages for shared memory. */
	madvise(window, chip.device_window_bytes, MADV_HUGEPAGE);
	madvise(window, chip.device_window_bytes, MADV_DONTDUMP);
}

int main(void)
{
	mailbox = mmap(NULL, sizeof(*mailbox), PROT_READ | PROT_WRITE, MAP_SHARED, FERRY_FD_MAILBOX,
		       0);
	if (mailbox == MAP_FAILED) {
		fputs("ferry-firmware: no mailbox: only Ferry's model starts this program\n",
		      stderr);
		return EXIT_FAILURE;
	}

	/* The parent may have died before the request took hold. */
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != mailbox->parent)
		fault_raise(FERRY_CAUSE_CORE_LOST, 0);

	signals_init();
	signals_init_thread(true);
	dispatch_init(mailbox);
	map_device_window();
	sandbox_enter(mailbox->perf_map ? perf_map_open() : -1);
	dispatch_serve();
}
