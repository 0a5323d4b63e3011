/* SPDX-License-Identifier: MIT */
/* Fences, and the events that are sets of them. */
#ifndef ACCEL_FENCE_H
#define ACCEL_FENCE_H

#include "util.h"

/* A wish to hear of a fence's end. @fire runs under the fence's lock, and must be brief. */
struct watch {
	LIST_ENTRY(watch) link;
	void (*fire)(struct watch *watch, int status);
};

/* The end of one job, or of an imported descriptor. */
struct fence {
	atomic_uint refs;
	/* ACCEL_PENDING until it has ended. The times are set before it. */
	atomic_int status;
	uint64_t start_ns;
	uint64_t end_ns;

	/* Its queue, whose lock is also the fence's, or NULL if it is imported. */
	struct accel_queue *queue;
	/* Its job's place among all that the queue was given. */
	uint64_t number;
	/* It may fail on its own, where most fail only with their context. */
	bool fallible;
	/* It is a long-running queue's, or is held in the backlog behind one that is. */
	atomic_bool open_ended;
	/* The job has left the backlog, so the next two fields no longer change. */
	atomic_bool handed_over;
	uint64_t point;
	/* Why it never reached the device, or 0. */
	int refusal;

	int fd;
	LIST_HEAD(, watch) watches;
};

/* Fences, each with a reference. */
struct fence_set {
	struct fence **fences;
	size_t count;
	size_t room;
};

struct accel_event_object {
	atomic_uint refs;
	/* Taken before any queue's lock. */
	pthread_mutex_t lock;
	/* Oldest first. Those that have ended are folded into the fields below. */
	struct fence_set set;
	int error;
	/* The fence that gave @error, to explain it. */
	struct fence *failed;
	uint64_t start_ns;
	uint64_t end_ns;
};

static inline struct fence *fence_get(struct fence *fence)
{
	ref_get(&fence->refs);
	return fence;
}

struct fence *fence_new(void);
void fence_put(struct fence *fence);
/* Publish the status and fire the watches. The fence's lock is held. */
void fence_end(struct fence *fence, int status);
/* Return the status, which is ACCEL_PENDING if the deadline came first. 0 only looks. */
int fence_wait(struct fence *fence, uint64_t deadline);
/* Fire @watch when the fence ends, or at once if it has. */
int fence_watch(struct fence *fence, struct watch *watch);
/* After this the watch is not firing, and never will. */
void fence_unwatch(struct fence *fence, struct watch *watch);
int fence_explain(struct fence *fence);

int fence_set_reserve(struct fence_set *set, size_t more);
void fence_set_clear(struct fence_set *set);

/* The same three, for a fence that has no queue. */
int imported_wait(struct fence *fence, uint64_t deadline);
int imported_watch(struct fence *fence, struct watch *watch);
void imported_unwatch(struct fence *fence, struct watch *watch);

/* The program is about to export an event, or to use a dma-buf. */
void sharing_begin(void);
bool sharing_has_begun(void);

bool is_sync_file(int fd);
/* Leave a message for errno, which arose in making a descriptor, and return it negated. */
int fail_descriptor(void);
/* End the imported fence at the other end of @socket, and close this end. */
void send_status(int status, void *socket);

/*
 * Adding a fence takes two steps, so that nothing can fail once its job has started.
 * event_prepare() gives the event, made if need be, locked and with room, or NULL
 * if none is wanted. event_commit() unlocks it; with a NULL @fence it gives up.
 */
int event_prepare(accel_event *handle, accel_event *result);
void event_commit(accel_event *handle, accel_event event, struct fence *fence);
/* Add to @set the fences that decide when @event ends, and how. */
int event_snapshot(accel_event event, struct fence_set *set);

/* As accel_event_add_callback(), but the brief @at_once does not wait for its turn. */
int event_notify(accel_event event, accel_callback at_once, accel_callback function, void *data);

#endif /* ACCEL_FENCE_H */
