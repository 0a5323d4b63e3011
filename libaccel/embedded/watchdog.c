// SPDX-License-Identifier: MIT
/* Kills the context of a job that runs with no progress. It sleeps while the chip is idle. */
#include "embedded.h"

/* A hang is seen at most two looks late. */
#define LOOKS_PER_TIMEOUT 8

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

/* Return whether the queue has work. */
static bool look_at(struct chip *chip, struct embedded_queue *queue)
{
	uint32_t state = read_queue(chip, queue, FERRY_QUEUE_STATE);
	uint32_t done = read_queue(chip, queue, FERRY_QUEUE_DONE);
	uint32_t progress = read_queue(chip, queue, FERRY_QUEUE_PROGRESS);

	/* Counting looks, and not time, spares a job whose whole process was stopped. */
	if (state != FERRY_QUEUE_RUNNING || done != queue->done || progress != queue->progress)
		queue->still_looks = 0;
	else if (++queue->still_looks > LOOKS_PER_TIMEOUT)
		blame(chip, queue);
	queue->done = done;
	queue->progress = progress;
	return done != (uint32_t)queue->point;
}

void *watchdog_run(void *data)
{
	struct chip *chip = data;
	uint64_t period = chip->timeout_ms * NS_PER_MS / LOOKS_PER_TIMEOUT;

	pthread_mutex_lock(&chip->lock);
	while (period && !chip->closing) {
		bool busy = false;
		uint64_t next;

		/* Before looking, so that a job which the look misses wakes the thread. */
		chip->watchdog_parked = true;
		for (uint32_t i = 0; i < chip->info.queues; i++)
			busy |= chip->queues[i].queue && look_at(chip, chip->queues[i].queue);
		if (busy)
			chip->watchdog_parked = false;
		while (chip->watchdog_parked && !chip->closing)
			pthread_cond_wait(&chip->watchdog_wake, &chip->lock);

		next = now_ns() + period;
		while (!chip->closing && cond_wait_until(&chip->watchdog_wake, &chip->lock, next))
			;
	}
	pthread_mutex_unlock(&chip->lock);
	return NULL;
}

void watchdog_arm(struct chip *chip)
{
	if (!chip->watchdog_parked)
		return;
	pthread_mutex_lock(&chip->lock);
	chip->watchdog_parked = false;
	pthread_cond_signal(&chip->watchdog_wake);
	pthread_mutex_unlock(&chip->lock);
}
