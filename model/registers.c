// SPDX-License-Identifier: MIT
/* The register file. */
#include <string.h>
#include <sys/param.h>

#include "chip.h"

/* The registers that read back what was written. */
static uint32_t *stored_register(struct registers *regs, uint64_t offset)
{
	switch (offset) {
	case FERRY_REG_IRQ_ARM:
		return &regs->irq_arm;
	case FERRY_REG_IRQ_DELAY:
		return &regs->irq_delay;
	case FERRY_REG_ADMIN_RING_LO:
		return &regs->admin_ring[0];
	case FERRY_REG_ADMIN_RING_HI:
		return &regs->admin_ring[1];
	case FERRY_REG_ADMIN_COMPLETIONS_LO:
		return &regs->admin_completions[0];
	case FERRY_REG_ADMIN_COMPLETIONS_HI:
		return &regs->admin_completions[1];
	case FERRY_REG_ADMIN_SLOTS:
		return &regs->admin_slots;
	default:
		return NULL;
	}
}

static uint64_t queue_number(uint64_t offset)
{
	return (offset - FERRY_REG_QUEUES) / FERRY_QUEUE_STRIDE;
}

static bool read_queue(const struct queue *queue, uint64_t field, uint32_t *value)
{
	switch (field) {
	case FERRY_QUEUE_DONE:
		*value = queue ? queue->done : 0;
		return true;
	case FERRY_QUEUE_STATE:
		*value = queue ? queue->state : FERRY_QUEUE_ABSENT;
		return true;
	case FERRY_QUEUE_PROGRESS:
		*value = queue ? atomic_load(&queue->progress) : 0;
		return true;
	default:
		return false;
	}
}

static uint32_t read_context(const struct context *context, uint64_t field)
{
	uint64_t ns;

	if (!context)
		return 0;
	if (field >= FERRY_CONTEXT_COPY_NS)
		ns = context->copy_ns;
	else
		ns = priority_cores_ns_locked(context, ferry_time_ns());
	return field % sizeof(ns) ? ns >> 32 : ns;
}

static bool read_locked(struct ferry_model *model, uint64_t offset, uint32_t *value)
{
	const uint32_t *stored = stored_register(&model->regs, offset);
	uint64_t context = (offset - FERRY_REG_CONTEXTS) / FERRY_CONTEXT_STRIDE;

	if (offset % sizeof(*value))
		return false;
	if (queue_number(offset) < CHIP_QUEUES)
		return read_queue(model->queues[queue_number(offset)], offset % FERRY_QUEUE_STRIDE,
				  value);

	if (stored)
		*value = *stored;
	else if (context < CHIP_CONTEXTS)
		*value = read_context(model->contexts[context], offset % FERRY_CONTEXT_STRIDE);
	else if (offset - FERRY_REG_INFO < sizeof(model->info))
		memcpy(value, (char *)&model->info + (offset - FERRY_REG_INFO), sizeof(*value));
	else if (offset - FERRY_REG_TIMING < sizeof(model->timing))
		memcpy(value, (char *)&model->timing + (offset - FERRY_REG_TIMING), sizeof(*value));
	else if (offset == FERRY_REG_ID)
		*value = FERRY_ID;
	else if (offset == FERRY_REG_VERSION)
		*value = FERRY_HW_MAJOR << FERRY_VERSION_SHIFT | FERRY_HW_MINOR;
	else if (offset == FERRY_REG_STATUS)
		*value = model->regs.status;
	else if (offset == FERRY_REG_ADMIN_PROGRESS)
		*value = model->regs.admin_progress;
	else if (offset == FERRY_REG_TIME_LO)
		*value = ferry_time_ns();
	else if (offset == FERRY_REG_TIME_HI)
		*value = ferry_time_ns() >> 32;
	else
		return false;
	return true;
}

uint32_t ferry_model_read(struct ferry_model *model, uint64_t offset)
{
	uint32_t value = 0;

	pthread_mutex_lock(&model->lock);
	if (!read_locked(model, offset, &value))
		chip_mistake(model, FERRY_MISTAKE_READ, offset);
	pthread_mutex_unlock(&model->lock);
	return value;
}

static bool write_locked(struct ferry_model *model, uint64_t offset, uint32_t value)
{
	struct registers *regs = &model->regs;
	uint32_t *stored = stored_register(regs, offset);
	uint64_t number = queue_number(offset);

	if (offset == FERRY_REG_CONTROL && value == FERRY_CONTROL_RESET) {
		regs->status = FERRY_STATUS_RESETTING;
		if (!chip_injects_locked(model, FERRY_INJECT_FAIL_RESET))
			admin_reset_locked(model);
		return true;
	}
	if (regs->status & FERRY_STATUS_RESETTING)
		return false;

	if (number < CHIP_QUEUES && offset % FERRY_QUEUE_STRIDE == FERRY_QUEUE_DOORBELL) {
		if (!model->queues[number] || !queue_ring_locked(model->queues[number], value))
			chip_mistake(model, FERRY_MISTAKE_DOORBELL, number);
	} else if (offset == FERRY_REG_IRQ_ARM) {
		regs->irq_arm = !!value;
	} else if (offset == FERRY_REG_IRQ_DELAY) {
		regs->irq_delay = MIN(value, FERRY_MAX_IRQ_DELAY);
	} else if (stored) {
		*stored = value;
	} else if (offset == FERRY_REG_CONTROL && value == FERRY_CONTROL_ENABLE && !regs->status) {
		admin_enable_locked(model);
	} else if (offset == FERRY_REG_ADMIN_DOORBELL && regs->status == FERRY_STATUS_ENABLED) {
		admin_ring_locked(model, value);
	} else {
		return false;
	}
	return true;
}

void ferry_model_write(struct ferry_model *model, uint64_t offset, uint32_t value)
{
	pthread_mutex_lock(&model->lock);
	if (!write_locked(model, offset, value))
		chip_mistake(model, FERRY_MISTAKE_WRITE, offset);
	pthread_mutex_unlock(&model->lock);
}
