// SPDX-License-Identifier: MIT
/*
 * Whose launch has the cores, by the rules under "Priorities" in ferry_hw.h. A queue claims the
 * cores while it has a launch to run. Each launch in a mailbox is then told to run, to be held or
 * to yield. A kernel can ignore that, which costs others speed and nothing else.
 */
#include "chip.h"
#include "cores.h"

static unsigned int highest_claim(const struct ferry_model *model)
{
	unsigned int rank = CHIP_PRIORITIES - 1;

	while (rank && !model->claims[rank])
		rank--;
	return rank;
}

/* The time for which the context's launches have run and were not held, until @now. */
uint64_t priority_cores_ns_locked(const struct context *context, uint64_t now)
{
	const struct turn *turn = &context->turn;

	return context->cores_ns + (turn->queue && !turn->held ? now - turn->since_ns : 0);
}

static void set_held(struct context *context, bool held)
{
	struct turn *turn = &context->turn;
	uint64_t now;

	if (held == turn->held)
		return;
	now = ferry_time_ns();
	context->cores_ns = priority_cores_ns_locked(context, now);
	turn->since_ns = now;
	turn->held = held;
	__atomic_store_n(&turn->mailbox->held, held, __ATOMIC_SEQ_CST);
	if (!held)
		cores_post(context->cores, &turn->mailbox->released);
}

/* Whether an outranked context has been held for so long that it may run for a while. */
static bool is_spared(struct turn *turn)
{
	uint64_t now = ferry_time_ns();

	if (turn->held && now - turn->since_ns >= FERRY_HOLD_MS * NS_PER_MS)
		turn->spared_until_ns = now + FERRY_SPARE_MS * NS_PER_MS;
	return now < turn->spared_until_ns;
}

/* Decide again for the context's launch, if it has one. Its launcher calls this as time passes. */
void priority_review_locked(struct context *context)
{
	const struct queue *next = TAILQ_FIRST(&context->launches.ready);
	struct turn *turn = &context->turn;
	struct ferry_completion *completion;
	unsigned int rank;

	if (!turn->queue)
		return;
	rank = turn->queue->rank;
	if (next && next->rank > rank) {
		/* It has to run to get out of the way, so it borrows the other's rank. */
		rank = next->rank;
		turn->yielding = true;
		__atomic_store_n(&turn->mailbox->yield, true, __ATOMIC_RELAXED);
	}
	set_held(context, rank < highest_claim(context->model) && !is_spared(turn));

	completion = &turn->queue->job.completion;
	if (!turn->held && !completion->start_ns)
		completion->start_ns = turn->since_ns;
}

void priority_claim_locked(struct queue *queue, bool claims)
{
	struct ferry_model *model = queue->context->model;
	unsigned int highest = highest_claim(model);
	struct context *context;

	model->claims[queue->rank] += claims - queue->claims_cores;
	queue->claims_cores = claims;
	if (highest == highest_claim(model)) {
		priority_review_locked(queue->context);
		return;
	}
	LIST_FOREACH(context, &model->launching, turn.link)
	priority_review_locked(context);
}

/* The queue's launch is about to be posted in @mailbox. */
void priority_enter_locked(struct queue *queue, struct ferry_mailbox *mailbox)
{
	struct context *context = queue->context;
	struct turn *turn = &context->turn;

	turn->queue = queue;
	turn->mailbox = mailbox;
	turn->held = false;
	turn->yielding = false;
	turn->since_ns = ferry_time_ns();
	mailbox->held = false;
	mailbox->yield = false;
	LIST_INSERT_HEAD(&context->model->launching, context, turn.link);
	priority_review_locked(context);
}

/* The launch has left the cores. Returns whether it was told to yield. */
bool priority_leave_locked(struct context *context)
{
	uint64_t now = ferry_time_ns();

	context->cores_ns = priority_cores_ns_locked(context, now);
	context->turn.queue->job.completion.end_ns = now;
	context->turn.queue = NULL;
	LIST_REMOVE(context, turn.link);
	return context->turn.yielding;
}
