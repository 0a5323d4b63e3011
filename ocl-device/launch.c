// SPDX-License-Identifier: MIT
/* A kernel's command, as a launch. */

#include <inttypes.h>
#include <stdlib.h>

#include "accel_check.h"
#include "args.h"
#include "contents.h"
#include "image.h"
#include "log.h"

/**
 * struct ferry_launch_command - What a launch holds from its enqueueing to its end.
 * @kernel: Its own kernel. The arguments are set at once, because PoCL keeps no
 *	reference to a sampler.
 * @info: That kernel's description.
 * @log: Its log, once it has started, if it can print.
 * @written_count: The length of @written.
 * @written: The memory objects that it may change.
 */
struct ferry_launch_command {
	struct accel_kernel *kernel;
	struct accel_kernel_info info;
	struct ferry_log_buffer *log;
	size_t written_count;
	cl_mem written[];
};

static cl_int try_kernel(cl_command_queue queue, cl_kernel kernel, unsigned int device_i,
			 const struct pocl_argument *arguments, const size_t *global_size,
			 const size_t *local_size)
{
	struct ferry_context *context = queue->data;
	uint32_t room = context->device->info.scratchpad_bytes;
	struct accel_kernel *trial = NULL;
	struct accel_kernel_info info;
	struct accel_image *image;
	int err;

	if (!ferry_args_check_addresses(context, kernel, arguments))
		return CL_INVALID_KERNEL_ARGS;
	err = ferry_image_get(context, kernel, device_i, global_size, local_size, arguments,
			      &image);
	if (err)
		return err;

	err = accel_kernel_create(image, kernel->name, &trial);
	err = err ?: ferry_args_set_local(trial, kernel, arguments);
	err = err ?: accel_kernel_get_info(trial, &info, sizeof(info));
	accel_kernel_destroy(trial);
	if (err)
		return ferry_context_error(context, err, "launch a kernel");
	if (info.scratchpad_bytes <= room)
		return CL_SUCCESS;

	ferry_context_report(
		context,
		"kernel '%s' needs %" PRIu64
		" bytes of scratchpad, and a core has %u; use less __local memory, or a larger --scratchpad",
		kernel->name, info.scratchpad_bytes, room);
	return CL_OUT_OF_RESOURCES;
}

/* Do all that may refuse a kernel while clEnqueueNDRangeKernel() can still say so. */
static cl_int prepare_kernel(cl_command_queue queue, cl_kernel kernel, unsigned int device_i,
			     const struct pocl_argument *arguments, const size_t *global_size,
			     const size_t *local_size)
{
	cl_int err = try_kernel(queue, kernel, device_i, arguments, global_size, local_size);

	if (err)
		accel_check_refused(kernel->name);
	return err;
}

void ferry_launch_free(struct ferry_launch_command *launch)
{
	accel_kernel_destroy(launch->kernel);
	free(launch);
}

/* Fill in @command->launch, for a command that has passed prepare_kernel(). */
cl_int ferry_launch_create(struct ferry_cl_command *command)
{
	const _cl_command_node *node = command->event->command;
	const _cl_command_run *run = &node->command.run;
	size_t most_written = run->kernel->meta->num_args + command->event->num_buffers;
	struct ferry_launch_command *launch;
	struct accel_image *image;
	int err;

	err = ferry_image_get(command->context, run->kernel, node->program_device_i,
			      run->global_size, run->pc.local_size, run->arguments, &image);
	if (err)
		return err;
	launch = calloc(1, sizeof(*launch) + most_written * sizeof(cl_mem));
	if (!launch)
		return CL_OUT_OF_HOST_MEMORY;
	launch->written_count = ferry_args_find_written(node, launch->written);

	err = accel_kernel_create(image, run->kernel->name, &launch->kernel);
	err = err ?: ferry_args_set_all(launch->kernel, node);
	err = err ?: accel_kernel_get_info(launch->kernel, &launch->info, sizeof(launch->info));
	if (err) {
		ferry_launch_free(launch);
		accel_check_refused(run->kernel->name);
		return ferry_context_error(command->context, err, "launch a kernel");
	}

	command->launch = launch;
	return CL_SUCCESS;
}

