/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_DEBUGGER_H
#define FIRMWARE_DEBUGGER_H

#include "util.h"

/* These do nothing. tools/debug/ferry_images.py has breakpoints on them, and reads their arguments. */
void debugger_image_loaded(__u64 file, __u64 file_bytes, __u64 base, __u64 bytes);
void debugger_images_dropped(void);
void debugger_fault(const char *cause);
void debugger_group_begins(void);
void debugger_group_ends(void);

/*
 * gdb runs emulated cores and the host's program by turns. This ends the cores' turn. The host's
 * cores must not call it: the program may kill them while gdb is at its breakpoint, and gdb fails.
 */
void debugger_needs_host(void);

/**
 * struct debugger_choice - The only work-item in which gdb is to stop. gdb writes this.
 * @made: Whether there is one.
 * @global_id: Its id.
 *
 * Passing a breakpoint takes gdb a millisecond, so it has them in place only for this one's group.
 */
struct debugger_choice {
	bool made;
	__u64 global_id[3];
};

extern volatile struct debugger_choice debugger_choice;

static inline bool debugger_wants(const struct ferry_item *group)
{
	if (!unlikely(debugger_choice.made))
		return false;
	for (int d = 0; d < 3; d++)
		if ((debugger_choice.global_id[d] - group->global_offset[d]) /
			    group->enqueued_size[d] !=
		    group->group_id[d])
			return false;
	return true;
}

#endif /* FIRMWARE_DEBUGGER_H */
