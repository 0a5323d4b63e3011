/* SPDX-License-Identifier: MIT */
#ifndef FERRY_DRIVER_H
#define FERRY_DRIVER_H

#include <pthread.h>
#include <stdbool.h>

#include <accel.h>

#include "kernels.h"
#include "pocl_cl.h"

/**
 * DOC: Driver
 *
 * Each OpenCL context has a context on each of its devices. A command becomes
 * a job on one of that context's queues (transfer.c, launch.c), as soon as all
 * that it depends on has a fence, and ends when its own fence has signalled
 * (schedule.h).
 *
 * Locks nest in this order: PoCL's memory object, command queue and event;
 * &ferry_context.start_lock; then either &ferry_context.lock or the scheduler's.
 */

/* As FERRY_POCL_DEVICES names it. */
#define FERRY_DRIVER_NAME "ferry"

/* A context's queues of one priority. More would only wait for the same cores and copy engines. */
#define FERRY_PRIORITY_QUEUES 8
#define FERRY_PRIORITIES 3
#define FERRY_CONTEXT_QUEUES (FERRY_PRIORITIES * FERRY_PRIORITY_QUEUES)

/* Launches with logs that a context has in flight, as each takes device memory. */
#define FERRY_LOGGING_LAUNCHES 4

/**
 * struct ferry_device - What a cl_device_id's data points to.
 * @accel: The device.
 * @info: Its description.
 * @target: Its cores, as the compiler sees them.
 * @mode: How it runs work-groups.
 * @available: What CL_DEVICE_AVAILABLE reads.
 * @name: What CL_DEVICE_NAME reads.
 */
struct ferry_device {
	struct accel_device *accel;
	struct accel_device_info info;
	struct ferry_target *target;
	enum ferry_mode mode;
	cl_bool available;
	char name[2 * ACCEL_NAME_SIZE + sizeof(" ()")];
};

/**
 * struct ferry_queue - A queue of the device. The scheduler's lock covers its lists.
 * @accel: The queue, or NULL until it is first needed.
 * @commands: What it was given and is not yet retired, oldest first.
 * @waiters: The threads that wait for its commands, but for &ferry_context.launch_waiters.
 * @prev: In the scheduler's list of queues that have @commands.
 * @next: Likewise.
 */
struct ferry_queue {
	struct accel_queue *accel;
	struct ferry_cl_command *commands;
	struct ferry_waiter *waiters;
	struct ferry_queue *prev, *next;
};

/**
 * struct ferry_context - One device's part of an OpenCL context.
 * @cl: The OpenCL context.
 * @device: The device.
 * @accel: The device's context.
 * @error: What clFinish() returns: CL_SUCCESS until the context has failed. Atomic.
 * @has_large_fixed_buffer: It has had one (address.h) above ``FERRY_SMALL_BUFFER_BYTES``.
 * @start_lock: Keeps each queue's commands in the order of its jobs.
 * @queues: The queues that carry commands, grouped by priority, lowest first.
 * @turn: Takes @queues in turn once all are busy.
 * @logging_launches: The launches with logs in flight, under the scheduler's lock.
 * @starved: Commands that wait for @logging_launches to fall, under the same lock.
 * @launch_waiters: The threads that wait for launches with no dependency, by priority and
 *	under that lock too.
 * @lock: Covers the rest.
 * @log_queue: Reads logs back, or NULL until it is first needed.
 * @spare_logs: Logs that no launch is using.
 */
struct ferry_context {
	cl_context cl;
	struct ferry_device *device;
	struct accel_context *accel;
	cl_int error;
	_Atomic bool has_large_fixed_buffer;

	pthread_mutex_t start_lock;
	struct ferry_queue queues[FERRY_CONTEXT_QUEUES];
	unsigned int turn;
	unsigned int logging_launches;
	struct ferry_cl_command *starved;
	struct ferry_waiter *launch_waiters[FERRY_PRIORITIES];

	pthread_mutex_t lock;
	struct accel_queue *log_queue;
	struct ferry_log_buffer *spare_logs;
};

