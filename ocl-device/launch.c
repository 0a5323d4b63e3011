// SPDX-License-Identifier: MIT
/* A kernel's command, as a launch. */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"
#include "log.h"

/**
 * struct ferry_launch_command - What a launch holds from its enqueueing to its end.
 * @image: The kernel's image.
 * @log_bytes: The size of each kind of log that it needs, or 0.
 * @logs: The logs, once it has started.
 * @scratchpad_bytes: What a group needs.
 * @args_bytes: The size of @args.
 * @args: Packed at once, because PoCL keeps no reference to a sampler.
 */
struct ferry_launch_command {
	struct ferry_image *image;
	size_t log_bytes[FERRY_LOG_KINDS];
	struct ferry_log_buffer *logs[FERRY_LOG_KINDS];
	uint32_t scratchpad_bytes;
	uint32_t args_bytes;
	uint8_t args[];
};

static uint64_t no_address(cl_mem mem, void *data)
{
	return 0;
}

static uint64_t device_address(cl_mem mem, void *data)
{
	cl_device_id device = data;

	return accel_buffer_address(ferry_memory_buffer(&mem->device_ptrs[device->global_mem_id]));
}

static void release_image(struct ferry_image *image)
{
	accel_image_destroy(image->priv);
}

static cl_int upload_image(struct ferry_context *context, struct ferry_image *image)
{
	struct accel_image *uploaded;
	int err = 0;

	pthread_mutex_lock(&context->lock);
	if (!image->priv) {
		err = accel_image_create(context->accel, image->data, image->size, &uploaded);
		if (!err) {
			image->priv = uploaded;
			image->release = release_image;
		}
	}
	pthread_mutex_unlock(&context->lock);
	return err ? ferry_context_error(context, err, "load a kernel") : CL_SUCCESS;
}

/* Do all that may refuse a kernel while clEnqueueNDRangeKernel() can still say so. */
static cl_int prepare_kernel(cl_command_queue queue, cl_kernel kernel, unsigned int device_i,
			     const struct pocl_argument *arguments, const size_t *local_size)
{
	struct ferry_context *context = queue->data;
	const struct ferry_device *device = context->device;
	struct ferry_image *image;
	struct ferry_args args;
	cl_int err;

	image = ferry_compiler_get_image(kernel, device_i, device->mode, local_size, arguments);
	if (!image)
		return CL_INVALID_PROGRAM_EXECUTABLE;

	err = ferry_compiler_pack_args(image, kernel, arguments, no_address, NULL, &args);
	if (err)
		return err;

	if (args.scratchpad_bytes > device->info.scratchpad_bytes) {
		ferry_context_report(
			context,
			"kernel '%s' needs %" PRIu64
			" bytes of scratchpad, and a core has %u; use less __local memory, or a larger --scratchpad",
			kernel->name, args.scratchpad_bytes, device->info.scratchpad_bytes);
		return CL_OUT_OF_RESOURCES;
	}
	return upload_image(context, image);
}

/* Fill in @command->launch, for a command that has passed prepare_kernel(). */
cl_int ferry_launch_create(struct ferry_cl_command *command)
{
	const _cl_command_node *node = command->event->command;
	const _cl_command_run *run = &node->command.run;
	struct ferry_launch_command *launch;
	struct ferry_image *image;
	struct ferry_args args;
	cl_int err;

	image = ferry_compiler_get_image(run->kernel, node->program_device_i,
					 command->context->device->mode, run->pc.local_size,
					 run->arguments);
	if (!image)
		return CL_INVALID_PROGRAM_EXECUTABLE;

	err = ferry_compiler_pack_args(image, run->kernel, run->arguments, device_address,
				       node->device, &args);
	if (err)
		return err;

	launch = calloc(1, sizeof(*launch) + args.size);
	if (!launch)
		return CL_OUT_OF_HOST_MEMORY;

	launch->image = image;
	launch->scratchpad_bytes = args.scratchpad_bytes;
	launch->args_bytes = args.size;
	memcpy(launch->args, args.bytes, args.size);
	for (int id = 0; id < FERRY_LOG_KINDS; id++) {
		if (ferry_log_kinds[id])
			launch->log_bytes[id] = ferry_log_kinds[id]->size(node->device, image);
	}
	command->launch = launch;
	return CL_SUCCESS;
}

