// SPDX-License-Identifier: MIT
/* What is left of a failed context: its crash record and its device memory, and reading them. */
#include <stdlib.h>

#include "chip.h"
#include "cores.h"

/* The kernel may have written anything here, so the model only passes it on. */
static struct ferry_crash *copy_crash(const struct ferry_mailbox *mailbox, uint32_t cores,
				      const struct ferry_launch *launch)
{
	struct ferry_crash *crash = malloc(FERRY_CRASH_BYTES(cores));

	if (!crash)
		return NULL;
	*crash = mailbox->crash;
	memcpy(crash + 1, mailbox->stops, cores * sizeof(mailbox->stops[0]));
	crash->version = FERRY_CRASH_VERSION;
	crash->cores = cores;
	crash->image_id = launch->image_id;
	crash->entry = launch->entry;
	crash->reserved = 0;
	return crash;
}

/* Keep what the cores say of a @launch that has failed with @cause, before they are ended. */
void remains_save_crash_locked(struct context *context, const struct ferry_launch *launch,
			       enum ferry_cause cause)
{
	struct ferry_model *model = context->model;
	bool halt = cause == FERRY_CAUSE_KILLED && context->wants_stops;
	struct ferry_crash *crash;

	if (!context->cores || context->crash)
		return;
	pthread_mutex_unlock(&model->lock);
	if (halt)
		cores_halt(context->cores, model->info.cores);
	crash = copy_crash(cores_mailbox(context->cores), model->info.cores, launch);
	pthread_mutex_lock(&model->lock);
	context->crash = crash;
}

static enum ferry_cause send(const struct context *context, const struct ferry_command *command,
			     const void *data)
{
	const struct ferry_bus *bus = &context->model->bus;

	return bus->write(bus->opaque, command->destination, data, command->size) ?
		       FERRY_CAUSE_NONE :
		       FERRY_CAUSE_BUS_ERROR;
}

static bool has_valid_size(const struct ferry_command *command)
{
	return command->size && command->size <= FERRY_MAX_READ_BYTES;
}

enum ferry_cause remains_read_memory(struct context *context, const struct ferry_command *command)
{
	uint64_t size;
	const uint8_t *data = memory_find(context, command->address, &size);

	if (!has_valid_size(command) || command->size > size)
		return FERRY_CAUSE_BAD_COMMAND;
	return send(context, command, data);
}

enum ferry_cause remains_read_crash(struct context *context, const struct ferry_command *command)
{
	static uint8_t none[FERRY_CRASH_BYTES(FERRY_MAX_CORES)];
	uint64_t bytes = FERRY_CRASH_BYTES(context->model->info.cores);
	const uint8_t *crash;

	if (!has_valid_size(command) || command->address > bytes ||
	    command->size > bytes - command->address)
		return FERRY_CAUSE_BAD_COMMAND;

	pthread_mutex_lock(&context->model->lock);
	crash = context->crash ? (const uint8_t *)context->crash : none;
	pthread_mutex_unlock(&context->model->lock);
	return send(context, command, crash + command->address);
}