bool ferry_launch_has_logs(const struct ferry_launch_command *launch)
{
	return launch->info.formats;
}

const struct accel_kernel_info *ferry_launch_info(const struct ferry_launch_command *launch)
{
	return &launch->info;
}

/* The memory objects that a launch may change. */
const cl_mem *ferry_launch_written(const struct ferry_launch_command *launch, size_t *count)
{
	*count = launch->written_count;
	return launch->written;
}

static int start_log(struct ferry_cl_command *command, struct accel_queue *queue)
{
	struct ferry_launch_command *launch = command->launch;
	size_t size = command->event->command->device->printf_buffer_size;

	if (!ferry_launch_has_logs(launch))
		return 0;
	return ferry_log_get(command->context, size, &launch->log) ?:
		       ferry_log_clear(launch->log, queue)	   ?:
		       ferry_command_guard(command, queue);
}

/* Start the launch of @node and no more: its objects are in place, and @log is cleared or NULL. */
int ferry_launch_start_job(const struct ferry_launch_command *launch, const _cl_command_node *node,
			   const struct ferry_log_buffer *log, struct accel_queue *queue,
			   accel_event *fence)
{
	const _cl_command_run *run = &node->command.run;
	struct accel_grid grid = { .dimensions = run->pc.work_dim };

	grid.print = log ? log->accel : NULL;
	for (int i = 0; i < 3; i++) {
		grid.groups[i] = run->pc.num_groups[i];
		grid.global_offset[i] = run->pc.global_offset[i];
		grid.local_size[i] = run->pc.local_size[i];
		grid.last_size[i] = run->global_size[i] % run->pc.local_size[i];
	}
	return accel_async_launch_kernel(queue, launch->kernel, &grid, sizeof(grid), fence);
}

static int start_jobs(struct ferry_cl_command *command, struct accel_queue *queue)
{
	const _cl_command_node *node = command->event->command;
	const struct ferry_launch_command *launch = command->launch;
	accel_event timed = NULL;
	int err;

	err = start_log(command, queue);
	if (err)
		return err;
	if (!command->context->device->info.clock_hz)
		return ferry_launch_start_job(launch, node, launch->log, queue, &command->fence);

	/* Its duration is to be chip time alone, so its event leaves out the jobs before it. */
	err = ferry_launch_start_job(launch, node, launch->log, queue, &timed);
	if (!err) {
		accel_event_release(command->fence);
		command->fence = timed;
	}
	return err;
}

/* Returns 0 or libaccel's error. After an error too, the command may have a fence. */
int ferry_launch_start(struct ferry_cl_command *command, struct accel_queue *queue)
{
	const struct ferry_access access = { command->event->command, queue,
					     command->launch->written,
					     command->launch->written_count };
	int err = ferry_contents_begin(&access) ?: start_jobs(command, queue);

	ferry_contents_end(&access, err ? NULL : command->fence);
	return err;
}

/**
 * ferry_launch_deliver() - Hand over a launch's records, however it has ended.
 * @command: Its command, of which no job is left on the device.
 *
 * Return: CL_SUCCESS, or an error if its log could not be read.
 */
cl_int ferry_launch_deliver(struct ferry_cl_command *command)
{
	struct ferry_launch_command *launch = command->launch;
	cl_int status;

	if (!launch->log)
		return CL_SUCCESS;
	status = ferry_log_print(command->context, launch->log, &launch->info);
	ferry_log_put(command->context, launch->log);
	return status;
}

/**
 * ferry_launch_end() - Free a launch whose records have been handed over.
 * @command: Its command.
 * @status: How the command has ended.
 *
 * Return: @status.
 */
cl_int ferry_launch_end(struct ferry_cl_command *command, cl_int status)
{
	if (status != CL_COMPLETE && !command->fence)
		accel_check_refused(command->launch->info.name);
	ferry_launch_free(command->launch);
	return status;
}

void ferry_launch_init_ops(struct pocl_device_ops *ops)
{
	ops->prepare_kernel = prepare_kernel;
}
