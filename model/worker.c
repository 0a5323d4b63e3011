// SPDX-License-Identifier: MIT
/* The model's threads: how they start, sleep, wake and end. */
#include <errno.h>
#include <sched.h>
#include <signal.h>

#include "chip.h"

void pool_init(struct pool *pool)
{
	TAILQ_INIT(&pool->ready);
	pthread_cond_init(&pool->wake, NULL);
}

void pool_wake_locked(struct pool *pool)
{
	/* A spinning worker takes one piece of work without a system call. */
	if (atomic_exchange(&pool->has_work, true) || !pool->spinning)
		pthread_cond_signal(&pool->wake);
}

/* Wait for pool_wake_locked(). Work comes in bursts, so spin before sleeping. */
void pool_sleep_locked(struct worker *worker)
{
	pthread_mutex_t *lock = &worker->model->lock;
	struct pool *pool = worker->pool;

	atomic_store(&pool->has_work, false);
	if (!pool->spinning) {
		uint64_t until = ferry_time_ns() + FERRY_SPIN_NS;

		pool->spinning = true;
		pthread_mutex_unlock(lock);
		while (!atomic_load(&pool->has_work) && ferry_time_ns() < until)
			sched_yield();
		pthread_mutex_lock(lock);
		pool->spinning = false;
	}
	if (!atomic_load(&pool->has_work) && !pool->stop)
		pthread_cond_wait(&pool->wake, lock);
}

static void *worker_main(void *argument)
{
	struct worker *worker = argument;
	struct ferry_model *model = worker->model;

	if (model->bus.thread_start)
		model->bus.thread_start(model->bus.opaque);

	pthread_mutex_lock(&model->lock);
	worker->run_locked(worker);
	pthread_mutex_unlock(&model->lock);

	if (model->bus.thread_end)
		model->bus.thread_end(model->bus.opaque);
	return NULL;
}

/* Returns false with errno set. */
bool worker_start(struct worker *worker, struct ferry_model *model, struct pool *pool,
		  void (*run_locked)(struct worker *worker), const char *name)
{
	pthread_attr_t attributes;
	sigset_t all;
	int error;

	worker->model = model;
	worker->pool = pool;
	worker->run_locked = run_locked;

	/* The program's signals are for its own threads. */
	sigfillset(&all);
	pthread_attr_init(&attributes);
	error = pthread_attr_setsigmask_np(&attributes, &all) ?:
			pthread_create(&worker->thread, &attributes, worker_main, worker);
	pthread_attr_destroy(&attributes);

	worker->started = !error;
	if (worker->started)
		pthread_setname_np(worker->thread, name);
	errno = error;
	return worker->started;
}

/* This stops the worker's whole pool. */
void worker_join(struct worker *worker)
{
	if (!worker->started)
		return;

	pthread_mutex_lock(&worker->model->lock);
	worker->pool->stop = true;
	atomic_store(&worker->pool->has_work, true);
	pthread_cond_broadcast(&worker->pool->wake);
	pthread_mutex_unlock(&worker->model->lock);
	pthread_join(worker->thread, NULL);
	worker->started = false;
}
