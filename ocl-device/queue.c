// SPDX-License-Identifier: MIT
/*
 * Placing commands on a context's queues.
 *
 * An OpenCL queue owns none of them. PoCL has already turned its order into dependencies,
 * so a command follows one that it depends on, and otherwise takes an idle queue. That
 * serves in-order and out-of-order queues alike, however many a program makes.
 */

#include "driver.h"

#include "utlist.h"

/* Launches run one at a time, so they must leave queues for transfers to overlap them. */
#define LAUNCH_QUEUES (FERRY_CONTEXT_QUEUES / 2)

static const struct ferry_cl_command *last_command(const struct ferry_queue *queue)
{
	return queue->commands ? queue->commands->prev : NULL;
}

/* Find a queue that ends in one of the command's dependencies, at best its predecessor. */
static struct ferry_queue *find_chain(const struct ferry_cl_command *command)
{
	struct ferry_queue *found = NULL;
	const event_node *node;

	LL_FOREACH(command->event->wait_list, node) {
		const struct ferry_cl_command *before = ferry_command_of(node->event);

		if (before->context != command->context || before->state != FERRY_COMMAND_STARTED ||
		    before != last_command(before->queue))
			continue;
		found = before->queue;
		if (node->event->queue == command->event->queue)
			break;
	}
	return found;
}

/**
 * ferry_queue_choose() - Choose the queue on which a command waits least for others.
 * @command: A command whose dependencies all have fences.
 *
 * The caller holds the event's lock, the context's start lock and the scheduler's lock.
 *
 * Return: The queue.
 */
struct ferry_queue *ferry_queue_choose(const struct ferry_cl_command *command)
{
	struct ferry_context *context = command->context;
	struct ferry_queue *alike[FERRY_CONTEXT_QUEUES];
	struct ferry_queue *idle = NULL;
	unsigned int alike_count = 0;
	struct ferry_queue *queue;

	queue = find_chain(command);
	if (queue)
		return queue;

	for (queue = context->queues; queue < context->queues + FERRY_CONTEXT_QUEUES; queue++) {
		const struct ferry_cl_command *last = last_command(queue);

		if (!last || accel_event_status(last->fence) != ACCEL_PENDING)
			idle = idle ?: queue;
		else if (!last->launch == !command->launch)
			alike[alike_count++] = queue;
	}
	if (idle && (!command->launch || alike_count < LAUNCH_QUEUES))
		return idle;

	context->turn++;
	if (alike_count)
		return alike[context->turn % alike_count];
	return &context->queues[context->turn % FERRY_CONTEXT_QUEUES];
}

/**
 * ferry_queue_start() - Hand a command to the device.
 * @queue: Where it goes. The caller holds the context's start lock.
 * @command: The command, which gets its fence.
 * @count: The length of @fences.
 * @fences: What it must wait for, beyond the queue's earlier jobs.
 *
 * Return: 0, or libaccel's error.
 */
int ferry_queue_start(struct ferry_queue *queue, struct ferry_cl_command *command, size_t count,
		      const accel_event *fences)
{
	int err = 0;

	if (!queue->accel)
		err = accel_queue_create(command->context->accel, &queue->accel);
	if (!err && count)
		err = accel_queue_depend(queue->accel, count, fences);
	if (err)
		return err;

	if (command->launch)
		return ferry_launch_start(command, queue->accel);
	return ferry_transfer_start(command->event->command, queue->accel, &command->fence);
}
