/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_CHECK_HISTORY_H
#define FIRMWARE_CHECK_HISTORY_H

#include "checker.h"

struct history *history_create(void);
void history_begin_launch(struct history *history);
void history_barrier(struct history *history, __u32 flags);

/* Note a work-item's access to the scratchpad, and report its races with the others. */
void history_add_local(struct checker *checker, const struct access *access, __u64 address,
		       __u64 bytes);

/* Note one to device memory, where it can only race with a later copy. */
void history_add_global(struct history *history, const struct access *access, __u64 address,
			__u64 bytes);

/* Report a race between one line of a copy and an earlier access. Return whether there is one. */
bool history_check_copy(struct checker *checker, const struct access *side, __u64 address,
			__u64 bytes);

#endif /* FIRMWARE_CHECK_HISTORY_H */
