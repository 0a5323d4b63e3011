// SPDX-License-Identifier: MIT
/* In place of model/cores.c: a thread that hands each launch to rig.cores. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "cores.h"
#include "rig.h"

struct cores {
	struct ferry_mailbox mailbox;
	pthread_t thread;
	atomic_bool stop;
	_Atomic(enum ferry_cause) death;
};

static void *play(void *argument)
{
	/* A script may scribble on the counters, so a post is not sure to wake this. */
	const struct timespec nap = { .tv_nsec = 1000000 };
	struct cores *cores = argument;
	uint32_t seen = 0;

	while (!cores->stop && !cores->death) {
		if (!ferry_signal_wait(&cores->mailbox.request, seen, &nap) || cores->stop)
			continue;
		seen = ferry_signal_read(&cores->mailbox.request);
		cores->death = rig.cores(&cores->mailbox);
	}
	return NULL;
}

struct cores *cores_start(const char *firmware, const struct ferry_chip_info *chip, int memory_fd)
{
	struct cores *cores = aligned_alloc(_Alignof(struct cores), sizeof(*cores));

	if (!cores)
		return NULL;
	memset(cores, 0, sizeof(*cores));
	if (pthread_create(&cores->thread, NULL, play, cores)) {
		free(cores);
		return NULL;
	}
	rig.live_cores++;
	return cores;
}

struct ferry_mailbox *cores_mailbox(struct cores *cores)
{
	return &cores->mailbox;
}

void cores_post(struct cores *cores, struct ferry_signal *signal)
{
	ferry_signal_post(signal);
}

bool cores_wait(struct cores *cores, struct ferry_signal *signal, uint32_t seen,
		const struct timespec *timeout)
{
	return ferry_signal_wait(signal, seen, timeout);
}

enum ferry_cause cores_death(struct cores *cores)
{
	return cores->death;
}

void cores_halt(struct cores *cores, uint32_t count)
{
}

void cores_stop(struct cores *cores)
{
	/* A test may still be within the post that ended these cores, so they go with the next. */
	static _Atomic(struct cores *) stopped;

	cores->stop = true;
	ferry_signal_post(&cores->mailbox.request);
	pthread_join(cores->thread, NULL);
	free(atomic_exchange(&stopped, cores));
	rig.live_cores--;
}
