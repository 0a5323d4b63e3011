/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_MOVER_H
#define FIRMWARE_MOVER_H

#include "wait.h"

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
 * struct mover - What makes copies beside one core, or beside several.
 * @offers: Counts the offers.
 * @tickets: Counts the slots of @ring that were taken.
 * @ring: The latest offers. A core makes those of its own that the mover misses.
 */
struct mover {
	struct ferry_signal offers;
	__u32 tickets;
	struct move *ring[MOVER_SLOTS];
};

/* The mover for a core, which starts if it is new; or NULL if the platform has none. */
struct mover *mover_get(unsigned int core);

void mover_offer(struct mover *mover, struct move *move);

/* See that the copy is made: by the caller, unless the mover has begun it. */
void mover_finish(struct move *move);

#endif /* FIRMWARE_MOVER_H */
