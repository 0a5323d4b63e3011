// SPDX-License-Identifier: MIT
#include "mover.h"

#include "arena.h"
#include "descriptor.h"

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

		while (!signal_wait(&mover->offers, seen, PLATFORM_FOR_EVER))
			;
		/* A stale slot does no harm: only a move on offer can be claimed. */
		move = __atomic_load_n(&mover->ring[seen % MOVER_SLOTS], __ATOMIC_RELAXED);
		if (!move || !claim(move, MOVE_TAKEN))
			continue;
		descriptor_move(&move->descriptor);
		move->end_ns = platform_time_ns();
		__atomic_store_n(&move->state, MOVE_DONE, __ATOMIC_RELEASE);
	}
}

struct mover *mover_get(unsigned int core)
{
	static struct mover *movers[FERRY_MAX_CORES];
	unsigned int count = platform_movers();
	struct mover **mover;

	if (!count)
		return NULL;
	mover = &movers[core % count];
	if (!*mover) {
		*mover = arena_alloc(sizeof(**mover));
		platform_start_mover(mover_main, *mover);
	}
	return *mover;
}

void mover_offer(struct mover *mover, struct move *move)
{
	__u32 ticket = __atomic_fetch_add(&mover->tickets, 1, __ATOMIC_RELAXED);

	__atomic_store_n(&move->state, MOVE_OFFERED, __ATOMIC_RELEASE);
	__atomic_store_n(&mover->ring[ticket % MOVER_SLOTS], move, __ATOMIC_RELAXED);
	signal_post(&mover->offers);
}

void mover_finish(struct move *move)
{
	if (__atomic_load_n(&move->state, __ATOMIC_RELAXED) == MOVE_KEPT ||
	    claim(move, MOVE_KEPT)) {
		descriptor_move(&move->descriptor);
		return;
	}
	while (__atomic_load_n(&move->state, __ATOMIC_ACQUIRE) != MOVE_DONE)
		platform_yield();
}
