// SPDX-License-Identifier: MIT
/* The completion interrupt: arming, holding back, and faked faults. */
#include <time.h>

#include "chip.h"

/* These functions let go of the lock while they raise a vector. */
static void raise_locked(struct ferry_model *model, enum ferry_vector vector, unsigned int times)
{
	pthread_mutex_unlock(&model->lock);
	while (times--)
		model->bus.interrupt(model->bus.opaque, vector);
	pthread_mutex_lock(&model->lock);
}

static void fire_locked(struct ferry_model *model)
{
	model->irq.deadline = 0;
	if (!model->regs.irq_arm)
		return;

	model->regs.irq_arm = 0;
	if (!chip_injects_locked(model, FERRY_INJECT_DROP_IRQ))
		raise_locked(model, FERRY_VECTOR_COMPLETION,
			     1 + chip_injects_locked(model, FERRY_INJECT_DOUBLE_IRQ));
}

void irq_entry_ended_locked(struct ferry_model *model, bool lazy)
{
	if (!lazy || !model->regs.irq_delay) {
		fire_locked(model);
	} else if (model->regs.irq_arm && !model->irq.deadline) {
		model->irq.deadline = ferry_time_ns() + model->regs.irq_delay * NS_PER_US;
		pool_wake_locked(&model->irq.pool);
	}
}

void irq_run_locked(struct worker *worker)
{
	struct ferry_model *model = worker->model;
	struct irq *irq = &model->irq;

	while (!irq->pool.stop) {
		struct timespec deadline = {
			.tv_sec = (time_t)(irq->deadline / NS_PER_S),
			.tv_nsec = (long)(irq->deadline % NS_PER_S),
		};

		if (chip_injects_locked(model, FERRY_INJECT_SPURIOUS_IRQ)) {
			raise_locked(model, FERRY_VECTOR_ADMIN, 1);
			raise_locked(model, FERRY_VECTOR_COMPLETION, 1);
		} else if (!irq->deadline) {
			pthread_cond_wait(&irq->pool.wake, &model->lock);
		} else if (ferry_time_ns() < irq->deadline) {
			pthread_cond_clockwait(&irq->pool.wake, &model->lock, CLOCK_MONOTONIC,
					       &deadline);
		} else {
			fire_locked(model);
		}
	}
}