/**
 * enum ferry_command_state - Where a command is in its life.
 * @FERRY_COMMAND_HELD: It waits for something that is no fence, such as a user event.
 * @FERRY_COMMAND_STARTING: A thread is handing it to the device.
 * @FERRY_COMMAND_STARTED: It has a fence and a queue.
 * @FERRY_COMMAND_RETIRING: A thread is ending its event.
 * @FERRY_COMMAND_RETIRED: Its callbacks are posted, and it holds nothing.
 */
enum ferry_command_state {
	FERRY_COMMAND_HELD,
	FERRY_COMMAND_STARTING,
	FERRY_COMMAND_STARTED,
	FERRY_COMMAND_RETIRING,
	FERRY_COMMAND_RETIRED,
};

/**
 * struct ferry_cl_command - What an event's data points to.
 * @event: The event.
 * @context: Where it runs.
 * @launch: A kernel's launch, or NULL for other commands.
 * @task: What it does if PoCL does not know its kind (task.h), or NULL.
 * @launches: It runs kernels, as a launch or as a task.
 * @error: Why it could not be started, or CL_SUCCESS.
 * @fence: Its jobs' end.
 * @guard_count: The length of @guards.
 * @guards: While a @fallible command is starting, the fences that it waits for.
 * @last_callback: Once it has retired, the number of the newest callback of any command then.
 * @state: The scheduler's lock covers this and the rest.
 * @queue: Where it was started.
 * @started: When it was, by the scheduler's clock, or 0.
 * @line: Once it has started, the list of waiters that those for it join, earliest command first.
 * @ready: When it had no dependency left and was its queue's oldest, or 0.
 * @retiring: When a thread began to retire it.
 * @unblocked: Every event that it depends on has ended.
 * @running: Its event has been made to read CL_RUNNING.
 * @marking: That is under way, so it must not retire and post later callbacks first.
 * @watched: Its fence will wake the scheduler's thread.
 * @logging: It counts in &ferry_context.logging_launches.
 * @fallible: It can fail on the device while its context goes on, or follows one that can.
 * @list: The one list that it is in, or NULL.
 * @prev: In @list.
 * @next: Likewise.
 */
struct ferry_cl_command {
	cl_event event;
	struct ferry_context *context;
	struct ferry_launch_command *launch;
	struct ferry_task *task;
	bool launches;
	cl_int error;
	accel_event fence;
	size_t guard_count;
	const accel_event *guards;
	uint64_t last_callback;

	enum ferry_command_state state;
	struct ferry_queue *queue;
	uint64_t started;
	struct ferry_waiter **line;
	uint64_t ready;
	uint64_t retiring;
	bool unblocked;
	bool running;
	bool marking;
	bool watched;
	bool logging;
	bool fallible;
	struct ferry_cl_command **list;
	struct ferry_cl_command *prev, *next;
};

/*
 * A fence that fails cancels only the job that depends on it, which is a command's first. So a
 * command calls this before each later job that must not run after such a failure.
 */
static inline int ferry_command_guard(const struct ferry_cl_command *command,
				      struct accel_queue *queue)
{
	return command->guards ? accel_queue_depend(queue, command->guard_count, command->guards) :
				 0;
}

/* A device's description, or NULL if it is another driver's. */
static inline struct ferry_device *ferry_device_of(cl_device_id cl)
{
	return strcmp(cl->ops->device_name, FERRY_DRIVER_NAME) ? NULL : cl->data;
}

static inline cl_int ferry_event_status(cl_event event)
{
	cl_int status;

	POCL_LOCK_OBJ(event);
	status = event->status;
	POCL_UNLOCK_OBJ(event);
	return status;
}

/*
 * PoCL forgets a command that has ended, so what is enqueued after a failed wait for a semaphore
 * would run on data that was never produced. Such a queue has this for its error, and fails every
 * new command, until clFinish() has told the program.
 */
#define FERRY_QUEUE_HALTED CL_INVALID_SEMAPHORE_KHR

static inline bool ferry_is_halted(cl_command_queue queue)
{
	return __atomic_load_n(&queue->error, __ATOMIC_RELAXED) == FERRY_QUEUE_HALTED;
}

