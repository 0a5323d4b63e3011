// SPDX-License-Identifier: MIT
/* A queue's two rings. */
#include "embedded.h"

/* The chip is the process's own, so a high priority needs no privilege. */
static enum ferry_priority priority_of(const struct accel_queue *queue)
{
	if (queue->flags & ACCEL_QUEUE_LOW_PRIORITY)
		return FERRY_PRIORITY_LOW;
	return queue->flags & ACCEL_QUEUE_HIGH_PRIORITY ? FERRY_PRIORITY_HIGH :
							  FERRY_PRIORITY_NORMAL;
}

static int claim_number(struct chip *chip, struct embedded_queue *ring,
			enum ferry_priority priority)
{
	struct queue_slot *slot;
	int error;

	while (ring->number < chip->info.queues && chip->queues[ring->number].queue)
		ring->number++;
	if (ring->number == chip->info.queues)
		return fail(-ENOSPC, "all %u queues of the device are in use; release one",
			    chip->info.queues);

	slot = &chip->queues[ring->number];
	ring->point = slot->point;
	error = chip_command(chip, &(struct ferry_command){
					   .opcode = FERRY_ADMIN_CREATE_QUEUE,
					   .context = ring->context->number,
					   .queue = ring->number,
					   .priority = priority,
					   .address = (uintptr_t)ring->entries,
					   .completions = (uintptr_t)ring->completions,
					   .size = QUEUE_SLOTS,
					   .point = slot->point,
				   });
	if (!error)
		slot->queue = ring;
	return error;
}

int embedded_queue_create(struct accel_queue *queue)
{
	struct embedded_context *context = queue->context->priv;
	struct embedded_queue *ring = calloc(1, sizeof(*ring));
	int error;

	if (!ring)
		return fail_no_memory();
	ring->context = context;
	ring->long_running = is_long_running(queue);
	pthread_mutex_lock(&context->chip->lock);
	error = claim_number(context->chip, ring, priority_of(queue));
	pthread_mutex_unlock(&context->chip->lock);
	if (error) {
		free(ring);
		return error;
	}
	queue->priv = ring;
	queue->last_point = ring->point;
	return 0;
}

void embedded_queue_destroy(struct accel_queue *queue)
{
	struct embedded_queue *ring = queue->priv;
	struct chip *chip = ring->context->chip;

	pthread_mutex_lock(&chip->lock);
	chip_command(chip, &(struct ferry_command){ .opcode = FERRY_ADMIN_DESTROY_QUEUE,
						    .context = ring->context->number,
						    .queue = ring->number });
	chip->queues[ring->number] = (struct queue_slot){ .point = ring->point };
	pthread_mutex_unlock(&chip->lock);
	free(ring);
}

/* The ring's wait ignores failure, so it will do only where a fault is shared anyway. */
bool embedded_can_follow(struct accel_queue *queue, const struct fence *fence)
{
	return fence->queue && fence->queue->context == queue->context;
}

static struct ferry_entry *next_entry(struct embedded_queue *ring, uint64_t *point)
{
	struct ferry_entry *entry = &ring->entries[FERRY_SLOT(++*point, QUEUE_SLOTS)];

	*entry = (struct ferry_entry){ .flags = FERRY_ENTRY_LAZY };
	return entry;
}

/* An entry waits for one point, so further dependencies take empty entries before it. */
static struct ferry_entry *write_job(struct embedded_queue *ring, struct job *job, uint64_t *point)
{
	struct ferry_entry *entry = next_entry(ring, point);

	for (size_t i = 0; i < job->dependencies.count; i++) {
		struct fence *fence = job->dependencies.fences[i];

		if (!queue_enter(fence->queue))
			continue;
		if (entry->wait_point)
			entry = next_entry(ring, point);
		entry->wait_queue = ((struct embedded_queue *)fence->queue->priv)->number;
		entry->wait_point = fence->point;
		queue_leave(fence->queue);
	}
	entry->packets = job->packet_address;
	entry->packets_bytes = job->packet_bytes;
	job->fence->point = *point;
	return entry;
}

int embedded_submit(struct accel_queue *queue, struct job **jobs, unsigned int count)
{
	struct embedded_queue *ring = queue->priv;
	struct chip *chip = ring->context->chip;
	uint64_t point = ring->point;

	for (unsigned int i = 0; i + 1 < count; i++)
		write_job(ring, jobs[i], &point);
	write_job(ring, jobs[count - 1], &point)->flags = 0;

	ring->point = point;
	ferry_model_write(chip->model, FERRY_REG_QUEUE(ring->number) + FERRY_QUEUE_DOORBELL, point);
	watchdog_wake_from(chip, WATCHDOG_IDLE);
	return (int)count;
}

static void read_failure(struct embedded_queue *ring, const struct ferry_completion *completion,
			 struct outcome *outcome)
{
	struct embedded_context *context = ring->context;
	bool hung = context->hung == ring && context->hung_point == completion->point;
	/* As in the driver, a job that has been blamed is guilty even if it then ends by itself. */
	uint32_t cause = completion->cause ?: hung ? FERRY_CAUSE_KILLED : FERRY_CAUSE_NONE;

	if (!cause)
		return;
	if (cause == FERRY_CAUSE_KILLED) {
		outcome->guilty = hung;
		outcome->error = outcome->guilty ? -ETIMEDOUT : -ECANCELED;
	} else {
		outcome->guilty = completion->flags & FERRY_COMPLETION_GUILTY;
		outcome->error = outcome->guilty ? -EIO : -ECANCELED;
	}
	pthread_mutex_lock(&context->lock);
	context->cause = cause;
	context->address = completion->address;
	pthread_mutex_unlock(&context->lock);
}

bool embedded_ended(struct accel_queue *queue, uint64_t point, struct outcome *outcome)
{
	struct embedded_queue *ring = queue->priv;
	struct ferry_completion *completion = &ring->completions[FERRY_SLOT(point, QUEUE_SLOTS)];

	if (!completion_reached(completion, point))
		return false;
	if (outcome) {
		*outcome = (struct outcome){
			.start_ns = completion->start_ns,
			.end_ns = completion->end_ns,
			.engines = completion->engines,
		};
		read_failure(ring, completion, outcome);
		if (point == ring->point)
			watchdog_wake_from(ring->context->chip, WATCHDOG_BUSY);
	}
	return true;
}

int embedded_wait(struct accel_queue *queue, uint64_t point, uint64_t deadline)
{
	struct embedded_queue *ring = queue->priv;

	/* The model has stayed with the parent. */
	if (is_inherited(queue))
		return -ENODEV;
	if (chip_sleep(ring->context->chip, FERRY_VECTOR_COMPLETION,
		       &ring->completions[FERRY_SLOT(point, QUEUE_SLOTS)], point, deadline))
		return 0;
	return -ETIME;
}
