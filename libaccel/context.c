// SPDX-License-Identifier: MIT
/* Making contexts, and explaining their failure. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "ferry_cause.h"
#include "queue.h"

#define CULPRIT_MS 500

int accel_context_create(struct accel_device *device, struct accel_context **context)
{
	struct accel_context *made = malloc(sizeof(*made));
	int error;

	if (!made)
		return fail_no_memory();
	*made = (struct accel_context){
		.refs = 1,
		.generation = fork_generation,
		.device = device,
		.queues_lock = PTHREAD_MUTEX_INITIALIZER,
		.image_lock = PTHREAD_MUTEX_INITIALIZER,
		.culprit_lock = PTHREAD_MUTEX_INITIALIZER,
	};
	error = device->backend->context_create(made);
	if (error) {
		free(made);
		return error;
	}
	ref_get(&device->refs);
	*context = made;
	return 0;
}

bool context_reap(struct accel_context *context)
{
	struct accel_queue *queue;
	bool busy = false;

	pthread_mutex_lock(&context->queues_lock);
	LIST_FOREACH(queue, &context->queues, link)
	{
		pthread_mutex_lock(&queue->lock);
		queue_reap(queue);
		busy |= !TAILQ_EMPTY(&queue->flight);
		pthread_mutex_unlock(&queue->lock);
	}
	pthread_mutex_unlock(&context->queues_lock);
	return busy;
}

/* Only the guilty job knows its kernel's name, and other queues' jobs may end just before it. */
static void find_culprit(struct accel_context *context)
{
	for (int ms = 0; context_reap(context) && !context->culprit_known && ms < CULPRIT_MS; ms++)
		usleep(1000);
	context_note_failure(context, "");
}

/* The embedded device's cores are a child of this process, and have its limits. */
static const char *name_cause(const struct accel_context *context, uint32_t cause)
{
	bool embedded = context->device->info.backend == ACCEL_BACKEND_EMBEDDED;

	if (embedded && cause == FERRY_CAUSE_CORE_LOST && lacks_descriptors())
		return NO_DESCRIPTORS;
	if (embedded && cause == FERRY_CAUSE_CORE_LOST && lacks_address_space(0))
		return "the process is out of address space; raise ulimit -v";
	if (embedded && cause == FERRY_CAUSE_NO_MEMORY && address_space_is_limited())
		return "the cores are out of address space; raise ulimit -v, or lower --memory or --cores";
	return ferry_cause_name(cause);
}

static void describe(struct accel_context *context, struct accel_fault *fault)
{
	char who[MAX_KERNEL_NAME + 16] = "a job", where[32] = "";

	pthread_mutex_lock(&context->culprit_lock);
	if (context->culprit[0])
		snprintf(who, sizeof(who), "kernel '%s'", context->culprit);
	pthread_mutex_unlock(&context->culprit_lock);
	if (fault->address || fault->cause == FERRY_CAUSE_CORE_ACCESS)
		snprintf(where, sizeof(where), " at 0x%" PRIx64, fault->address);

	if (fault->cause == FERRY_CAUSE_OVERDUE)
		snprintf(
			fault->message, sizeof(fault->message),
			"%s timed out: it ran, or waited for the cores, for too long while it held up a shared fence (raise --timeout)",
			who);
	else if (fault->error == -ETIMEDOUT)
		snprintf(
			fault->message, sizeof(fault->message),
			"%s timed out: no progress for %u ms (if it is only slow, raise --timeout)",
			who, context->device->info.timeout_ms);
	else if (fault->error == -EIO)
		snprintf(fault->message, sizeof(fault->message), "%s failed: %s%s", who,
			 name_cause(context, fault->cause), where);
	else if (fault->error)
		snprintf(fault->message, sizeof(fault->message), "the device %s",
			 fault->error == -ENODEV ? "is gone" : "was reset");
}

int accel_context_get_fault(struct accel_context *context, struct accel_fault *fault, size_t size)
{
	struct accel_fault found = {};

	context_reap(context);
	context->device->backend->context_fault(context, &found);
	if (found.guilty)
		find_culprit(context);
	describe(context, &found);
	return struct_out(fault, size, offsetofend(struct accel_fault, message), &found,
			  sizeof(found));
}

int context_explain(struct accel_context *context, int error)
{
	struct accel_fault fault = {};

	accel_context_get_fault(context, &fault, sizeof(fault));
	if (fault.error)
		return fail(error, "%s; the context is lost, so make a new one", fault.message);
	if (error == -ECANCELED)
		return fail(error, "a job did not run, because an event that it depends on failed");
	return fail(error, "a job could not be started: %s", strerror(-error));
}
