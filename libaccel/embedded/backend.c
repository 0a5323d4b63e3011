// SPDX-License-Identifier: MIT
/* Embedded devices and their contexts. */
#include <inttypes.h>
#include <stdio.h>

#include "embedded.h"

static int device_count(const struct accel_settings *settings)
{
	return (int)settings->devices;
}

static int device_open(struct accel_device *device, unsigned int index,
		       const struct accel_settings *settings)
{
	struct chip *chip;
	int error;

	if (index >= settings->devices)
		return fail(-ENODEV, "there is no device %u, as there are %u; raise --devices",
			    index, settings->devices);
	error = chip_open(index, settings, &chip);
	if (error)
		return error;

	device->priv = chip;
	device_describe_chip(device, &chip->info, &chip->timing, settings->context_memory_bytes);
	snprintf(device->info.path, sizeof(device->info.path), "embedded:%u", index);
	device->info.timeout_ms = chip->timeout_ms;
	device->info.max_queues = CONTEXT_QUEUES;
	return 0;
}

static void device_close(struct accel_device *device)
{
	chip_close(device->priv);
}

static int device_time(struct accel_device *device, uint64_t *ns)
{
	struct chip *chip = device->priv;
	uint64_t high;

	do {
		high = ferry_model_read(chip->model, FERRY_REG_TIME_HI);
		*ns = high << 32 | ferry_model_read(chip->model, FERRY_REG_TIME_LO);
	} while (high != ferry_model_read(chip->model, FERRY_REG_TIME_HI));
	return 0;
}

/* The model lives in this process, but like any chip it says only that something ran out. */
static void explain_shortage(const struct chip *chip)
{
	uint64_t bytes = chip->info.device_window_bytes;

	if (lacks_descriptors())
		set_last_error(NO_DESCRIPTORS);
	else if (lacks_address_space(bytes))
		set_last_error(
			"the process is out of address space, of which a context takes %" PRIu64
			" MiB; raise ulimit -v, or lower --memory",
			(uint64_t)(bytes / BYTES_PER_MIB));
	else
		set_last_error("the process is out of memory or of threads; see ulimit -u");
}

static int claim_number(struct chip *chip, struct embedded_context *context)
{
	int error;

	while (context->number < chip->info.contexts && chip->contexts[context->number])
		context->number++;
	if (context->number == chip->info.contexts)
		return fail(-ENOSPC, "all %u contexts of the device are in use; release one",
			    chip->info.contexts);

	error = chip_command(chip,
			     &(struct ferry_command){ .opcode = FERRY_ADMIN_CREATE_CONTEXT,
						      .context = context->number,
						      .address = (uintptr_t)context->page_table });
	chip->contexts[context->number] = !error;
	if (error == -ENOMEM)
		explain_shortage(chip);
	return error;
}

static int context_create(struct accel_context *owner)
{
	struct embedded_context *context = malloc(sizeof(*context));
	struct chip *chip = owner->device->priv;
	int error;

	if (!context)
		return fail_no_memory();
	*context = (struct embedded_context){ .chip = chip, .lock = PTHREAD_MUTEX_INITIALIZER };
	error = windows_init(context);
	if (!error) {
		pthread_mutex_lock(&chip->lock);
		error = claim_number(chip, context);
		pthread_mutex_unlock(&chip->lock);
	}
	if (error) {
		windows_destroy(context);
		free(context);
		return error;
	}
	owner->priv = context;
	return 0;
}

static void context_destroy(struct accel_context *owner)
{
	struct embedded_context *context = owner->priv;
	struct chip *chip = context->chip;

	chip_command(chip, &(struct ferry_command){ .opcode = FERRY_ADMIN_DESTROY_CONTEXT,
						    .context = context->number });
	pthread_mutex_lock(&chip->lock);
	chip->contexts[context->number] = false;
	pthread_mutex_unlock(&chip->lock);
	windows_destroy(context);
	free(context);
}

static void context_fault(struct accel_context *owner, struct accel_fault *fault)
{
	struct embedded_context *context = owner->priv;

	pthread_mutex_lock(&context->lock);
	fault->cause = context->cause;
	fault->address = context->address;
	pthread_mutex_unlock(&context->lock);
	/* Only the watchdog kills a context that lives on. */
	if (fault->cause)
		fault->error = fault->cause == FERRY_CAUSE_KILLED ? -ETIMEDOUT : -EIO;
	fault->guilty = fault->cause != FERRY_CAUSE_NONE;
}

static int read_remains(struct accel_context *owner, struct accel_buffer *buffer, uint64_t offset,
			void *to, uint64_t size)
{
	struct embedded_context *context = owner->priv;
	struct ferry_command command = { .opcode = FERRY_ADMIN_KILL_CONTEXT,
					 .context = context->number };
	int error;

	/* After a copy's fault, a launch on another queue may still be running. */
	error = chip_command(context->chip, &command);

	command.opcode = buffer ? FERRY_ADMIN_READ_MEMORY : FERRY_ADMIN_READ_CRASH;
	for (uint64_t at = 0; !error && at < size; at += command.size) {
		command.address = (buffer ? buffer->address : 0) + offset + at;
		command.destination = (uintptr_t)to + at;
		command.size = MIN(size - at, FERRY_MAX_READ_BYTES);
		error = chip_command(context->chip, &command);
	}
	return error;
}

const struct backend embedded_backend = {
	.device_count = device_count,
	.device_open = device_open,
	.device_close = device_close,
	.device_time = device_time,
	.context_create = context_create,
	.context_destroy = context_destroy,
	.context_fault = context_fault,
	.read_remains = read_remains,
	.buffer_create = embedded_buffer_create,
	.buffer_destroy = embedded_buffer_destroy,
	.buffer_export = embedded_buffer_export,
	.queue_create = embedded_queue_create,
	.queue_destroy = embedded_queue_destroy,
	.can_follow = embedded_can_follow,
	.submit = embedded_submit,
	.ended = embedded_ended,
	.wait = embedded_wait,
};
