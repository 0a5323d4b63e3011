/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_MOVER_H
#define FIRMWARE_MOVER_H

#include "ferry_mailbox.h"
#include "util.h"

#define MOVER_SLOTS 64

enum move_state {
	MOVE_KEPT,
	MOVE_OFFERED,
	MOVE_TAKEN,
	MOVE_DONE,
};

/**
 * struct move - A copy that either a core or its mover makes.
 * @descriptor: The copy.
 * @state: An &enum move_state.
 * @end_ns: When the mover finished it.
 */
struct move {
	struct ferry_descriptor descriptor;
	unsigned int state;
	__u64 end_ns;
};

/**
 * struct mover - A host thread that makes copies beside one core.
 * @offers: Counts the offers.
 * @ring: The latest ones. The core makes any that were overwritten.
 */
struct mover {
	struct ferry_signal offers;
	struct move *ring[MOVER_SLOTS];
};

void mover_init(struct mover *mover);
void mover_offer(struct mover *mover, struct move *move);

/* See that the copy is made: by the caller, unless the mover has begun it. */
void mover_finish(struct move *move);

#endif /* FIRMWARE_MOVER_H */
