// SPDX-License-Identifier: MIT
/* Kills the context of a job that runs with no progress. It never wakes on an idle chip. */
#include "embedded.h"

/* A hang is seen at most two ticks late. */
#define TICKS_PER_TIMEOUT 8
/* It lets this long pass before it looks, so a stream of short jobs seldom has to wake it. */
#define GRACE_NS (3 * NS_PER_MS)

static uint32_t read_queue(struct chip *chip, struct embedded_queue *queue, uint32_t offset)
{
	return ferry_model_read(chip->model, FERRY_REG_QUEUE(queue->number) + offset);
}

static void blame(struct chip *chip, struct embedded_queue *queue)
{
	struct embedded_context *context = queue->context;
	uint64_t rung = queue->point;

	if (context->hung)
		return;
	context->hung_point = rung - (uint32_t)(rung - queue->done) + 1;
	context->hung = queue;
	chip_command(chip, &(struct ferry_command){ .opcode = FERRY_ADMIN_KILL_CONTEXT,
						    .context = context->number });
}

/* Return whether the queue has work that must be watched. */
static bool look_at(struct chip *chip, struct embedded_queue *queue, bool tick)
{
	uint32_t state = read_queue(chip, queue, FERRY_QUEUE_STATE);
	uint32_t done = read_queue(chip, queue, FERRY_QUEUE_DONE);
	uint32_t progress = read_queue(chip, queue, FERRY_QUEUE_PROGRESS);

	if (queue->long_running)
		return false;
	/* Counting ticks, and not time, spares a job whose whole process was stopped. */
	if (state != FERRY_QUEUE_RUNNING || done != queue->done || progress != queue->progress)
		queue->still_ticks = 0;
	else if (tick && ++queue->still_ticks > TICKS_PER_TIMEOUT)
		blame(chip, queue);
	queue->done = done;
	queue->progress = progress;
	return done != (uint32_t)queue->point;
}

/* Return early if the chip closes, or if the state is no longer @state. */
static void rest(struct chip *chip, enum watchdog_state state, uint64_t deadline)
{
	while (!chip->closing && chip->watchdog_state == state &&
	       cond_wait_until(&chip->watchdog_wake, &chip->lock, deadline))
		;
}

void *watchdog_run(void *data)
{
	struct chip *chip = data;
	uint64_t period = chip->timeout_ms * NS_PER_MS / TICKS_PER_TIMEOUT, next_tick = 0;

	pthread_mutex_lock(&chip->lock);
	while (period && !chip->closing) {
		bool tick = now_ns() >= next_tick, busy = false;

		if (tick)
			next_tick = now_ns() + period;
		/* Before looking, so that a job which the look misses wakes the thread. */
		chip->watchdog_state = WATCHDOG_IDLE;
		for (uint32_t i = 0; i < chip->info.queues; i++)
			busy |= chip->queues[i].queue && look_at(chip, chip->queues[i].queue, tick);
		if (busy)
			chip->watchdog_state = WATCHDOG_BUSY;
		rest(chip, chip->watchdog_state, busy ? next_tick : ACCEL_FOREVER);
		rest(chip, WATCHDOG_DUE, now_ns() + GRACE_NS);
	}
	pthread_mutex_unlock(&chip->lock);
	return NULL;
}

void watchdog_wake_from(struct chip *chip, enum watchdog_state state)
{
	if (chip->watchdog_state != state)
		return;
	pthread_mutex_lock(&chip->lock);
	chip->watchdog_state = WATCHDOG_DUE;
	pthread_mutex_unlock(&chip->lock);
	pthread_cond_signal(&chip->watchdog_wake);
}
