/* SPDX-License-Identifier: MIT */
#ifndef FERRY_COMMAND_BUFFER_H
#define FERRY_COMMAND_BUFFER_H

#include "task.h"

/**
 * DOC: Command buffers
 *
 * A command is recorded by the call that would enqueue it, on a queue that keeps
 * what it is given (record.c). So it is checked and built like any other, and a
 * launch has its code and its arguments from then on.
 *
 * A replay is one command with one event (replay.c). Its jobs go to one of the
 * device's queues as a batch, in the order of their recording. A sync point can
 * only name an earlier command, so that order satisfies all of them.
 */

/**
 * struct ferry_step - One recorded command.
 * @node: The command as PoCL has built it. Its event holds its memory objects.
 * @launch: A kernel's launch, or NULL for other commands.
 */
struct ferry_step {
	_cl_command_node *node;
	struct ferry_launch_command *launch;
};

/**
 * enum ferry_form - Which of the extension's two sets of prototypes a program calls.
 * @FERRY_FORM_UNKNOWN: No call has shown it yet.
 * @FERRY_FORM_EARLY: That before version 0.9.5, as in Debian 12's headers.
 * @FERRY_FORM_CURRENT: That of 0.9.5, where each command has a list of properties.
 */
enum ferry_form {
	FERRY_FORM_UNKNOWN,
	FERRY_FORM_EARLY,
	FERRY_FORM_CURRENT,
};

/**
 * struct ferry_command_buffer - What a cl_command_buffer_khr points to.
 * @kind: Tells it from the other kinds of handle.
 * @queue: The queue that it was made for, retained.
 * @recorder: The queue that takes its commands.
 * @properties: As the program gave them.
 * @property_words: The length of @properties, which is 0 if it gave none.
 * @simultaneous: It may be enqueued while it is pending.
 * @lock: Covers the rest. Once it is finalised, only @references and @pending change.
 * @references: The program's.
 * @pending: Its replays that have not ended.
 * @finalised: It takes no more commands.
 * @form: What its commands have shown of the program.
 * @sync_points: How many it has given out. They count from 1.
 * @error: Why the command that is being recorded could not be kept, or CL_SUCCESS.
 * @steps: Each &struct ferry_step.
 * @named: The memory objects that transfers name, retained. Their events hold only parents.
 * @used: Once it is finalised, the objects that have the storage of all steps, by their ids.
 * @written: Those of them that a step may change.
 * @launches: How many of the steps are launches.
 * @printers: How many of those can print.
 */
struct ferry_command_buffer {
	const char *kind;
	cl_command_queue queue;
	cl_command_queue recorder;
	cl_command_buffer_properties_khr properties[3];
	size_t property_words;
	bool simultaneous;

	GMutex lock;
	cl_uint references;
	cl_uint pending;
	bool finalised;
	enum ferry_form form;
	cl_uint sync_points;
	cl_int error;
	GArray *steps;
	GPtrArray *named;
	GPtrArray *used;
	GPtrArray *written;
	size_t launches;
	size_t printers;
};

/* command_buffer.c */
extern const struct ferry_function ferry_command_buffer_functions[];
bool ferry_command_buffer_is_valid(const struct ferry_command_buffer *buffer);
void ferry_command_buffer_free(void *data);

/* record.c */
extern const struct ferry_function ferry_record_functions[];

/* replay.c */
extern const struct ferry_function ferry_replay_functions[];

#endif /* FERRY_COMMAND_BUFFER_H */