bool ferry_launch_has_logs(const struct ferry_launch_command *launch)
{
	for (int id = 0; id < FERRY_LOG_KINDS; id++) {
		if (launch->log_bytes[id])
			return true;
	}
	return false;
}

static int start_logs(struct ferry_cl_command *command, struct accel_queue *queue)
{
	struct ferry_launch_command *launch = command->launch;
	int err = 0;

	for (int id = 0; !err && id < FERRY_LOG_KINDS; id++) {
		if (!launch->log_bytes[id])
			continue;
		err = ferry_log_get(command->context, launch->log_bytes[id], &launch->logs[id]);
		if (!err)
			err = ferry_log_clear(launch->logs[id], queue, &command->fence);
	}
	return err;
}

static struct accel_buffer *log_buffer(const struct ferry_launch_command *launch,
				       enum ferry_log_id id)
{
	return launch->logs[id] ? launch->logs[id]->accel : NULL;
}

/* Returns 0 or libaccel's error. After an error too, the command may have a fence. */
int ferry_launch_start(struct ferry_cl_command *command, struct accel_queue *queue)
{
	const _cl_command_run *run = &command->event->command->command.run;
	const struct ferry_launch_command *launch = command->launch;
	const struct ferry_image *image = launch->image;
	struct accel_launch job = {
		.image = image->priv,
		.name = run->kernel->name,
		.args = launch->args,
		.entry = image->entry,
		.stack_bytes = image->stack_bytes,
		.dimensions = run->pc.work_dim,
		.args_bytes = launch->args_bytes,
		.scratchpad_bytes = launch->scratchpad_bytes,
		.flags = image->mode == FERRY_MODE_LOOPS ? 0 : ACCEL_LAUNCH_SPMD,
	};
	int err;

	err = start_logs(command, queue);
	if (err)
		return err;

	if (run->kernel->program->flush_denorms)
		job.flags |= ACCEL_LAUNCH_FLUSH_DENORMALS;
	job.print = log_buffer(launch, FERRY_LOG_PRINT);
	job.findings = log_buffer(launch, FERRY_LOG_FINDINGS);
	for (int i = 0; i < 3; i++) {
		job.groups[i] = run->pc.num_groups[i];
		job.global_offset[i] = run->pc.global_offset[i];
		job.local_size[i] = run->pc.local_size[i];
	}
	return accel_async_launch(queue, &job, sizeof(job), &command->fence);
}

static cl_int consume_log(struct ferry_cl_command *command, enum ferry_log_id id)
{
	cl_kernel kernel = command->event->command->command.run.kernel;
	const struct ferry_launch_command *launch = command->launch;
	size_t size;
	cl_int err;
	void *copy;

	err = ferry_log_read(command->context, launch->logs[id], &copy, &size);
	if (!err && copy)
		ferry_log_kinds[id]->consume(kernel, launch->image, copy, size);
	return err;
}

/**
 * ferry_launch_end() - Hand over a launch's records, and free it.
 * @command: Its command, of which no job is left on the device.
 * @status: How the command has ended so far.
 *
 * Return: How it ends.
 */
cl_int ferry_launch_end(struct ferry_cl_command *command, cl_int status)
{
	struct ferry_launch_command *launch = command->launch;

	for (int id = 0; id < FERRY_LOG_KINDS; id++) {
		if (!launch->logs[id])
			continue;
		if (status == CL_COMPLETE)
			status = consume_log(command, id);
		ferry_log_put(command->context, launch->logs[id]);
	}
	free(launch);
	return status;
}

void ferry_launch_init_ops(struct pocl_device_ops *ops)
{
	ops->prepare_kernel = prepare_kernel;
}
