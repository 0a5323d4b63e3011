// SPDX-License-Identifier: MIT
/* Putting the driver's own commands on PoCL's queues. */

#include "task.h"

#include "pocl_util.h"

struct ferry_task *ferry_task_of(const _cl_command_node *node)
{
	switch (node->type) {
	case CL_COMMAND_SEMAPHORE_WAIT_KHR:
	case CL_COMMAND_SEMAPHORE_SIGNAL_KHR:
	case CL_COMMAND_ACQUIRE_EXTERNAL_MEM_OBJECTS_KHR:
	case CL_COMMAND_RELEASE_EXTERNAL_MEM_OBJECTS_KHR:
	case CL_COMMAND_COMMAND_BUFFER_KHR:
		return node->command.marker.data;
	default:
		return NULL;
	}
}

cl_int ferry_request_check(const struct ferry_request *request)
{
	if (!IS_CL_OBJECT_VALID(request->queue) || !ferry_device_of(request->queue->device))
		return CL_INVALID_COMMAND_QUEUE;
	return pocl_check_event_wait_list(request->queue, request->wait_count, request->wait_list);
}

cl_int ferry_request_check_strictly(const struct ferry_request *request)
{
	cl_int err = ferry_request_check(request);

	for (cl_uint i = 0; !err && i < request->wait_count; i++) {
		if (ferry_event_status(request->wait_list[i]) < CL_COMPLETE)
			err = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
	}
	return err;
}

cl_int ferry_task_enqueue(struct ferry_task *task, const struct ferry_request *request,
			  size_t count, const cl_mem *objects)
{
	/* PoCL sorts both lists. The second plays no part where the driver migrates objects. */
	g_autofree cl_mem *sorted = g_memdup2(objects, count * sizeof(cl_mem));
	g_autofree char *read_only = g_malloc0(count);
	_cl_command_node *node;
	cl_int err;

	err = pocl_create_command(&node, request->queue, request->type, request->event,
				  request->wait_count, request->wait_list, count, sorted,
				  read_only);
	if (err)
		return err;
	node->command.marker.data = task;
	pocl_command_enqueue(request->queue, node);
	return CL_SUCCESS;
}
