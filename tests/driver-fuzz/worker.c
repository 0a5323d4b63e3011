// SPDX-License-Identifier: MIT
/* A process whose threads take random steps. */
#include <linux/capability.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "machine.h"
#include "post.h"
#include "steps.h"
#include "worker.h"

/* The time between signals is what this many steps have lately taken, within these bounds. */
#define STEPS_BETWEEN_SIGNALS 16
#define LEAST_SIGNAL_GAP_US 30000
#define MOST_SIGNAL_GAP_US 500000

struct thread {
	pthread_t id;
	const struct round *round;
	/* Unique in the round, and never 0. */
	uint64_t number;
};

static struct {
	void (*take)(struct context *context);
	unsigned int weight;
} steps[] = {
	{ step_open, 1 },	   { step_close, 2 },	       { step_query, 2 },
	{ step_observe, 1 },	   { step_buffer_create, 6 },  { step_large_buffer, 1 },
	{ step_buffer_close, 2 },  { step_buffer_export, 6 },  { step_buffer_import, 6 },
	{ step_reshape, 3 },	   { step_touch, 4 },	       { step_queue_create, 3 },
	{ step_queue_destroy, 1 }, { step_submit, 40 },	       { step_wait, 6 },
	{ step_point_export, 6 },  { step_syncobj_create, 2 }, { step_syncobj_change, 3 },
	{ step_syncobj_share, 6 }, { step_sync_file, 4 },      { step_dmabuf_fences, 5 },
	{ step_send, 4 },	   { step_receive, 4 },	       { step_read_remains, 4 },
};

static unsigned int total_weight;
/* One counter for each process, shared with the parent, and this process's own among them. */
static atomic_uint *progress, *own_progress;

void workers_create(void)
{
	progress = mmap(NULL, MOST_PROCESSES * sizeof(*progress), PROT_READ | PROT_WRITE,
			MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	must(progress != MAP_FAILED);
}

unsigned int worker_progress(unsigned int process)
{
	return progress[process];
}

/* Each round favours some steps and leaves others out, which reaches states that no even mix does. */
static void choose_weights(uint64_t seed)
{
	static const unsigned int factors[] = { 0, 1, 1, 1, 4 };

	dice_seed(seed, 0);
	for (size_t i = 0; i < COUNT_OF(steps); i++) {
		steps[i].weight *= ANY_OF(factors) + (steps[i].take == step_submit);
		total_weight += steps[i].weight;
	}
}

static void take_step(void)
{
	unsigned int left = roll(total_weight);
	size_t i = 0;

	while (left >= steps[i].weight)
		left -= steps[i++].weight;
	steps[i].take(&ANY_OF(contexts));
}

/* The dice start anew at each step, so one step's outcome does not shift the later choices. */
static void *run_thread(void *argument)
{
	const struct thread *thread = argument;

	for (unsigned int step = 0; step < thread->round->steps; step++) {
		dice_seed(thread->round->seed, thread->number << 32 | step);
		world_lock();
		take_step();
		world_unlock();
		++*own_progress;
	}
	return NULL;
}

static void drop_capabilities(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {};

	must(!syscall(SYS_capset, &header, none));
}

static void interrupt(int signal)
{
	/* To have run at all is enough: the system call in progress returns EINTR. */
}

/* The signals try the driver's paths for EINTR, and end a wait whose deadline was damaged. */
static void join_threads(const struct thread *threads, unsigned int count)
{
	unsigned int gap_us = LEAST_SIGNAL_GAP_US;

	for (unsigned int joined = 0; joined < count;) {
		unsigned int before = *own_progress;

		if (!pthread_tryjoin_np(threads[joined].id, NULL)) {
			joined++;
			continue;
		}
		usleep(gap_us);
		gap_us = gap_us * STEPS_BETWEEN_SIGNALS / (*own_progress - before + 1);
		gap_us = MIN(MAX(gap_us, LEAST_SIGNAL_GAP_US), MOST_SIGNAL_GAP_US);
		for (unsigned int i = joined; i < count; i++)
			pthread_kill(threads[i].id, SIGUSR1);
	}
}

/* A shared fence must signal although its context stays open, whatever its job waits for. */
static void await_shared_fences(void)
{
	/* poll() returns at once for a slot that is empty. */
	for (unsigned int slot = 0; slot < SLOTS; slot++) {
		bool shared_fence_signals = is_readable(slot_fd(FD_SYNC_FILE, slot), PATIENCE_MS);

		must(shared_fence_signals);
		++*own_progress;
	}
}

pid_t worker_start(const struct round *round, unsigned int process)
{
	struct thread threads[MOST_THREADS];
	pid_t child = fork();

	must(child >= 0);
	if (child)
		return child;

	own_progress = &progress[process];
	must(!sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = interrupt }, NULL));
	if (process % 2)
		drop_capabilities();
	choose_weights(round->seed);
	dice_seed(round->seed, 1 + process);
	world_lock();
	for (unsigned int slot = 0; slot < SLOTS; slot++) {
		step_open(&contexts[slot]);
		++*own_progress;
	}
	world_unlock();

	for (unsigned int i = 0; i < round->threads; i++) {
		threads[i] = (struct thread){ .round = round,
					      .number = 1 + process * MOST_THREADS + i };
		must(!pthread_create(&threads[i].id, NULL, run_thread, &threads[i]));
	}
	join_threads(threads, round->threads);

	if (one_in(2))
		await_shared_fences();
	/* The parent checks that these signal. */
	for (unsigned int slot = 0; slot < SLOTS; slot++)
		post_send(FD_SYNC_FILE, slot);
	_exit(0);
}
