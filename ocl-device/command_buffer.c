// SPDX-License-Identifier: MIT
/* cl_khr_command_buffer's objects: making, finalising and releasing them. */

#include "command_buffer.h"

#include "address.h"

#include "pocl_util.h"

static const char command_buffer_kind[] = "command buffer";

bool ferry_command_buffer_is_valid(const struct ferry_command_buffer *buffer)
{
	return buffer && buffer->kind == command_buffer_kind;
}

/* PoCL calls this for each command on the recorder. The buffer is locked. */
static void keep(void *data, _cl_command_node *node)
{
	struct ferry_command_buffer *buffer = data;
	struct ferry_cl_command command = { .event = node->sync.event.event,
					    .context = buffer->queue->data };
	struct ferry_step step = { .node = node };

	if (node->type == CL_COMMAND_NDRANGE_KERNEL)
		buffer->error = buffer->error ?: ferry_launch_create(&command);
	if (buffer->error) {
		pocl_command_discard(node);
		return;
	}
	ferry_address_count_holder(command.event, 1);
	step.launch = command.launch;
	g_array_append_val(buffer->steps, step);
}

/* The flags are the only property. */
static cl_int read_properties(struct ferry_command_buffer *buffer,
			      const cl_command_buffer_properties_khr *properties)
{
	const cl_command_buffer_flags_khr of_other_extensions =
		CL_COMMAND_BUFFER_MUTABLE_KHR | CL_COMMAND_BUFFER_DEVICE_SIDE_SYNC_KHR;
	cl_command_buffer_flags_khr unsupported;

	if (!properties)
		return CL_SUCCESS;
	if (properties[0] && (properties[0] != CL_COMMAND_BUFFER_FLAGS_KHR || properties[2]))
		return CL_INVALID_VALUE;

	buffer->property_words = properties[0] ? G_N_ELEMENTS(buffer->properties) : 1;
	memcpy(buffer->properties, properties, buffer->property_words * sizeof(*properties));
	buffer->simultaneous = buffer->properties[1] & CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR;
	unsupported = buffer->properties[1] & ~CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR;
	if (unsupported & ~of_other_extensions)
		return CL_INVALID_VALUE;
	return unsupported ? CL_INVALID_PROPERTY : CL_SUCCESS;
}

static cl_int init(struct ferry_command_buffer *buffer, cl_uint count,
		   const cl_command_queue *queues,
		   const cl_command_buffer_properties_khr *properties)
{
	cl_command_queue queue;
	cl_int err;

	if (count != 1 || !queues)
		return CL_INVALID_VALUE;
	queue = *queues;
	if (!IS_CL_OBJECT_VALID(queue))
		return CL_INVALID_COMMAND_QUEUE;
	err = read_properties(buffer, properties);
	if (err)
		return err;
	buffer->recorder = queue->dispatch->clCreateCommandQueue(queue->context, queue->device, 0,
								 &err);
	if (err)
		return err;

	buffer->recorder->record = keep;
	buffer->recorder->record_data = buffer;
	buffer->kind = command_buffer_kind;
	buffer->queue = queue;
	queue->dispatch->clRetainCommandQueue(queue);
	g_mutex_init(&buffer->lock);
	buffer->references = 1;
	buffer->steps = g_array_new(false, false, sizeof(struct ferry_step));
	buffer->named = g_ptr_array_new();
	buffer->used = g_ptr_array_new();
	buffer->written = g_ptr_array_new();
	return CL_SUCCESS;
}

static struct ferry_command_buffer *create(cl_uint count, const cl_command_queue *queues,
					   const cl_command_buffer_properties_khr *properties,
					   cl_int *errcode_ret)
{
	g_autofree struct ferry_command_buffer *buffer = g_new0(struct ferry_command_buffer, 1);
	cl_int err = init(buffer, count, queues, properties);

	if (errcode_ret)
		*errcode_ret = err;
	return err ? NULL : g_steal_pointer(&buffer);
}

/* This may run the destructor callbacks of memory objects, and of the context. */
void ferry_command_buffer_free(void *data)
{
	struct ferry_command_buffer *buffer = data;
	cl_command_queue queue = buffer->queue;

	for (unsigned int i = 0; i < buffer->steps->len; i++) {
		struct ferry_step *step = &g_array_index(buffer->steps, struct ferry_step, i);

		if (step->launch)
			ferry_launch_free(step->launch);
		ferry_address_count_holder(step->node->sync.event.event, -1);
		pocl_command_discard(step->node);
	}
	for (unsigned int i = 0; i < buffer->named->len; i++)
		queue->dispatch->clReleaseMemObject(buffer->named->pdata[i]);
	queue->dispatch->clReleaseCommandQueue(buffer->recorder);
	queue->dispatch->clReleaseCommandQueue(queue);

	g_array_unref(buffer->steps);
	g_ptr_array_unref(buffer->named);
	g_ptr_array_unref(buffer->used);
	g_ptr_array_unref(buffer->written);
	g_mutex_clear(&buffer->lock);
	g_free(buffer);
}

static cl_int retain(struct ferry_command_buffer *buffer)
{
	if (!ferry_command_buffer_is_valid(buffer))
		return CL_INVALID_COMMAND_BUFFER_KHR;
	g_mutex_lock(&buffer->lock);
	buffer->references++;
	g_mutex_unlock(&buffer->lock);
	return CL_SUCCESS;
}

