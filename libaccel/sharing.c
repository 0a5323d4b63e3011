// SPDX-License-Identifier: MIT
/*
 * Whether this process shares fences with the outside.
 *
 * The driver can hold a job back for another context's only through a sync_file, and that puts a
 * time limit on the other job. So libaccel keeps such a wait on the host, until the program
 * exports an event or uses a dma-buf: from then on its jobs must have their fences at once.
 */
#include "fence.h"

static atomic_bool sharing;

void sharing_begin(void)
{
	sharing = true;
}

bool sharing_has_begun(void)
{
	return sharing;
}
