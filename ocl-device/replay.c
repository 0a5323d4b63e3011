// SPDX-License-Identifier: MIT
/* Enqueueing a command buffer, as one command whose jobs are one batch. */

#include "accel_check.h"
#include "command_buffer.h"
#include "contents.h"
#include "log.h"

/**
 * struct replay - One run of a command buffer.
 * @task: Its command.
 * @buffer: The command buffer, in which it counts as pending.
 * @timed: If it is profiled on a chip with a clock, an event for each step. Otherwise NULL.
 * @log: Once it has started, the log that all its launches share, if one can print.
 * @part_count: How many launches that can print have started.
 * @parts: Their parts of @log.
 */
struct replay {
	struct ferry_task task;
	struct ferry_command_buffer *buffer;
	accel_event *timed;
	struct ferry_log_buffer *log;
	size_t part_count;
	struct ferry_log_part parts[];
};

static const struct ferry_step *step_of(const struct replay *replay, unsigned int index)
{
	return &g_array_index(replay->buffer->steps, struct ferry_step, index);
}

/*
 * The command's fence leaves out steps that have guards. Each of those can fail by itself, so
 * whatever follows the replay would have to name them all.
 */
static accel_event *fence_of_step(struct ferry_cl_command *command, unsigned int index)
{
	const struct replay *replay = (struct replay *)command->task;

	if (replay->timed)
		return &replay->timed[index];
	return command->guards ? NULL : &command->fence;
}

static int start_step(struct ferry_cl_command *command, struct accel_queue *queue,
		      unsigned int index)
{
	struct replay *replay = (struct replay *)command->task;
	const struct ferry_step *step = step_of(replay, index);
	accel_event *fence = fence_of_step(command, index);
	int err = ferry_command_guard(command, queue);
	struct ferry_log_part *part;

	if (err)
		return err;
	if (!step->launch)
		return ferry_transfer_start_job(step->node, queue, fence);
	if (!ferry_launch_has_logs(step->launch))
		return ferry_launch_start_job(step->launch, step->node, NULL, queue, fence);

	err = ferry_launch_start_job(step->launch, step->node, replay->log, queue, fence);
	if (err)
		return err;
	part = &replay->parts[replay->part_count++];
	return ferry_log_end_part(replay->log, ferry_launch_info(step->launch), part, queue,
				  &command->fence);
}

static int start_jobs(struct ferry_cl_command *command, struct accel_queue *queue)
{
	struct replay *replay = (struct replay *)command->task;
	unsigned int count = replay->buffer->steps->len, started = 0;
	size_t log_size = command->event->queue->device->printf_buffer_size;
	int err = 0, last_err;

	/* The first job takes the dependencies, so the command's fence must cover it. */
	if (replay->task.prints || command->guards || !count)
		err = accel_async_marker(queue, &command->fence);
	if (!err && replay->task.prints)
		err = ferry_log_get(command->context, log_size, &replay->log) ?:
			      ferry_log_clear(replay->log, queue);
	while (!err && started < count)
		err = start_step(command, queue, started++);
	if (!replay->timed && !command->guards)
		return err;

	last_err = accel_queue_depend(queue, replay->timed ? started : 0, replay->timed) ?:
			   accel_async_marker(queue, &command->fence);
	return err ?: last_err;
}

static int start(struct ferry_cl_command *command, struct accel_queue *queue)
{
	const struct ferry_command_buffer *buffer = ((struct replay *)command->task)->buffer;
	const struct ferry_access access = { command->event->command, queue,
					     (cl_mem *)buffer->written->pdata,
					     buffer->written->len };
	int err = ferry_contents_begin(&access);

	accel_batch_begin(queue);
	err = err ?: start_jobs(command, queue);
	accel_batch_end(queue);
	/* After an error too, the steps before it write. */
	ferry_contents_end(&access, command->fence);
	return err;
}

static cl_int deliver(struct ferry_cl_command *command)
{
	struct replay *replay = (struct replay *)command->task;
	cl_int status;

	if (!replay->log)
		return CL_SUCCESS;
	status = ferry_log_print_parts(command->context, replay->log, replay->parts,
				       replay->part_count);
	ferry_log_put(command->context, replay->log);
	return status;
}