/* If it is pending, its last replay frees it. */
static cl_int release(struct ferry_command_buffer *buffer)
{
	bool unused;

	if (!ferry_command_buffer_is_valid(buffer))
		return CL_INVALID_COMMAND_BUFFER_KHR;
	g_mutex_lock(&buffer->lock);
	unused = !--buffer->references && !buffer->pending;
	g_mutex_unlock(&buffer->lock);
	if (unused)
		ferry_command_buffer_free(buffer);
	return CL_SUCCESS;
}

static void add_objects(GPtrArray *list, const cl_mem *objects, size_t count)
{
	for (size_t i = 0; i < count; i++)
		g_ptr_array_add(list, objects[i]);
}

static int compare_ids(const void *a, const void *b)
{
	uint64_t left = (*(const cl_mem *)a)->id, right = (*(const cl_mem *)b)->id;

	return (left > right) - (left < right);
}

static void sort_and_drop_repeats(GPtrArray *list)
{
	int kept = 0;

	g_ptr_array_sort(list, compare_ids);
	for (unsigned int i = 0; i < list->len; i++) {
		if (!kept || list->pdata[i] != list->pdata[kept - 1])
			list->pdata[kept++] = list->pdata[i];
	}
	g_ptr_array_set_size(list, kept);
}

static void sum_up(struct ferry_command_buffer *buffer, const struct ferry_step *step)
{
	cl_event event = step->node->sync.event.event;
	const cl_mem *written;
	cl_mem destination;
	size_t count;

	if (step->launch) {
		written = ferry_launch_written(step->launch, &count);
		buffer->launches++;
		buffer->printers += ferry_launch_has_logs(step->launch);
	} else {
		destination = ferry_transfer_destination(step->node);
		written = &destination;
		count = !!destination;
	}
	add_objects(buffer->used, event->mem_objs, event->num_buffers);
	add_objects(buffer->written, written, count);
}

static cl_int finalise(struct ferry_command_buffer *buffer)
{
	bool again;

	if (!ferry_command_buffer_is_valid(buffer))
		return CL_INVALID_COMMAND_BUFFER_KHR;

	g_mutex_lock(&buffer->lock);
	again = buffer->finalised;
	if (!again) {
		for (unsigned int i = 0; i < buffer->steps->len; i++)
			sum_up(buffer, &g_array_index(buffer->steps, struct ferry_step, i));
		sort_and_drop_repeats(buffer->used);
		sort_and_drop_repeats(buffer->written);
		buffer->finalised = true;
	}
	g_mutex_unlock(&buffer->lock);
	return again ? CL_INVALID_OPERATION : CL_SUCCESS;
}

/* PoCL's macros need these names for the parameters. */
static cl_int get_info(struct ferry_command_buffer *buffer, cl_command_buffer_info_khr param_name,
		       size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
	cl_command_buffer_state_khr state = CL_COMMAND_BUFFER_STATE_RECORDING_KHR;
	cl_uint references;

	if (!ferry_command_buffer_is_valid(buffer))
		return CL_INVALID_COMMAND_BUFFER_KHR;

	g_mutex_lock(&buffer->lock);
	references = buffer->references;
	if (buffer->finalised)
		state = buffer->pending ? CL_COMMAND_BUFFER_STATE_PENDING_KHR :
					  CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR;
	g_mutex_unlock(&buffer->lock);

	switch (param_name) {
	case CL_COMMAND_BUFFER_NUM_QUEUES_KHR:
		POCL_RETURN_GETINFO(cl_uint, 1);
	case CL_COMMAND_BUFFER_QUEUES_KHR:
		POCL_RETURN_GETINFO(cl_command_queue, buffer->queue);
	case CL_COMMAND_BUFFER_CONTEXT_KHR:
		POCL_RETURN_GETINFO(cl_context, buffer->queue->context);
	case CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR:
		POCL_RETURN_GETINFO(cl_uint, references);
	case CL_COMMAND_BUFFER_STATE_KHR:
		POCL_RETURN_GETINFO(cl_command_buffer_state_khr, state);
	case CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR:
		POCL_RETURN_GETINFO_ARRAY(cl_command_buffer_properties_khr, buffer->property_words,
					  buffer->properties);
	default:
		return CL_INVALID_VALUE;
	}
}

const struct ferry_function ferry_command_buffer_functions[] = {
	{ "clCreateCommandBufferKHR", create },
	{ "clRetainCommandBufferKHR", retain },
	{ "clReleaseCommandBufferKHR", release },
	{ "clFinalizeCommandBufferKHR", finalise },
	{ "clGetCommandBufferInfoKHR", get_info },
	/* These belong to other extensions, and would take a command buffer for one of PoCL's. */
	{ "clRemapCommandBufferKHR", NULL },
	{ "clCommandReadBufferPOCL", NULL },
	{ "clCommandReadBufferRectPOCL", NULL },
	{ "clCommandReadImagePOCL", NULL },
	{ "clCommandWriteBufferPOCL", NULL },
	{ "clCommandWriteBufferRectPOCL", NULL },
	{ "clCommandWriteImagePOCL", NULL },
	{ "clCommandSVMMemcpyPOCL", NULL },
	{ "clCommandSVMMemcpyRectPOCL", NULL },
	{ "clCommandSVMMemfillPOCL", NULL },
	{ "clCommandSVMMemfillRectPOCL", NULL },
	{ 0 },
};
