// SPDX-License-Identifier: MIT
/* The life of a chip: making, resetting and destroying it. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "chip.h"
#include "quantity.h"

void chip_mistake(struct ferry_model *model, enum ferry_mistake mistake, uint64_t value)
{
	if (model->bus.mistake)
		model->bus.mistake(model->bus.opaque, mistake, value);
}

/* Is this fault to be faked now? That uses up one of its count. */
bool chip_injects_locked(struct ferry_model *model, enum ferry_injection kind)
{
	if (!model->inject[kind])
		return false;
	model->inject[kind]--;
	return true;
}

void ferry_model_inject(struct ferry_model *model, enum ferry_injection kind, uint32_t count)
{
	pthread_mutex_lock(&model->lock);
	model->inject[kind] = count;
	pool_wake_locked(&model->irq.pool);
	pool_wake_locked(&model->admin.pool);
	pthread_mutex_unlock(&model->lock);
}

uint32_t ferry_model_injections_left(struct ferry_model *model, enum ferry_injection kind)
{
	uint32_t count;

	pthread_mutex_lock(&model->lock);
	count = model->inject[kind];
	pthread_mutex_unlock(&model->lock);
	return count;
}

void ferry_model_reset(struct ferry_model *model)
{
	uint64_t reset;

	pthread_mutex_lock(&model->lock);
	admin_reset_locked(model);
	reset = model->admin.resets_asked;
	while (model->admin.resets_done < reset)
		pthread_cond_wait(&model->settled, &model->lock);
	pthread_mutex_unlock(&model->lock);
}

static bool start_threads(struct ferry_model *model)
{
	for (unsigned int i = 0; i < CHIP_ENGINES; i++) {
		struct worker *engine = &model->engines[i];

		engine->engine = i;
		engine->buffer = malloc(ENGINE_BUFFER_BYTES + FERRY_MAX_PATTERN_BYTES);
		if (!engine->buffer ||
		    !worker_start(engine, model, &model->copies, queues_run_locked, "ferry-copy"))
			return false;
	}
	return worker_start(&model->irq.worker, model, &model->irq.pool, irq_run_locked,
			    "ferry-irq") &&
	       worker_start(&model->admin.worker, model, &model->admin.pool, admin_run_locked,
			    "ferry-admin");
}

void ferry_model_destroy(struct ferry_model *model)
{
	if (model->admin.worker.started)
		ferry_model_reset(model);

	worker_join(&model->admin.worker);
	worker_join(&model->irq.worker);
	for (unsigned int i = 0; i < CHIP_ENGINES; i++) {
		worker_join(&model->engines[i]);
		free(model->engines[i].buffer);
	}
	free(model->firmware);
	free(model);
}

struct ferry_model *ferry_model_create(const struct ferry_model_config *config,
				       const struct ferry_bus *bus, char **error)
{
	struct ferry_model *model = calloc(1, sizeof(*model));

	if (!model) {
		config_error(error, "no memory for the Ferry model");
		return NULL;
	}
	model->bus = *bus;
	pthread_mutex_init(&model->lock, NULL);
	pthread_cond_init(&model->settled, NULL);
	pool_init(&model->copies);
	pool_init(&model->admin.pool);
	pool_init(&model->irq.pool);

	if (config_apply(model, config, error)) {
		if (start_threads(model))
			return model;
		config_error(error, "cannot start the Ferry model's threads: %s", strerror(errno));
	}
	ferry_model_destroy(model);
	return NULL;
}
