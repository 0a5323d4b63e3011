/* SPDX-License-Identifier: MIT */
#ifndef FERRY_SEMAPHORE_SIGNAL_H
#define FERRY_SEMAPHORE_SIGNAL_H

#include "interop.h"

/**
 * struct ferry_signal - One signalling. Its command and each semaphore that holds it have a reference.
 * @task: Its command.
 * @event: That command's event, or NULL if it is imported.
 * @lock: Covers the rest.
 * @change: Broadcast when @settled is set.
 * @settled: It has its fence, or will never have one.
 * @failed: Its command has failed.
 * @fence: Its end. An imported one that has signalled needs none.
 */
struct ferry_signal {
	struct ferry_task task;
	cl_event event;
	GMutex lock;
	GCond change;
	bool settled;
	bool failed;
	accel_event fence;
};

struct ferry_signal *ferry_signal_new(void);
struct ferry_signal *ferry_signal_hold(struct ferry_signal *signal);
/* @signal may be NULL. */
void ferry_signal_put(struct ferry_signal *signal);
bool ferry_signal_is_settled(struct ferry_signal *signal);

/* If this succeeds, it has closed the descriptor. If that is no fence, it returns @refusal. */
cl_int ferry_signal_import(struct ferry_context *context, int fd, cl_int refusal,
			   struct ferry_signal **signal);
/* Wait until @signal has settled, and store a new sync_file for it in @result. */
cl_int ferry_signal_export(struct ferry_context *context, struct ferry_signal *signal, int *result);

#endif /* FERRY_SEMAPHORE_SIGNAL_H */
