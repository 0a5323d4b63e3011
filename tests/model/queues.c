// SPDX-License-Identifier: MIT
/* Waits, kills, interrupts, and cores that misbehave. */
#include "rig.h"
#include "tap.h"

#define STATE(queue) (FERRY_REG_QUEUE(queue) + FERRY_QUEUE_STATE)
#define PROGRESS(queue) (FERRY_REG_QUEUE(queue) + FERRY_QUEUE_PROGRESS)
#define COMPLETION_IRQS rig.interrupts[FERRY_VECTOR_COMPLETION]

static struct ferry_mailbox *_Atomic held;
static atomic_uint launches;

static enum ferry_cause hold(struct ferry_mailbox *mailbox)
{
	held = mailbox;
	launches++;
	return FERRY_CAUSE_NONE;
}

static enum ferry_cause die(struct ferry_mailbox *mailbox)
{
	return FERRY_CAUSE_SYSTEM_CALL;
}

/* Queues 0 and 2 are in context 0, and queue 1 is in context 1. */
static void start(void)
{
	rig_start();
	rig_add_context(0, FERRY_PAGE_SIZE);
	rig_add_context(1, FERRY_PAGE_SIZE);
	rig_add_queue(0, 2);
	rig.cores = hold;
	launches = 0;
}

static uint64_t hold_queue(uint32_t queue, uint64_t groups)
{
	struct ferry_launch launch = rig_launch(groups);
	uint64_t point = rig_submit_packets(queue, &launch, sizeof(launch));

	rig_await_count(&launches, 1);
	return point;
}

static void test_waits(void)
{
	struct ferry_completion first, second;
	struct ferry_copy copy;

	start();
	copy = rig_copy(rig.info.device_window, RIG_DATA, 1);
	rig_submit(1, (struct ferry_entry){ .wait_queue = 0, .wait_point = hold_queue(0, 1) });
	rig_await(STATE(1), FERRY_QUEUE_WAITING);
	tap_ok(rig_run(2, &copy, sizeof(copy)).engines, "a copy runs beside its context's launch");
	tap_eq(RIG_COMMAND(DESTROY_QUEUE), FERRY_CAUSE_BUSY, "a busy queue is not destroyed");

	ferry_signal_post(&held->done);
	second = rig_finish(1);
	first = rig_finish(0);
	tap_ok(!first.cause && !second.cause && second.start_ns >= first.end_ns,
	       "an entry starts after the point that it waits for");

	tap_require(!RIG_COMMAND(DESTROY_QUEUE));
	rig_submit(1, (struct ferry_entry){ .wait_queue = 0, .wait_point = 1 });
	tap_eq(rig_finish(1).cause, FERRY_CAUSE_NONE, "a wait for an absent queue is met");
	rig.points[0] = UINT32_MAX;
	rig_add_queue(0, 0);
	tap_eq(rig_run(0, "", 0).point, UINT32_MAX + 1ULL, "points go on past 32 bits");

	rig_submit(1, (struct ferry_entry){ .wait_queue = 2, .wait_point = 9 });
	tap_eq(rig_finish(1).cause, FERRY_CAUSE_BAD_ENTRY, "a wait for an unrung point fails");
}

static void test_kill(void)
{
	struct ferry_launch launch;

	start();
	launch = rig_launch(1);
	hold_queue(0, 1);
	rig_submit_packets(2, &launch, sizeof(launch));
	rig_await(STATE(2), FERRY_QUEUE_WAITING);
	tap_eq(rig_read(STATE(0)), FERRY_QUEUE_RUNNING, "of two launches, one has the cores");

	tap_require(!RIG_COMMAND(KILL_CONTEXT));
	tap_ok(rig.bus.completions[0][0].cause == FERRY_CAUSE_KILLED &&
		       rig.bus.completions[2][0].cause == FERRY_CAUSE_KILLED && !rig.live_cores,
	       "both have ended when a kill has");
	tap_eq(rig_run(0, "", 0).cause, FERRY_CAUSE_KILLED, "later entries fail too");
	tap_eq(rig_run(1, "", 0).cause, FERRY_CAUSE_NONE, "another context goes on");

	rig_write(FERRY_REG_QUEUE(1) + FERRY_QUEUE_DOORBELL, 0);
	tap_eq(rig_run(1, "", 0).cause, FERRY_CAUSE_BAD_ENTRY, "a doorbell cannot go back");
}

