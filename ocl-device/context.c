// SPDX-License-Identifier: MIT
/* A device's context for each OpenCL context, and the errors that it reports. */

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <glib.h>

#include "driver.h"
#include "log.h"

#define MESSAGE_BYTES 1024

/*
 * PoCL gives a driver no field in a context. It does give each context a hidden
 * queue on each device, which lives at least as long, so that queue owns ours.
 */
static bool owns_context(cl_command_queue queue)
{
	return queue->properties & CL_QUEUE_HIDDEN;
}

struct ferry_context *ferry_context_of(cl_context cl, cl_device_id device)
{
	unsigned int i = 0;

	while (cl->devices[i] != device)
		i++;
	return cl->default_queues[i]->data;
}

struct report {
	void(CL_CALLBACK *function)(const char *message, const void *info, size_t size, void *data);
	void *data;
	char *message;
};

static void deliver_report(void *data)
{
	struct report *report = data;

	report->function(report->message, NULL, 0, report->data);
	g_free(report->message);
	g_free(report);
}

/* Tell the user, and the program too if it gave clCreateContext() a callback. */
void ferry_context_report(struct ferry_context *context, const char *format, ...)
{
	struct report report = { context->cl->pfn_notify, context->cl->notify_data, NULL };
	va_list args;

	va_start(args, format);
	report.message = g_strdup_vprintf(format, args);
	va_end(args);

	fprintf(stderr, "ferry: %s\n", report.message);
	if (report.function)
		ferry_callback_call(deliver_report, g_memdup2(&report, sizeof(report)));
	else
		g_free(report.message);
}

static void report_loss(struct ferry_context *context)
{
	const char *cause = accel_context_get_report(context->accel);
	const char *details = strchr(cause, '\n');

	/* The details start with the end of the cause's line, and end with one too many. */
	ferry_context_report(context, "%.*s. This OpenCL context is lost; make a new one.%.*s",
			     (int)(details - cause), cause, (int)strlen(details) - 1, details);
}

/**
 * ferry_context_error() - Report a libaccel call's error, and translate it.
 * @context: The context that the call was for.
 * @err: What the call returned.
 * @action: What could not be done, to follow "cannot".
 *
 * A context's failure is reported once, however many calls it fails.
 *
 * Return: OpenCL's error.
 */
cl_int ferry_context_error(struct ferry_context *context, int err, const char *action)
{
	char reason[MESSAGE_BYTES];
	struct accel_fault fault;

	snprintf(reason, sizeof(reason), "%s", accel_last_error());
	if (accel_context_get_fault(context->accel, &fault, sizeof(fault)) || !fault.error)
		ferry_context_report(context, "cannot %s: %s", action, reason);
	else if (!__atomic_exchange_n(&context->error, CL_OUT_OF_RESOURCES, __ATOMIC_RELAXED))
		report_loss(context);

	return err == -ENODEV ? CL_DEVICE_NOT_AVAILABLE : CL_OUT_OF_RESOURCES;
}

static int create_context(cl_device_id device, cl_command_queue owner)
{
	struct ferry_context *context = calloc(1, sizeof(*context));

	if (!context)
		return CL_OUT_OF_HOST_MEMORY;

	context->cl = owner->context;
	context->device = device->data;
	if (accel_context_create(context->device->accel, &context->accel)) {
		ferry_context_report(context, "cannot make a context: %s", accel_last_error());
		free(context);
		return CL_OUT_OF_RESOURCES;
	}
	pthread_mutex_init(&context->start_lock, NULL);
	pthread_mutex_init(&context->lock, NULL);
	owner->data = context;
	return CL_SUCCESS;
}

static void destroy_context(struct ferry_context *context)
{
	for (int i = 0; i < FERRY_CONTEXT_QUEUES; i++)
		accel_queue_destroy(context->queues[i].accel);
	ferry_log_free_context(context);
	accel_context_destroy(context->accel);
	pthread_mutex_destroy(&context->start_lock);
	pthread_mutex_destroy(&context->lock);
	free(context);
}

static int init_queue(cl_device_id device, cl_command_queue queue)
{
	if (owns_context(queue))
		return create_context(device, queue);

	queue->data = ferry_context_of(queue->context, device);
	return CL_SUCCESS;
}

static int free_queue(cl_device_id device, cl_command_queue queue)
{
	if (owns_context(queue) && queue->data)
		destroy_context(queue->data);
	return CL_SUCCESS;
}

void ferry_context_init_ops(struct pocl_device_ops *ops)
{
	ops->init_queue = init_queue;
	ops->free_queue = free_queue;
}
