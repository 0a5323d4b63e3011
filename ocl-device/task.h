/* SPDX-License-Identifier: MIT */
/* Commands that PoCL does not know: those of the extensions that the driver implements itself. */
#ifndef FERRY_TASK_H
#define FERRY_TASK_H

#include "driver.h"

/**
 * struct ferry_task - What such a command does. It is part of a larger structure.
 * @start: Gives @queue at least one job, with the command's fence for its event. Returns 0 or
 *	libaccel's error. It is not called if the command has failed before its turn.
 * @deliver: Optional. Prints what its kernels printed, and returns an error if it cannot.
 * @end: Optional. Called once, just before the event ends with @status. It may free the task.
 * @launches: It runs kernels.
 * @prints: One of those can print, so it takes a log.
 * @fallible: It can fail on the device while its context goes on.
 */
struct ferry_task {
	int (*start)(struct ferry_cl_command *command, struct accel_queue *queue);
	cl_int (*deliver)(struct ferry_cl_command *command);
	void (*end)(struct ferry_cl_command *command, cl_int status);
	bool launches;
	bool prints;
	bool fallible;
};

/**
 * struct ferry_request - The arguments that all of the clEnqueue calls have.
 * @queue: The queue.
 * @type: What CL_EVENT_COMMAND_TYPE is to read.
 * @wait_count: The length of @wait_list.
 * @wait_list: The events that come first.
 * @event: Takes the command's event, unless it is NULL.
 */
struct ferry_request {
	cl_command_queue queue;
	cl_command_type type;
	cl_uint wait_count;
	const cl_event *wait_list;
	cl_event *event;
};

/**
 * struct ferry_function - An entry point of an extension. A list of them ends with no name.
 * @name: As for clGetExtensionFunctionAddressForPlatform().
 * @address: The function, or NULL to hide PoCL's of that name.
 */
struct ferry_function {
	const char *name;
	void *address;
};

/* A node's task, or NULL if the command is one of PoCL's. */
struct ferry_task *ferry_task_of(const _cl_command_node *node);

/* Check the queue and the wait list. The second also refuses an event that has failed already. */
cl_int ferry_request_check(const struct ferry_request *request);
cl_int ferry_request_check_strictly(const struct ferry_request *request);

/* Enqueue a command that holds @count objects. After an error the task is still the caller's. */
cl_int ferry_task_enqueue(struct ferry_task *task, const struct ferry_request *request,
			  size_t count, const cl_mem *objects);

#endif /* FERRY_TASK_H */
