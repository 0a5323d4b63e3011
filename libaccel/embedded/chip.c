// SPDX-License-Identifier: MIT
/* The process's models: making and freeing them, and their bus. */
#include "chip_list.h"
#include "embedded.h"

/* How late a job in the middle of a batch may be heard of. */
#define IRQ_DELAY_US 200

static struct chips {
	pthread_mutex_t lock;
	struct chip *open[FERRY_MAX_DEVICES];
} chips = { .lock = PTHREAD_MUTEX_INITIALIZER };

static void forget_chips(void)
{
	chips = (struct chips){ .lock = PTHREAD_MUTEX_INITIALIZER };
}

/* A model does not survive fork(), but the child may make its own. */
__attribute__((constructor)) static void init_chips(void)
{
	pthread_atfork(NULL, NULL, forget_chips);
}

static bool bus_read(void *opaque, uint64_t address, void *data, size_t size)
{
	ferry_bus_copy(data, to_pointer(address), size);
	return true;
}

static bool bus_write(void *opaque, uint64_t address, const void *data, size_t size)
{
	uint64_t word;

	if (size != sizeof(word) || address % sizeof(word)) {
		ferry_bus_copy(to_pointer(address), data, size);
		return true;
	}
	memcpy(&word, data, sizeof(word));
	__atomic_store_n((uint64_t *)to_pointer(address), word, __ATOMIC_RELEASE);
	return true;
}

static void bus_interrupt(void *opaque, enum ferry_vector vector)
{
	struct chip *chip = opaque;

	/* Passing through the lock is enough to reach a sleeper that has just looked. */
	pthread_mutex_lock(&chip->irq_lock);
	pthread_mutex_unlock(&chip->irq_lock);
	pthread_cond_broadcast(&chip->irq[vector]);
}

static void write_address(struct chip *chip, uint32_t low, uint32_t high, void *pointer)
{
	ferry_model_write(chip->model, low, (uintptr_t)pointer);
	ferry_model_write(chip->model, high, (uint64_t)(uintptr_t)pointer >> 32);
}

static void read_block(struct chip *chip, uint32_t first, void *block, size_t size)
{
	for (size_t offset = 0; offset < size; offset += sizeof(uint32_t)) {
		uint32_t word = ferry_model_read(chip->model, first + offset);

		memcpy((char *)block + offset, &word, sizeof(word));
	}
}

static void enable(struct chip *chip)
{
	read_block(chip, FERRY_REG_INFO, &chip->info, sizeof(chip->info));
	read_block(chip, FERRY_REG_TIMING, &chip->timing, sizeof(chip->timing));
	write_address(chip, FERRY_REG_ADMIN_RING_LO, FERRY_REG_ADMIN_RING_HI, chip->commands);
	write_address(chip, FERRY_REG_ADMIN_COMPLETIONS_LO, FERRY_REG_ADMIN_COMPLETIONS_HI,
		      chip->results);
	ferry_model_write(chip->model, FERRY_REG_ADMIN_SLOTS, ADMIN_SLOTS);
	ferry_model_write(chip->model, FERRY_REG_IRQ_DELAY, IRQ_DELAY_US);
	ferry_model_write(chip->model, FERRY_REG_CONTROL, FERRY_CONTROL_ENABLE);
}

static void chip_free(struct chip *chip)
{
	if (chip->model)
		ferry_model_destroy(chip->model);
	free(chip->contexts);
	free(chip->queues);
	free(chip);
}

static int chip_start(struct chip *chip, const struct accel_settings *settings)
{
	struct ferry_model_config config = {};
	struct ferry_bus bus = {
		.opaque = chip,
		.read = bus_read,
		.write = bus_write,
		.interrupt = bus_interrupt,
	};
	char *message = NULL, *description;
	struct ferry_chip_list list;

	if (settings_get_chips(&list))
		return -EINVAL;
	config.cpu = ferry_chips_cpu(&list, chip->index, settings->cpu);
	description = ferry_chip_settings(ferry_chips_at(&list, chip->index));
	if (!description)
		return fail_no_memory();
	config.settings = description;
	chip->model = ferry_model_create(&config, &bus, &message);
	free(description);
	if (!chip->model) {
		set_last_error("cannot make the embedded device: %s", message ?: "out of memory");
		free(message);
		return -ENODEV;
	}
	enable(chip);
	chip->contexts = calloc(chip->info.contexts, sizeof(*chip->contexts));
	chip->queues = calloc(chip->info.queues, sizeof(*chip->queues));
	if (!chip->contexts || !chip->queues)
		return fail_no_memory();
	return thread_start(&chip->watchdog, "accel-watchdog", watchdog_run, chip);
}

static int chip_new(unsigned int index, const struct accel_settings *settings)
{
	struct chip *chip = malloc(sizeof(*chip));
	int error;

	if (!chip)
		return fail_no_memory();
	*chip = (struct chip){
		.index = index,
		.timeout_ms = settings->timeout_ms,
		.irq_lock = PTHREAD_MUTEX_INITIALIZER,
		.irq = { PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER },
		.admin_lock = PTHREAD_MUTEX_INITIALIZER,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.watchdog_wake = PTHREAD_COND_INITIALIZER,
	};
	error = chip_start(chip, settings);
	if (error)
		chip_free(chip);
	else
		chips.open[index] = chip;
	return error;
}

int chip_open(unsigned int index, const struct accel_settings *settings, struct chip **chip)
{
	int error;

	pthread_mutex_lock(&chips.lock);
	error = chips.open[index] ? 0 : chip_new(index, settings);
	if (!error) {
		*chip = chips.open[index];
		(*chip)->opens++;
	}
	pthread_mutex_unlock(&chips.lock);
	return error;
}

void chip_close(struct chip *chip)
{
	bool last;

	pthread_mutex_lock(&chips.lock);
	last = !--chip->opens;
	if (last)
		chips.open[chip->index] = NULL;
	pthread_mutex_unlock(&chips.lock);
	if (!last)
		return;

	pthread_mutex_lock(&chip->lock);
	chip->closing = true;
	pthread_cond_signal(&chip->watchdog_wake);
	pthread_mutex_unlock(&chip->lock);
	pthread_join(chip->watchdog, NULL);
	chip_free(chip);
}
