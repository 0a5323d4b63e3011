// SPDX-License-Identifier: MIT
/*
 * Placing commands on a context's queues.
 *
 * An OpenCL queue owns none of them. PoCL has already turned its order into dependencies,
 * so a command follows one that it depends on, and otherwise takes an idle queue. That
 * serves in-order and out-of-order queues alike, however many a program makes. Each of the
 * priorities of cl_khr_priority_hints has its own group of queues.
 */

#include <errno.h>
#include <stdio.h>

#include "task.h"

#include "utlist.h"

/* Launches run one at a time, so they must leave queues for transfers to overlap them. */
#define LAUNCH_QUEUES (FERRY_PRIORITY_QUEUES / 2)

/* The group of an OpenCL queue that gives no hint. */
#define MEDIUM_GROUP 1

/* By group of queues. */
static const struct {
	cl_queue_priority_khr hint;
	uint32_t flags;
} priorities[FERRY_PRIORITIES] = {
	{ CL_QUEUE_PRIORITY_LOW_KHR, ACCEL_QUEUE_LOW_PRIORITY },
	[MEDIUM_GROUP] = { CL_QUEUE_PRIORITY_MED_KHR, 0 },
	{ CL_QUEUE_PRIORITY_HIGH_KHR, ACCEL_QUEUE_HIGH_PRIORITY },
};

static unsigned int group_of_command(const struct ferry_cl_command *command)
{
	const cl_queue_properties *property = command->event->queue->queue_properties;
	unsigned int group = FERRY_PRIORITIES - 1;

	while (*property && *property != CL_QUEUE_PRIORITY_KHR)
		property += 2;
	if (!*property)
		return MEDIUM_GROUP;
	while (group && priorities[group].hint != property[1])
		group--;
	return group;
}

static const struct ferry_cl_command *last_command(const struct ferry_queue *queue)
{
	return queue->commands ? queue->commands->prev : NULL;
}

/* Find a queue that ends in one of the command's dependencies, at best its predecessor. */
static struct ferry_queue *find_chain(const struct ferry_cl_command *command, unsigned int group)
{
	struct ferry_queue *found = NULL;
	const event_node *node;

	LL_FOREACH(command->event->wait_list, node) {
		const struct ferry_cl_command *before = ferry_command_of(node->event);

		if (before->context != command->context || before->state != FERRY_COMMAND_STARTED ||
		    before != last_command(before->queue) ||
		    ferry_command_priority(before) != group)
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
	unsigned int group = group_of_command(command);
	struct ferry_queue *queues = &context->queues[(size_t)group * FERRY_PRIORITY_QUEUES];
	struct ferry_queue *alike[FERRY_PRIORITY_QUEUES];
	struct ferry_queue *idle = NULL;
	unsigned int alike_count = 0;
	struct ferry_queue *queue;

	queue = find_chain(command, group);
	if (queue)
		return queue;

	for (queue = queues; queue < queues + FERRY_PRIORITY_QUEUES; queue++) {
		const struct ferry_cl_command *last = last_command(queue);

		if (!last || accel_event_status(last->fence) != ACCEL_PENDING)
			idle = idle ?: queue;
		else if (last->launches == command->launches)
			alike[alike_count++] = queue;
	}
	if (idle && (!command->launches || alike_count < LAUNCH_QUEUES))
		return idle;

	context->turn++;
	if (alike_count)
		return alike[context->turn % alike_count];
	return &queues[context->turn % FERRY_PRIORITY_QUEUES];
}

/* A priority is only a hint, so one that the device refuses costs a warning and no more. */
static int create_queue(const struct ferry_cl_command *command, struct ferry_queue *queue)
{
	struct ferry_context *context = command->context;
	uint32_t flags = priorities[ferry_command_priority(command)].flags;
	int err = accel_queue_create_with_flags(context->accel, flags, &queue->accel);
	static bool warned;

	if (err != -EPERM && err != -EOPNOTSUPP)
		return err;
	if (!__atomic_exchange_n(&warned, true, __ATOMIC_RELAXED))
		fprintf(stderr, "ferry: CL_QUEUE_PRIORITY_KHR is ignored: %s\n",
			accel_last_error());
	return accel_queue_create(context->accel, &queue->accel);
}

static int start_jobs(struct ferry_cl_command *command, struct accel_queue *queue)
{
	if (command->task)
		return command->task->start(command, queue);
	if (command->launch)
		return ferry_launch_start(command, queue);
	return ferry_transfer_start(command->event->command, queue, &command->fence);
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
		err = create_queue(command, queue);
	if (!err && count)
		err = accel_queue_depend(queue->accel, count, fences);
	if (err)
		return err;

	command->guard_count = count;
	command->guards = command->fallible && count ? fences : NULL;
	err = start_jobs(command, queue->accel);
	command->guards = NULL;
	return err;
}
