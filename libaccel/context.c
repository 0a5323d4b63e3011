// SPDX-License-Identifier: MIT
/* Making contexts, and explaining their failure. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "check/check.h"
#include "ferry_cause.h"
#include "ferry_crash.h"
#include "queue.h"

#define CULPRIT_MS 500

#define ADVICE "Run the program under 'ferry check', which finds a mistake where it is made."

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
		.shadow_lock = PTHREAD_MUTEX_INITIALIZER,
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
	if (embedded && cause == FERRY_CAUSE_CORE_LOST && address_space_is_limited())
		return "cores lost, perhaps for lack of address space; raise ulimit -v";
	if (embedded && cause == FERRY_CAUSE_NO_MEMORY && address_space_is_limited())
		return "the cores are out of address space; raise ulimit -v, or lower --memory or --cores";
	return ferry_cause_name(cause);
}

/* Write the cause in @fault->message. The culprit's lock is held. */
static void describe(struct accel_context *context, struct accel_fault *fault)
{
	char who[MAX_KERNEL_NAME + 16] = "a job", where[32] = "";

	if (context->culprit[0])
		snprintf(who, sizeof(who), "kernel '%s'", context->culprit);
	if ((fault->address || fault->cause == FERRY_CAUSE_CORE_ACCESS) &&
	    !(context->report.flags & FERRY_CRASH_NO_ADDRESS))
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

static bool has_text(const char *text)
{
	return text && *text;
}

/* These are the faults that a kernel's source can be to blame for. */
static bool checker_may_help(const struct accel_context *context, const struct accel_fault *fault)
{
	return !check_is_on() && has_text(context->report.full) &&
	       fault->cause != FERRY_CAUSE_SYSTEM_CALL && fault->cause != FERRY_CAUSE_OVERDUE;
}

/* Fill in all of @fault, and make the context's explanation if it has failed. */
static void find_fault(struct accel_context *context, struct accel_fault *fault)
{
	const struct report *report = &context->report;
	size_t used;
	bool advise;

	*fault = (struct accel_fault){};
	context_reap(context);
	context->device->backend->context_fault(context, fault);
	if (fault->guilty)
		find_culprit(context);

	pthread_mutex_lock(&context->culprit_lock);
	describe(context, fault);
	advise = checker_may_help(context, fault);
	if (fault->error && !context->explanation &&
	    asprintf(&context->explanation, "%s\n%s%s", fault->message, report->full ?: "",
		     advise ? "  " ADVICE "\n" : "") < 0)
		context->explanation = NULL;
	used = strlen(fault->message);
	if (has_text(report->brief))
		snprintf(fault->message + used, sizeof(fault->message) - used, ": %s%s",
			 report->brief, advise ? "; try 'ferry check'" : "");
	pthread_mutex_unlock(&context->culprit_lock);
}

int accel_context_get_fault(struct accel_context *context, struct accel_fault *fault, size_t size)
{
	struct accel_fault found;

	find_fault(context, &found);
	return struct_out(fault, size, offsetofend(struct accel_fault, message), &found,
			  sizeof(found));
}

const char *accel_context_get_report(struct accel_context *context)
{
	struct accel_fault fault;

	find_fault(context, &fault);
	if (!fault.error)
		return "";
	return context->explanation ?: "the context has failed\n";
}

/* accel_last_error() is one line, so the report's lines become its clauses. */
static int fail_with_report(int error, const char *report)
{
	int length = (int)strcspn(report, "\n");

	set_last_error("%.*s; the context is lost, so make a new one", length, report);
	for (report += length; *(report += strspn(report, "\n ")); report += length) {
		length = (int)strcspn(report, "\n");
		set_last_error("%s | %.*s", accel_last_error(), length, report);
	}
	return error;
}

int context_explain(struct accel_context *context, int error)
{
	const char *report = accel_context_get_report(context);

	if (*report)
		return fail_with_report(error, report);
	if (error == -ECANCELED)
		return fail(error, "a job did not run, because an event that it depends on failed");
	if (error == -E2BIG && context->device->timing.clock_hz)
		return fail(
			error,
			"a kernel ran, but a group has too many copies and waits for chip time; use more groups");
	if (error == -EBADMSG)
		return fail(
			error,
			"a kernel overwrote its records for chip time; 'ferry check' finds the store");
	return fail(error, "a job could not be started: %s", strerror(-error));
}
