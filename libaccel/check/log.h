/* SPDX-License-Identifier: MIT */
#ifndef ACCEL_CHECK_LOG_H
#define ACCEL_CHECK_LOG_H

#include "check.h"

/* The checked launches that a queue has in flight, as each needs room for its copy. */
#define LANDINGS 4

/**
 * struct check_log - A queue's log.
 * @queue: The queue.
 * @link: In the list of all logs.
 * @device: The log.
 * @landings: Room on the host for ``LANDINGS`` copies of it, which are used in turn.
 * @fetched: The jobs that have been given one.
 * @reported: Those of them that have ended.
 * @salvaged: Whether the log has been read after the context failed.
 */
struct check_log {
	struct accel_queue *queue;
	LIST_ENTRY(check_log) link;
	struct accel_buffer *device;
	struct accel_buffer *landings;
	uint64_t fetched;
	uint64_t reported;
	bool salvaged;
};

#endif /* ACCEL_CHECK_LOG_H */
