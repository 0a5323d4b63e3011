/* SPDX-License-Identifier: MIT */
/*
 * Devices, contexts and buffers, and the table that each back end fills in.
 *
 * The library has five layers, and calls go only to the same or an earlier one:
 *
 *  1. What needs no device: errors, the clock, threads, settings and image files.
 *  2. The objects' references, fences, jobs and the trace.
 *  3. A job's way: seeing it end, handing it over, waiting for it and staging it.
 *  4. The calls that programs make on events, queues, images and kernels.
 *  5. The two back ends, and device.c, which chooses one.
 *
 * The way up is through struct backend, and through the threads that a queue is made with.
 */
#ifndef ACCEL_OBJECTS_H
#define ACCEL_OBJECTS_H

#include "ferry_hw.h"
#include "fork.h"
#include "util.h"

#define MAX_KERNEL_NAME 128

struct fence;
struct ferry_chip_list;
struct job;

struct accel_device {
	atomic_uint refs;
	unsigned int generation;
	unsigned int index;
	const struct backend *backend;
	void *priv;
	struct accel_device_info info;
	struct ferry_chip_info chip;
	struct ferry_chip_timing timing;
	/* In chip time: how far its clock has been put forward, and when its last launch ends. */
	_Atomic uint64_t skew_ns;
	_Atomic uint64_t busy_until_ns;
};

/**
 * struct report - Where the launch that failed a context stood. The strings may be NULL.
 * @brief: In a few words.
 * @full: In whole lines, each indented.
 * @flags: ``FERRY_CRASH_*``.
 */
struct report {
	char *brief;
	char *full;
	uint32_t flags;
};

struct accel_context {
	atomic_uint refs;
	unsigned int generation;
	struct accel_device *device;
	void *priv;
	atomic_bool failed;

	/* Taken before any queue's lock. */
	pthread_mutex_t queues_lock;
	LIST_HEAD(, accel_queue) queues;
	unsigned int queue_count;

	/* Images take turns on the one queue that is set aside for them. */
	pthread_mutex_t image_lock;
	uint64_t last_image_id;

	/* Taken last. It covers the checker's fields of the buffers. */
	pthread_mutex_t shadow_lock;
	LIST_HEAD(, accel_buffer) shadowed;

	/* Taken last. */
	pthread_mutex_t culprit_lock;
	char culprit[MAX_KERNEL_NAME];
	atomic_bool culprit_known;
	struct report report;
	/* What accel_context_get_report() gives, once it has been asked. */
	char *explanation;
};

enum buffer_kind {
	BUFFER_DEVICE,
	BUFFER_HOST,
	BUFFER_POINTER,
	BUFFER_IMPORTED,
};

struct accel_buffer {
	atomic_uint refs;
	unsigned int generation;
	struct accel_context *context;
	enum buffer_kind kind;
	bool read_only;
	/* Others can reach it as a dma-buf, so its jobs take part in implicit fencing. */
	atomic_bool shared;
	/* The dma-buf of BUFFER_IMPORTED. */
	int fd;
	uint64_t size;
	uint64_t address;
	void *pointer;
	union {
		struct range *range;
		uint32_t handle;
	};

	/* For the checker: see check/shadow.c. The last bytes are unset until it has a shadow. */
	uint64_t unset_bytes;
	struct accel_buffer *shadow;
	LIST_ENTRY(accel_buffer) shadowed;
	/* It may be written where the checker cannot see, so all of it counts as initialised. */
	atomic_bool untracked;
};

/* How a job ended. */
struct outcome {
	uint64_t start_ns;
	uint64_t end_ns;
	int error;
	bool guilty;
	/* Only its dependency failed, and its context did not. */
	bool skipped;
	uint32_t engines;
};

struct backend {
	int (*device_count)(const struct accel_settings *settings);
	int (*device_open)(struct accel_device *device, unsigned int index,
			   const struct accel_settings *settings);
	void (*device_close)(struct accel_device *device);
	int (*device_time)(struct accel_device *device, uint64_t *ns);

	int (*context_create)(struct accel_context *context);
	void (*context_destroy)(struct accel_context *context);
	/* Fill in all but the message. */
	void (*context_fault)(struct accel_context *context, struct accel_fault *fault);
	/* Read a failed context's device @buffer, or with NULL its crash record. No queue is used. */
	int (*read_remains)(struct accel_context *context, struct accel_buffer *buffer,
			    uint64_t offset, void *to, uint64_t size);

	/*
	 * Give it an address, and a pointer unless it is device memory. Device memory that comes
	 * with an address gets the lowest that fits from there up.
	 */
	int (*buffer_create)(struct accel_buffer *buffer);
	void (*buffer_destroy)(struct accel_buffer *buffer);
	int (*buffer_export)(struct accel_buffer *buffer);

	int (*queue_create)(struct accel_queue *queue);
	void (*queue_destroy)(struct accel_queue *queue);
	/* Can the device itself hold a job of @queue back for @fence, and fail it with @fence? */
	bool (*can_follow)(struct accel_queue *queue, const struct fence *fence);
	/*
	 * Start at least one of @count jobs, and give each its point. A job may use up
	 * a point for each of its dependencies too. Return how many were started.
	 */
	int (*submit)(struct accel_queue *queue, struct job **jobs, unsigned int count);
	/* Look, without asking the driver. With no @outcome, the queue's lock is not held. */
	bool (*ended)(struct accel_queue *queue, uint64_t point, struct outcome *outcome);
	/* Return 0, -ETIME, or an error that says that the point will never end. */
	int (*wait)(struct accel_queue *queue, uint64_t point, uint64_t deadline);
	/* Optional. Give a sync_file for a job that was handed over, or -EOPNOTSUPP. */
	int (*export_fence)(struct fence *fence);
};

extern const struct backend drm_backend;
extern const struct backend embedded_backend;

/* The chip that the environment describes. */
int settings_get_chips(struct ferry_chip_list *chips);

/* @context_bytes is the limit on each context's device memory, or 0 for none. */
void device_describe_chip(struct accel_device *device, const struct ferry_chip_info *chip,
			  const struct ferry_chip_timing *timing, uint64_t context_bytes);

/* Let finished jobs go, with the memory that they keep alive. Say if others are in flight. */
bool context_reap(struct accel_context *context);
/* @culprit is the guilty job's kernel, "" if it has none, or NULL for any other job. */
void context_note_failure(struct accel_context *context, const char *culprit);
/* Leave the context's fault for accel_last_error(), and return @error. */
int context_explain(struct accel_context *context, int error);

/* The first takes no queue's lock. The second reaps, if that may make room. */
int buffer_try_new(struct accel_context *context, const struct accel_buffer *wanted,
		   struct accel_buffer **buffer);
int buffer_new(struct accel_context *context, const struct accel_buffer *wanted,
	       struct accel_buffer **buffer);
int check_host_range(void *pointer, uint64_t size, bool write);
/* Fill the start of a device buffer, and wait for that. No job of the program's is in the way. */
int buffer_upload(struct accel_buffer *buffer, const void *data, size_t size);

#endif /* ACCEL_OBJECTS_H */
