// SPDX-License-Identifier: MIT
/* The admin queue, and resets. One thread does both, so they never overlap. */
#include "chip.h"

/* Leaves room for points to grow without ever wrapping. */
#define MAX_FIRST_POINT INT64_MAX

static void admin_break_locked(struct ferry_model *model)
{
	if (model->regs.status & FERRY_STATUS_RESETTING)
		return;
	model->regs.status = FERRY_STATUS_BROKEN;
	chip_mistake(model, FERRY_MISTAKE_ADMIN_RING, model->admin.commands);
}

void admin_enable_locked(struct ferry_model *model)
{
	struct registers *regs = &model->regs;
	struct admin *admin = &model->admin;

	admin->commands = (uint64_t)regs->admin_ring[1] << 32 | regs->admin_ring[0];
	admin->completions = (uint64_t)regs->admin_completions[1] << 32 |
			     regs->admin_completions[0];
	admin->slots = regs->admin_slots;
	admin->rung = 0;
	admin->ended = 0;
	if (ring_is_valid(admin->commands, admin->completions, admin->slots))
		regs->status = FERRY_STATUS_ENABLED;
	else
		admin_break_locked(model);
}

void admin_ring_locked(struct ferry_model *model, uint32_t doorbell)
{
	struct admin *admin = &model->admin;

	if (ring_advance(&admin->rung, admin->ended, admin->slots, doorbell))
		pool_wake_locked(&admin->pool);
	else
		admin_break_locked(model);
}

void admin_reset_locked(struct ferry_model *model)
{
	model->regs.status = FERRY_STATUS_RESETTING;
	model->admin.resets_asked++;
	pool_wake_locked(&model->admin.pool);
}

static enum ferry_cause run_queue_command(struct context *context,
					  const struct ferry_command *command)
{
	struct queue *queue;

	if (command->queue >= CHIP_QUEUES)
		return FERRY_CAUSE_BAD_COMMAND;
	queue = context->model->queues[command->queue];

	if (command->opcode == FERRY_ADMIN_DESTROY_QUEUE)
		return queue && queue->context == context ? queue_destroy(queue, false) :
							    FERRY_CAUSE_BAD_COMMAND;
	if (queue || context->stopped || command->point > MAX_FIRST_POINT ||
	    command->priority - FERRY_PRIORITY_LOW >= CHIP_PRIORITIES ||
	    !ring_is_valid(command->address, command->completions, command->size))
		return FERRY_CAUSE_BAD_COMMAND;
	return queue_create(context, command);
}

/* Only this thread changes the tables of contexts and queues, so it reads them unlocked. */
static enum ferry_cause run_command(struct ferry_model *model, const struct ferry_command *command)
{
	struct context *context;

	if (command->priority && command->opcode != FERRY_ADMIN_CREATE_QUEUE)
		return FERRY_CAUSE_BAD_COMMAND;
	if (command->opcode == FERRY_ADMIN_NOP)
		return FERRY_CAUSE_NONE;
	if (command->context >= CHIP_CONTEXTS)
		return FERRY_CAUSE_BAD_COMMAND;

	context = model->contexts[command->context];
	if (!context) {
		if (command->opcode != FERRY_ADMIN_CREATE_CONTEXT ||
		    command->address % FERRY_PAGE_SIZE)
			return FERRY_CAUSE_BAD_COMMAND;
		return context_create(model, command->context, command->address);
	}

	switch (command->opcode) {
	case FERRY_ADMIN_KILL_CONTEXT:
		context_kill(context, true);
		return FERRY_CAUSE_NONE;
	case FERRY_ADMIN_STOP_CONTEXT:
		context_stop(context, true);
		return FERRY_CAUSE_NONE;
	case FERRY_ADMIN_READ_MEMORY:
		return remains_read_memory(context, command);
	case FERRY_ADMIN_READ_CRASH:
		return remains_read_crash(context, command);
	case FERRY_ADMIN_DESTROY_CONTEXT:
		context_destroy(model, command->context);
		return FERRY_CAUSE_NONE;
	case FERRY_ADMIN_CREATE_QUEUE:
	case FERRY_ADMIN_DESTROY_QUEUE:
		return run_queue_command(context, command);
	case FERRY_ADMIN_ALLOC:
		return memory_alloc(context, command->address, command->size);
	case FERRY_ADMIN_FREE:
		return memory_free(context, command->address, command->size);
	case FERRY_ADMIN_INVALIDATE:
		/* No translation outlives a step, so it is enough to wait for those under way. */
		pthread_rwlock_wrlock(&context->map_lock);
		pthread_rwlock_unlock(&context->map_lock);
		return FERRY_CAUSE_NONE;
	default:
		return FERRY_CAUSE_BAD_COMMAND;
	}
}

/* The rings stay put while this runs: only this thread ends a reset, and ENABLE needs one. */
static bool serve(struct ferry_model *model, uint64_t point)
{
	struct ferry_completion completion = { .start_ns = ferry_time_ns(), .point = point };
	const struct ferry_bus *bus = &model->bus;
	struct admin *admin = &model->admin;
	struct ferry_command command;

	if (!bus->read(bus->opaque,
		       admin->commands + FERRY_SLOT(point, admin->slots) * sizeof(command),
		       &command, sizeof(command)))
		return false;

	completion.cause = run_command(model, &command);
	completion.end_ns = ferry_time_ns();
	if (completion.cause)
		chip_mistake(model, FERRY_MISTAKE_COMMAND, command.opcode);

	pthread_mutex_lock(&model->lock);
	admin->ended = point;
	pthread_mutex_unlock(&model->lock);

	if (!ring_complete(model, admin->completions, admin->slots, point, &completion))
		return false;
	bus->interrupt(bus->opaque, FERRY_VECTOR_ADMIN);
	return true;
}

static void reset_locked(struct ferry_model *model)
{
	uint64_t reset = model->admin.resets_asked;

	/* All at once, so that the contexts wind down side by side. */
	for (uint32_t i = 0; i < CHIP_CONTEXTS; i++)
		if (model->contexts[i])
			context_fail_locked(model->contexts[i], FAULT(KILLED, 0));

	pthread_mutex_unlock(&model->lock);
	for (uint32_t i = 0; i < CHIP_CONTEXTS; i++)
		if (model->contexts[i])
			context_destroy(model, i);
	pthread_mutex_lock(&model->lock);

	model->admin.resets_done = reset;
	model->irq.deadline = 0;
	if (reset == model->admin.resets_asked)
		model->regs = (struct registers){};
	/* The reset at power-on must not use up a fault that was asked for at the start. */
	if (model->admin.slots)
		chip_injects_locked(model, FERRY_INJECT_DEAD_ADMIN);
	model->admin.slots = 0;
	pthread_cond_broadcast(&model->settled);
}

void admin_run_locked(struct worker *worker)
{
	struct ferry_model *model = worker->model;
	struct admin *admin = &model->admin;

	while (!admin->pool.stop) {
		if (admin->resets_done < admin->resets_asked) {
			reset_locked(model);
		} else if (model->regs.status == FERRY_STATUS_ENABLED &&
			   admin->ended < admin->rung && !model->inject[FERRY_INJECT_DEAD_ADMIN]) {
			bool served;

			pthread_mutex_unlock(&model->lock);
			served = serve(model, admin->ended + 1);
			pthread_mutex_lock(&model->lock);
			if (!served)
				admin_break_locked(model);
		} else {
			pool_sleep_locked(worker);
		}
	}
}
