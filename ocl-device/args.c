// SPDX-License-Identifier: MIT
#include "args.h"

#include <string.h>

#include "accel_check.h"
#include "address.h"
#include "ferry_kernels.h"
#include "program.h"

G_STATIC_ASSERT(sizeof(dev_image_t) == FERRY_PICTURE_SLOT_BYTES);

static struct accel_buffer *buffer_of(cl_mem mem, cl_device_id device)
{
	return ferry_memory_buffer(&mem->device_ptrs[device->global_mem_id]);
}

/* PoCL packs the values, so a handle may lie at any alignment. */
static void *object_in(struct pocl_argument value)
{
	void *object = NULL;

	if (value.value)
		memcpy(&object, value.value, sizeof(object));
	return object;
}

cl_mem ferry_args_memory(cl_kernel kernel, const struct pocl_argument *values, unsigned int index)
{
	const struct pocl_argument_info *info = &kernel->meta->arg_info[index];
	bool memory = info->type == POCL_ARG_TYPE_IMAGE ||
		      (info->type == POCL_ARG_TYPE_POINTER && !ARGP_IS_LOCAL(info));

	return memory && !values[index].is_raw_ptr ? object_in(values[index]) : NULL;
}

static uint64_t address_of(cl_mem mem, cl_device_id device)
{
	size_t offset = 0;

	POCL_CONVERT_SUBBUFFER_OFFSET(mem, offset);
	return accel_buffer_address(buffer_of(mem, device)) + offset;
}

dev_image_t ferry_args_describe_picture(cl_mem mem)
{
	dev_image_t picture = {
		._width = (int)mem->image_width,
		._height = (int)mem->image_height,
		._depth = (int)mem->image_depth,
		._image_array_size = (int)mem->image_array_size,
		._row_pitch = (int)ferry_line_pitch(mem),
		._slice_pitch = (int)mem->image_slice_pitch,
		._order = (int)mem->image_channel_order,
		._data_type = (int)mem->image_channel_data_type,
		._num_channels = (int)mem->image_channels,
		._elem_size = (int)mem->image_elem_size,
	};

	return picture;
}

/* clSetKernelArg() does not check a structure's size, so a value is cut or padded to fit. */
static int set_bytes(struct accel_kernel *to, unsigned int index, const void *value, size_t size)
{
	g_autofree void *padded = NULL;
	struct accel_arg_info info;
	int err;

	if (!accel_kernel_set_value(to, index, value, size))
		return 0;
	err = accel_kernel_get_arg_info(to, index, &info, sizeof(info));
	if (err)
		return err;
	if (size < info.bytes)
		padded = memcpy(g_malloc0(info.bytes), value, size);
	return accel_kernel_set_value(to, index, padded ?: value, info.bytes);
}

static int set_buffer(struct accel_kernel *to, unsigned int index, cl_mem mem, uint64_t offset,
		      cl_device_id device)
{
	int err = accel_kernel_set_buffer(to, index, buffer_of(mem, device), offset);

	if (!err && mem->flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY))
		accel_check_limit_argument(to, index,
					   mem->flags & CL_MEM_READ_ONLY ? FERRY_BUFFER_READ_ONLY :
									   FERRY_BUFFER_WRITE_ONLY);
	return err;
}

/* Except under the checker, one buffer's end may be the next one's start. It is then the next's. */
static int set_address(struct accel_kernel *to, unsigned int index, uint64_t address,
		       const _cl_command_node *node)
{
	cl_event event = node->sync.event.event;
	cl_mem found = NULL;

	for (size_t i = 0; i < event->num_buffers; i++) {
		cl_mem mem = event->mem_objs[i];

		if (ferry_address_is_in(mem, address) &&
		    (!found || ferry_address_of(mem) > ferry_address_of(found)))
			found = mem;
	}
	/* Without a buffer, libaccel takes only a null pointer. */
	return found ? set_buffer(to, index, found, address - ferry_address_of(found),
				  node->device) :
		       accel_kernel_set_buffer(to, index, NULL, address);
}

static int set_argument(struct accel_kernel *to, unsigned int index, pocl_argument_type type,
			struct pocl_argument value, const _cl_command_node *node)
{
	cl_device_id device = node->device;
	dev_image_t picture = { 0 };
	dev_sampler_t sampler;
	cl_mem mem;

	if (type == POCL_ARG_TYPE_NONE)
		return set_bytes(to, index, value.value, value.size);
	if (type == POCL_ARG_TYPE_SAMPLER) {
		pocl_fill_dev_sampler_t(&sampler, &value);
		return set_bytes(to, index, &sampler, sizeof(sampler));
	}

	if (value.is_raw_ptr)
		return set_address(to, index, (uintptr_t)object_in(value), node);