/* The host takes its time between launches, so the duration is the sum of the steps' own. */
static void count_chip_time(const struct replay *replay, cl_event event)
{
	uint64_t start_ns, end_ns;

	event->time_start = event->time_end;
	for (unsigned int i = 0; i < replay->buffer->steps->len; i++) {
		if (!accel_event_get_times(replay->timed[i], &start_ns, &end_ns))
			event->time_start -= end_ns - start_ns;
	}
}

/* Returns the command buffer if it must now be freed. */
static struct ferry_command_buffer *free_replay(struct replay *replay)
{
	struct ferry_command_buffer *buffer = replay->buffer;
	bool unused;

	for (unsigned int i = 0; replay->timed && i < buffer->steps->len; i++)
		accel_event_release(replay->timed[i]);
	g_free(replay->timed);
	g_free(replay);

	g_mutex_lock(&buffer->lock);
	unused = !--buffer->pending && !buffer->references;
	g_mutex_unlock(&buffer->lock);
	return unused ? buffer : NULL;
}

static void end(struct ferry_cl_command *command, cl_int status)
{
	struct replay *replay = (struct replay *)command->task;
	struct ferry_command_buffer *unused;

	if (status == CL_COMPLETE && replay->timed)
		count_chip_time(replay, command->event);
	for (unsigned int i = 0; !command->fence && i < replay->buffer->steps->len; i++) {
		if (step_of(replay, i)->launch)
			accel_check_refused(ferry_launch_info(step_of(replay, i)->launch)->name);
	}

	unused = free_replay(replay);
	if (unused)
		ferry_callback_post(command, ferry_command_buffer_free, unused);
}

static struct replay *new_replay(struct ferry_command_buffer *buffer, cl_command_queue queue)
{
	struct replay *replay =
		g_malloc0(sizeof(*replay) + buffer->printers * sizeof(*replay->parts));

	replay->task = (struct ferry_task){
		.start = start,
		.deliver = deliver,
		.end = end,
		.launches = buffer->launches,
		.prints = buffer->printers,
	};
	replay->buffer = buffer;
	if (ferry_device_of(queue->device)->info.clock_hz &&
	    queue->properties & CL_QUEUE_PROFILING_ENABLE)
		replay->timed = g_new0(accel_event, buffer->steps->len);
	return replay;
}

static cl_int check_queue(const struct ferry_command_buffer *buffer, cl_command_queue queue)
{
	if (!IS_CL_OBJECT_VALID(queue))
		return CL_INVALID_COMMAND_QUEUE;
	if (queue->context != buffer->queue->context)
		return CL_INVALID_CONTEXT;
	if (queue->device != buffer->queue->device ||
	    queue->properties != buffer->queue->properties)
		return CL_INCOMPATIBLE_COMMAND_QUEUE_KHR;
	return CL_SUCCESS;
}

static bool become_pending(struct ferry_command_buffer *buffer)
{
	bool ready;

	g_mutex_lock(&buffer->lock);
	ready = buffer->finalised && (buffer->simultaneous || !buffer->pending);
	buffer->pending += ready;
	g_mutex_unlock(&buffer->lock);
	return ready;
}

static cl_int enqueue(cl_uint count, const cl_command_queue *queues,
		      struct ferry_command_buffer *buffer, cl_uint wait_count,
		      const cl_event *wait_list, cl_event *event)
{
	struct ferry_request request = { NULL, CL_COMMAND_COMMAND_BUFFER_KHR, wait_count, wait_list,
					 event };
	struct replay *replay;
	cl_int err;

	if (!ferry_command_buffer_is_valid(buffer))
		return CL_INVALID_COMMAND_BUFFER_KHR;
	if (count > 1 || !count != !queues)
		return CL_INVALID_VALUE;
	request.queue = queues ? *queues : buffer->queue;
	err = check_queue(buffer, request.queue) ?: ferry_request_check(&request);
	if (err)
		return err;
	if (!become_pending(buffer))
		return CL_INVALID_OPERATION;

	replay = new_replay(buffer, request.queue);
	err = ferry_task_enqueue(&replay->task, &request, buffer->used->len,
				 (cl_mem *)buffer->used->pdata);
	/* The caller still has its reference. */
	if (err)
		free_replay(replay);
	return err;
}

const struct ferry_function ferry_replay_functions[] = {
	{ "clEnqueueCommandBufferKHR", enqueue },
	{ 0 },
};
