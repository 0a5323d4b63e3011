/* SPDX-License-Identifier: MIT */
#ifndef FERRY_CONTENTS_H
#define FERRY_CONTENTS_H

#include "driver.h"

/**
 * struct ferry_access - How a command uses the memory objects of its event.
 * @node: The command.
 * @queue: The queue that takes its jobs.
 * @written: Those of the objects that it may change.
 * @written_count: The length of @written.
 */
struct ferry_access {
	const _cl_command_node *node;
	struct accel_queue *queue;
	const cl_mem *written;
	size_t written_count;
};

void ferry_contents_init_ops(struct pocl_device_ops *ops);

/* Call this before each device allocates @mem. Returns false if the host has no memory. */
bool ferry_contents_prepare(cl_mem mem);

/* Call this before any device frees @mem. */
void ferry_contents_free(cl_mem mem);

/**
 * ferry_contents_begin() - Make a queue's next job wait until it has its objects' contents.
 * @access: The command that is about to start.
 *
 * It locks the objects, after an error too, until ferry_contents_end().
 *
 * Return: 0, or libaccel's error.
 */
int ferry_contents_begin(const struct ferry_access *access);

/**
 * ferry_contents_end() - Record what a command writes.
 * @access: As for ferry_contents_begin().
 * @fence: The end of the command's jobs, or NULL if it did not start.
 */
void ferry_contents_end(const struct ferry_access *access, accel_event fence);

#endif /* FERRY_CONTENTS_H */