	/* For a sub-buffer, PoCL gives the parent and an offset. */
	mem = object_in(value);
	if (type == POCL_ARG_TYPE_POINTER)
		return mem ? set_buffer(to, index, mem, value.offset, device) :
			     accel_kernel_set_buffer(to, index, NULL, 0);
	if (mem) {
		picture = ferry_args_describe_picture(mem);
		picture._data = GSIZE_TO_POINTER(address_of(mem, device));
	}
	/* After a pointer of 32 bits, the other fields come that much sooner. */
	memmove((char *)&picture + device->address_bits / 8, &picture._width,
		sizeof(picture) - offsetof(dev_image_t, _width));
	return set_bytes(to, index, &picture, sizeof(picture));
}

int ferry_args_set_local(struct accel_kernel *to, cl_kernel kernel,
			 const struct pocl_argument *values)
{
	int err = 0;

	for (unsigned int i = 0; !err && i < kernel->meta->num_args; i++) {
		if (ARG_IS_LOCAL(kernel->meta->arg_info[i]))
			err = accel_kernel_set_local(to, i, values[i].size);
	}
	return err;
}

bool ferry_args_check_addresses(struct ferry_context *context, cl_kernel kernel,
				const struct pocl_argument *values)
{
	ferry_address_forget_released(kernel->context);
	for (unsigned int i = 0; i < kernel->meta->num_args; i++) {
		void *pointer = values[i].is_raw_ptr ? object_in(values[i]) : NULL;

		if (pointer && !ferry_address_is_known(kernel->context, (uintptr_t)pointer)) {
			ferry_context_report(
				context,
				"argument %u of kernel '%s' is %p, which is in no shared virtual memory of this context, nor in a buffer with a device address",
				i, kernel->name, pointer);
			return false;
		}
	}
	return true;
}

static int allow_fixed_buffers(struct accel_kernel *to, const _cl_command_node *node)
{
	cl_event event = node->sync.event.event;
	g_autofree struct accel_buffer **buffers = NULL;
	size_t count = 0;

	for (size_t i = 0; i < event->num_buffers; i++) {
		if (!event->mem_objs[i]->has_device_address)
			continue;
		buffers = buffers ?: g_new(struct accel_buffer *, event->num_buffers);
		buffers[count++] = buffer_of(event->mem_objs[i], node->device);
	}
	return accel_check_allow_buffers(to, buffers, count);
}

int ferry_args_set_all(struct accel_kernel *to, const _cl_command_node *node)
{
	const struct pocl_argument *values = node->command.run.arguments;
	cl_kernel kernel = node->command.run.kernel;
	int err = ferry_args_set_local(to, kernel, values);

	for (unsigned int i = 0; !err && i < kernel->meta->num_args; i++) {
		if (!ARG_IS_LOCAL(kernel->meta->arg_info[i]))
			err = set_argument(to, i, kernel->meta->arg_info[i].type, values[i], node);
	}
	return err ?: allow_fixed_buffers(to, node);
}

/* Returns a flag for each argument, which lasts as long as the program's build. */
static const bool *find_inputs(cl_kernel kernel, unsigned int device_i)
{
	struct ferry_program *program = kernel->program->data[device_i];
	bool *is_input;

	g_mutex_lock(&program->lock);
	is_input = g_hash_table_lookup(program->inputs, kernel->meta);
	if (!is_input) {
		is_input = g_new(bool, kernel->meta->num_args);
		ferry_find_inputs(ferry_target_of(kernel->program->devices[device_i]),
				  program->linked, kernel->name, is_input, kernel->meta->num_args);
		g_hash_table_insert(program->inputs, kernel->meta, is_input);
	}
	g_mutex_unlock(&program->lock);
	return is_input;
}

static bool may_write(cl_kernel kernel, unsigned int device_i, unsigned int index)
{
	const struct pocl_argument_info *info = &kernel->meta->arg_info[index];

	if (info->type == POCL_ARG_TYPE_IMAGE)
		return info->access_qualifier != CL_KERNEL_ARG_ACCESS_READ_ONLY;
	if (info->address_qualifier == CL_KERNEL_ARG_ADDRESS_CONSTANT)
		return false;
	/* A proof takes time, and all that it gains is that devices can share the buffer. */
	return kernel->context->num_devices == 1 || !find_inputs(kernel, device_i)[index];
}

size_t ferry_args_find_written(const _cl_command_node *node, cl_mem *written)
{
	const struct pocl_argument *values = node->command.run.arguments;
	unsigned int device_i = node->program_device_i;
	cl_kernel kernel = node->command.run.kernel;
	cl_event event = node->sync.event.event;
	size_t count = 0;

	for (size_t i = 0; i < event->num_buffers; i++) {
		cl_mem mem = event->mem_objs[i];

		if (mem->has_device_address && !(mem->flags & CL_MEM_READ_ONLY))
			written[count++] = mem;
	}
	for (unsigned int i = 0; i < kernel->meta->num_args; i++) {
		cl_mem mem = ferry_args_memory(kernel, values, i);

		if (mem && !(mem->flags & CL_MEM_READ_ONLY) && may_write(kernel, device_i, i))
			written[count++] = ferry_memory_storage(mem);
	}
	return count;
}
