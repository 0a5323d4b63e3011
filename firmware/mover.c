// SPDX-License-Identifier: MIT
#include "mover.h"

#include "descriptor.h"
#include "sandbox.h"

static bool claim(struct move *move, enum move_state state)
{
	unsigned int offered = MOVE_OFFERED;

	return __atomic_compare_exchange_n(&move->state, &offered, state, false, __ATOMIC_ACQUIRE,
					   __ATOMIC_RELAXED);
}

static void mover_main(void *data)
{
	struct mover *mover = data;

	for (__u32 seen = 0;; seen++) {
		struct move *move;

		while (!ferry_signal_wait(&mover->offers, seen, NULL))
			;
		/* A stale slot does no harm: only a move on offer can be claimed. */
		move = __atomic_load_n(&mover->ring[seen % MOVER_SLOTS], __ATOMIC_RELAXED);
		if (!claim(move, MOVE_TAKEN))
			continue;
		descriptor_move(&move->descriptor);
		move->end_ns = ferry_time_ns();
		__atomic_store_n(&move->state, MOVE_DONE, __ATOMIC_RELEASE);
	}
}

void mover_init(struct mover *mover)
{
	sandbox_add_thread(mover_main, mover);
}

void mover_offer(struct mover *mover, struct move *move)
{
	__atomic_store_n(&move->state, MOVE_OFFERED, __ATOMIC_RELEASE);
	__atomic_store_n(&mover->ring[mover->offers.count % MOVER_SLOTS], move, __ATOMIC_RELAXED);
	ferry_signal_post(&mover->offers);
}

void mover_finish(struct move *move)
{
	if (__atomic_load_n(&move->state, __ATOMIC_RELAXED) == MOVE_KEPT ||
	    claim(move, MOVE_KEPT)) {
		descriptor_move(&move->descriptor);
		return;
	}
	while (__atomic_load_n(&move->state, __ATOMIC_ACQUIRE) != MOVE_DONE)
		sched_yield();
}
