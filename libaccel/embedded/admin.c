// SPDX-License-Identifier: MIT
/* Sleeping until the chip interrupts, and admin commands. */
#include "embedded.h"
#include "ferry_cause.h"

bool chip_sleep(struct chip *chip, enum ferry_vector vector, struct ferry_completion *completion,
		uint64_t point, uint64_t deadline)
{
	bool reached;

	pthread_mutex_lock(&chip->irq_lock);
	do {
		reached = completion_reached(completion, point);
		if (!reached && vector == FERRY_VECTOR_COMPLETION) {
			ferry_model_write(chip->model, FERRY_REG_IRQ_ARM, 1);
			reached = completion_reached(completion, point);
		}
	} while (!reached && cond_wait_until(&chip->irq[vector], &chip->irq_lock, deadline));
	pthread_mutex_unlock(&chip->irq_lock);
	return reached;
}

static struct ferry_completion *admin_result(struct chip *chip)
{
	return &chip->results[FERRY_SLOT(chip->admin_point, ADMIN_SLOTS)];
}

static bool command_ended(void *data)
{
	struct chip *chip = data;

	return completion_reached(admin_result(chip), chip->admin_point);
}

int chip_command(struct chip *chip, const struct ferry_command *command)
{
	uint64_t point;
	uint32_t cause;

	pthread_mutex_lock(&chip->admin_lock);
	point = ++chip->admin_point;
	chip->commands[FERRY_SLOT(point, ADMIN_SLOTS)] = *command;
	ferry_model_write(chip->model, FERRY_REG_ADMIN_DOORBELL, point);
	if (!spin_until(command_ended, chip, ACCEL_FOREVER))
		chip_sleep(chip, FERRY_VECTOR_ADMIN, admin_result(chip), point, ACCEL_FOREVER);
	cause = admin_result(chip)->cause;
	pthread_mutex_unlock(&chip->admin_lock);

	if (!cause)
		return 0;
	return fail(cause == FERRY_CAUSE_NO_MEMORY ? -ENOMEM : -EIO, "the device refused: %s",
		    ferry_cause_name(cause));
}