static void test_lying_cores(void)
{
	struct ferry_completion guilty, innocent;
	struct ferry_launch launch;

	start();
	rig_submit(2, (struct ferry_entry){ .wait_queue = 0, .wait_point = hold_queue(0, 2) });
	for (uint32_t i = 1; i <= 2; i++) {
		__atomic_store_n(&held->progress[1].groups, i, __ATOMIC_RELAXED);
		rig_await(PROGRESS(0), i);
	}
	__atomic_store_n(&held->progress[1].groups, 3, __ATOMIC_RELAXED);
	usleep(50000);
	tap_eq(rig_read(PROGRESS(0)), 2, "cores show no more progress than they have groups");

	held->cause = FERRY_CAUSE_KILLED;
	ferry_signal_post(&held->done);
	guilty = rig_finish(0);
	innocent = rig_finish(2);
	tap_eq(guilty.cause, FERRY_CAUSE_CORE_LOST, "cores cannot pose as the driver");
	tap_ok((guilty.flags & FERRY_COMPLETION_GUILTY) && innocent.cause == guilty.cause &&
		       !(innocent.flags & FERRY_COMPLETION_GUILTY),
	       "a context's entries share the cause, and one is guilty");

	rig.cores = die;
	launch = rig_launch(1);
	tap_eq(rig_run(1, &launch, sizeof(launch)).cause, FERRY_CAUSE_SYSTEM_CALL,
	       "the death of the cores is noticed");
}

/* End the launch that the cores hold, as if so many groups were @left. */
static void end_turn(uint64_t left)
{
	held->rest.groups = left;
	ferry_signal_post(&held->done);
}

/* Have a launch of high priority on queue 3 make the one that runs yield, and let it end. */
static void interrupt_turn(uint64_t left)
{
	struct ferry_launch urgent = rig_launch(1);
	unsigned int before = launches;

	rig_submit_packets(3, &urgent, sizeof(urgent));
	while (!__atomic_load_n(&held->yield, __ATOMIC_RELAXED))
		usleep(1000);
	end_turn(left);
	rig_await_count(&launches, before + 1);
	end_turn(0);
	rig_finish(3);
}

static void test_yielding_cores(void)
{
	start();
	tap_require(!RIG_COMMAND(CREATE_QUEUE, .queue = 3, .address = RIG_ADDRESS(entries[3]),
				 .size = RIG_SLOTS, .completions = RIG_ADDRESS(completions[3]),
				 .point = rig.points[3], .priority = FERRY_PRIORITY_HIGH));
	hold_queue(0, 10);
	end_turn(4);
	tap_eq(rig_finish(0).cause, FERRY_CAUSE_NONE, "cores cannot yield unless they are told to");

	launches = 0;
	hold_queue(0, 10);
	interrupt_turn(4);
	rig_await_count(&launches, 3);
	tap_ok(held->rest.groups == 4 && held->launch.groups[0] == 10 && !held->yield,
	       "a launch that has yielded goes on with what was left");
	tap_eq(rig_read(PROGRESS(0)), 2, "and each turn is progress, as was the launch before");
	interrupt_turn(4);
	tap_eq(rig_finish(0).cause, FERRY_CAUSE_NONE, "but not if it has got no further");
}

/* Run an armed entry, and count the interrupts once @expected of them have come. */
static unsigned int interrupts_for_entry(uint32_t flags, unsigned int expected)
{
	COMPLETION_IRQS = 0;
	rig_write(FERRY_REG_IRQ_ARM, 1);
	rig_submit(0, (struct ferry_entry){ .flags = flags });
	rig_await(FERRY_REG_IRQ_ARM, 0);
	rig_await_count(&COMPLETION_IRQS, expected);
	rig_run(0, "", 0);
	return COMPLETION_IRQS;
}

static void test_interrupts(void)
{
	uint64_t before;

	start();
	tap_eq(interrupts_for_entry(0, 1), 1, "one arming gives one interrupt");

	rig_write(FERRY_REG_IRQ_DELAY, 20000);
	before = ferry_time_ns();
	tap_ok(interrupts_for_entry(FERRY_ENTRY_LAZY, 1) == 1 &&
		       ferry_time_ns() - before >= 20000000,
	       "a lazy entry's comes after the delay");

	ferry_model_inject(rig.model, FERRY_INJECT_DROP_IRQ, 1);
	tap_eq(interrupts_for_entry(0, 0), 0, "a dropped interrupt");
	ferry_model_inject(rig.model, FERRY_INJECT_DOUBLE_IRQ, 1);
	tap_eq(interrupts_for_entry(0, 2), 2, "a doubled interrupt");
	ferry_model_inject(rig.model, FERRY_INJECT_SPURIOUS_IRQ, 3);
	rig_await_count(&COMPLETION_IRQS, 5);
	tap_eq(ferry_model_injections_left(rig.model, FERRY_INJECT_SPURIOUS_IRQ), 0,
	       "spurious interrupts");

	ferry_model_inject(rig.model, FERRY_INJECT_CORRUPT_COMPLETION, 1);
	tap_ok(rig_run(0, "", 0).cause >= FERRY_CAUSE_COUNT && !rig_run(0, "", 0).cause,
	       "one corrupt completion");
}

int main(void)
{
	test_waits();
	test_kill();
	test_lying_cores();
	test_yielding_cores();
	test_interrupts();
	rig_stop();
	return tap_done();
}