/* callback.c */
void ferry_callback_init_ops(struct pocl_device_ops *ops);
void ferry_callback_call(void (*function)(void *data), void *data);
void ferry_callback_post(struct ferry_cl_command *command, void (*function)(void *data),
			 void *data);
void ferry_callback_note_retired(struct ferry_cl_command *command);
void ferry_callback_await_command(const struct ferry_cl_command *command);
void ferry_callback_await_queue(cl_command_queue queue);

/* command.c */
struct ferry_cl_command *ferry_command_of(cl_event event);

/* context.c */
void ferry_context_init_ops(struct pocl_device_ops *ops);
struct ferry_context *ferry_context_of(cl_context cl, cl_device_id device);
void ferry_context_report(struct ferry_context *context, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
cl_int ferry_context_error(struct ferry_context *context, int err, const char *action);

/* device_type.c */
void ferry_device_type_init_ops(struct pocl_device_ops *ops);

/* entry_points.c */
void ferry_entry_points_init_ops(struct pocl_device_ops *ops);
bool ferry_has_whole_platform(void);

/* queries.c */
void ferry_queries_init_ops(struct pocl_device_ops *ops);
cl_device_type ferry_device_type_wanted(void);

/* launch.c */
void ferry_launch_init_ops(struct pocl_device_ops *ops);
cl_int ferry_launch_create(struct ferry_cl_command *command);
bool ferry_launch_has_logs(const struct ferry_launch_command *launch);
const struct accel_kernel_info *ferry_launch_info(const struct ferry_launch_command *launch);
const cl_mem *ferry_launch_written(const struct ferry_launch_command *launch, size_t *count);
int ferry_launch_start_job(const struct ferry_launch_command *launch, const _cl_command_node *node,
			   const struct ferry_log_buffer *log, struct accel_queue *queue,
			   accel_event *fence);
void ferry_launch_free(struct ferry_launch_command *launch);
int ferry_launch_start(struct ferry_cl_command *command, struct accel_queue *queue);
cl_int ferry_launch_deliver(struct ferry_cl_command *command);
cl_int ferry_launch_end(struct ferry_cl_command *command, cl_int status);

/* memory.c */
void ferry_memory_init_ops(struct pocl_device_ops *ops);

static inline struct accel_buffer *ferry_memory_buffer(const pocl_mem_identifier *id)
{
	return id->mem_ptr;
}

/* The object that has the bytes of a sub-buffer or of an image of a buffer; otherwise @mem. */
static inline cl_mem ferry_memory_storage(cl_mem mem)
{
	while (mem->parent)
		mem = mem->parent;
	return mem;
}

static inline size_t ferry_pixel_bytes(cl_mem image)
{
	return image->image_elem_size * image->image_channels;
}

/* The bytes from one y to the next. In a 1D array, y counts images, which are slices. */
static inline size_t ferry_line_pitch(cl_mem image)
{
	return image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? image->image_slice_pitch :
							    image->image_row_pitch;
}

static inline size_t ferry_pixel_offset(cl_mem image, const size_t at[3])
{
	return at[0] * ferry_pixel_bytes(image) + at[1] * ferry_line_pitch(image) +
	       at[2] * image->image_slice_pitch;
}

/* The priority of a command that has a queue, counted from 0 for the lowest. */
static inline unsigned int ferry_command_priority(const struct ferry_cl_command *command)
{
	return (command->queue - command->context->queues) / FERRY_PRIORITY_QUEUES;
}

/* queue.c */
struct ferry_queue *ferry_queue_choose(const struct ferry_cl_command *command);
int ferry_queue_start(struct ferry_queue *queue, struct ferry_cl_command *command, size_t count,
		      const accel_event *fences);

/* schedule.c */
void ferry_schedule_init_ops(struct pocl_device_ops *ops);
int ferry_schedule_init(void);

/* transfer.c */
cl_mem ferry_transfer_destination(const _cl_command_node *node);
int ferry_transfer_start_job(const _cl_command_node *node, struct accel_queue *queue,
			     accel_event *fence);
int ferry_transfer_start(const _cl_command_node *node, struct accel_queue *queue,
			 accel_event *fence);

#endif /* FERRY_DRIVER_H */
