// SPDX-License-Identifier: MIT
/*
 * Sharing out a launch's groups in batches, and taking batches back when it yields.
 *
 * A group may wait for any lower group. So a core gives its batch back only while no core has a
 * higher one, or may be about to take one. Batches therefore come back highest first, and make a
 * stack whose top, the lowest, is the first to go out again.
 *
 * Every access to a mark, and to what must_yield() reads, is sequentially consistent: either a
 * core that claims sees the yield, or one that gives back sees that core's mark.
 */
#include "claim.h"

#include "core.h"

/* Batches shrink towards the end of a launch, so that the cores finish together. */
#define BATCHES_PER_CORE 8
#define MAX_BATCH_GROUPS 256

#define NO_BATCH 0
#define CLAIMING UINT64_MAX

#define load(field) __atomic_load_n(&(field), __ATOMIC_SEQ_CST)
#define store(field, value) __atomic_store_n(&(field), value, __ATOMIC_SEQ_CST)

static struct {
	_Alignas(FERRY_CACHE_LINE) __u64 next_group;
	/* The height of the stack in the mailbox. */
	__u32 given_back;
	/* A batch has gone out since the launch was posted. */
	bool begun;
} shared;

/* For each core: the end of its batch, NO_BATCH or CLAIMING. */
static struct {
	_Alignas(FERRY_CACHE_LINE) __u64 end;
} marks[FERRY_MAX_CORES];

void claim_begin(void)
{
	const struct ferry_rest *rest = &mailbox->rest;

	shared.next_group = rest->groups ? rest->next_group : 0;
	shared.given_back = rest->groups ? rest->batch_count : 0;
	shared.begun = false;
}

void claim_end(void)
{
	struct ferry_rest *rest = &mailbox->rest;

	rest->next_group = shared.next_group;
	rest->batch_count = shared.given_back;
	rest->groups = launch.groups - shared.next_group;
	for (__u32 i = 0; i < shared.given_back; i++)
		rest->groups += rest->batches[i].count;
}

bool claim_any_left(void)
{
	return load(shared.given_back) || load(shared.next_group) < launch.groups;
}

/* Each turn gets further, and the first groups, which may wait for each other, all start. */
static bool must_yield(void)
{
	return load(mailbox->yield) && load(shared.begun) &&
	       load(shared.next_group) >= launch.cores;
}

static struct range take_given_back(void)
{
	__u32 height = load(shared.given_back);

	do {
		if (!height)
			return (struct range){ 0 };
	} while (!__atomic_compare_exchange_n(&shared.given_back, &height, height - 1, true,
					      __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
	return (struct range){ mailbox->rest.batches[height - 1].first,
			       mailbox->rest.batches[height - 1].count };
}

static struct range take_new(void)
{
	__u64 first = load(shared.next_group);
	__u64 count;

	do {
		if (first == launch.groups)
			return (struct range){ 0 };
		count = (launch.groups - first) / launch.cores / BATCHES_PER_CORE;
		count = MIN(MAX(count, 1), MAX_BATCH_GROUPS);
	} while (!__atomic_compare_exchange_n(&shared.next_group, &first, first + count, true,
					      __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
	return (struct range){ first, count };
}

struct range claim_batch(unsigned int core)
{
	struct range batch = { 0 };

	store(marks[core].end, CLAIMING);
	if (!must_yield()) {
		batch = take_given_back();
		if (!batch.size)
			batch = take_new();
	}
	if (!load(shared.begun))
		store(shared.begun, true);
	store(marks[core].end, batch.size ? batch.start + batch.size : NO_BATCH);
	return batch;
}

bool claim_give_back(unsigned int core, struct range rest)
{
	__u32 height;

	if (!must_yield())
		return false;
	for (unsigned int i = 0; i < launch.cores; i++) {
		if (load(marks[i].end) > rest.start + rest.size)
			return false;
	}
	height = load(shared.given_back);
	mailbox->rest.batches[height].first = rest.start;
	mailbox->rest.batches[height].count = rest.size;
	store(shared.given_back, height + 1);
	store(marks[core].end, NO_BATCH);
	return true;
}
