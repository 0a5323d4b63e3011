/* SPDX-License-Identifier: MIT */
/*
 * Queues and their jobs.
 *
 * A job goes from its queue's backlog to the flight list when it is handed to the
 * device. Nearly always the call that made it does that at once. It stays behind
 * while a batch is open, the ring is full, it has a dependency that the device
 * cannot follow, or it must be staged; the queue's feeder thread sees to those.
 *
 * Whoever next looks at the queue reaps the jobs that have ended. The watcher
 * thread looks on behalf of callbacks. Both threads start on first need.
 */
#ifndef ACCEL_QUEUE_H
#define ACCEL_QUEUE_H

#include <semaphore.h>

#include "fence.h"
#include "objects.h"

#define QUEUE_SLOTS 1024
#define QUEUE_PACKET_BYTES (256U << 10)
/* After the packets, their buffer has this much for staging when no other buffer can be made. */
#define QUEUE_RESERVE_BYTES (64U << 10)
/* The device's max_args_bytes. A kernel's slots and their padding take up to four times as much. */
#define MAX_DECLARED_ARGS_BYTES (FERRY_MAX_ARGS_BYTES / 4)
/* The most jobs handed over at a time, and the most dependencies of each. */
#define SUBMIT_JOBS 256
#define SUBMIT_DEPENDENCIES 16

/* Which ends of a job's descriptor are plain pointers that could not be pinned. */
#define STAGE_SRC (1U << 0)
#define STAGE_DST (1U << 1)
/* Or the job has no descriptor, and collects the steps of the launch before it. */
#define STAGE_COLLECT (1U << 2)

/* Where a traced launch's records will arrive. */
struct job_trace {
	bool fetched;
	uint32_t kernel;
	uint32_t slot;
	uint32_t spans;
	uint64_t offset;
	uint64_t ring_end;
};

enum job_check {
	JOB_UNCHECKED,
	/* A launch that is in the ledger only to tell whether it fails. */
	JOB_LEFT_OUT,
	JOB_CHECKED,
	/* A checked launch that has its packets for the log. */
	JOB_FETCHES_LOG,
};

struct job {
	TAILQ_ENTRY(job) link;
	struct fence *fence;
	struct fence_set dependencies;
	/* What it keeps alive. A copy or a fill writes only the first. */
	struct accel_buffer **buffers;
	unsigned int buffer_count;
	unsigned int staged;
	/* A launch's, or NULL. */
	char *name;
	struct accel_image *image;

	void *packets;
	uint32_t packet_bytes;
	/* Where the packets were put for the device, and the ring's head after them. */
	uint64_t packet_address;
	uint64_t packet_end;
	struct job_trace trace;
	enum job_check check;

	/* For a launch in chip time, and the job that follows it; see timed.c. */
	struct counted_kernel *counted;
	struct job *follower;
	struct fence *launched;
	int (*collect)(struct accel_queue *queue, struct job *job);
};

TAILQ_HEAD(job_list, job);

struct accel_queue {
	/* Fences keep the structure and @device. Only @users keeps @context and @priv. */
	atomic_uint refs;
	atomic_uint users;
	sem_t unused;
	unsigned int generation;
	struct accel_device *device;
	const struct backend *backend;
	struct accel_context *context;
	uint32_t flags;
	void *priv;
	LIST_ENTRY(accel_queue) link;

	pthread_mutex_t lock;
	pthread_cond_t handed_over;
	struct job_list backlog;
	struct job_list flight;
	/* The next job's. */
	struct fence_set dependencies;
	/* Job numbers: the newest, and the newest that no batch holds back. */
	uint64_t last_number;
	uint64_t released;
	unsigned int batch_depth;
	uint64_t last_point;
	uint64_t reaped_point;
	/* Why nothing in flight will end by itself, or 0. */
	int lost;
	/* The first job to fail since accel_queue_finish(). */
	int error;

	struct accel_buffer *packets;
	struct ring packet_ring;
	struct tracer *tracer;
	struct check_log *check_log;
	/* Both are made for its first launch in chip time. */
	struct accel_buffer *count_ring;
	struct timer *_Atomic timer;

	struct helper feeder;
	struct helper watcher;
	/* The jobs whose fences have watches. */
	size_t watched;
	bool closing;
	struct accel_buffer *bounce;
};

static inline bool is_long_running(const struct accel_queue *queue)
{
	return queue->flags & ACCEL_QUEUE_LONG_RUNNING;
}

int queue_new(struct accel_context *context, uint32_t flags, struct accel_queue **queue);
void queue_put(struct accel_queue *queue);
/* Keep a queue from being destroyed, briefly. If that fails, all its jobs have ended. */
bool queue_enter(struct accel_queue *queue);
void queue_leave(struct accel_queue *queue);

struct job *job_new(size_t packet_bytes, size_t buffers, const char *name);
void job_hold(struct job *job, struct accel_buffer *buffer);
void job_free(struct job *job);
/* Take over @job and its follower, even on failure. */
int queue_add(struct accel_queue *queue, struct job *job, accel_event *handle);

void queue_wait_handed_over(struct accel_queue *queue, struct fence *fence);
int queue_watch(struct accel_queue *queue, struct fence *fence, struct watch *watch);
void queue_unwatch(struct accel_queue *queue, struct fence *fence, struct watch *watch);

/* The two helper threads of a queue, which is their @data. */
void *run_feeder(void *data);
void *run_watcher(void *data);

/* The queue's lock is held for the rest. Those that sleep drop it meanwhile. */
void queue_reap(struct accel_queue *queue);
/* Sleep until a point in flight has ended, and reap. Return false at the deadline. */
bool queue_sleep(struct accel_queue *queue, uint64_t point, uint64_t deadline, bool spin);
/* Return a dependency that the host must wait for before @job can go, if there is any. */
struct fence *queue_find_obstacle(struct accel_queue *queue, struct job *job);
/* Hand over all that can go without waiting. Return the job that is stuck, if any. */
struct job *queue_pump(struct accel_queue *queue);
/* Let the jobs up to @number leave their batch, and hand over those that can go. */
void queue_release(struct accel_queue *queue, uint64_t number);
/* Start a job that is in no list and has no dependency, on a queue with room for it. */
void queue_hand_over(struct accel_queue *queue, struct job *job);
/* Move the data of the backlog's first job, and leave it empty. The lock is not held. */
int stage(struct accel_queue *queue, struct job *job);

#endif /* ACCEL_QUEUE_H */
