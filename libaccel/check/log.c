// SPDX-License-Identifier: MIT
/*
 * A queue's findings log. A checked launch's job copies it to the host and clears it, and the copy
 * is reported when the job is reaped: before anyone sees that the launch has ended.
 */
#include "log.h"

bool check_log_has_room(const struct accel_queue *queue)
{
	return queue->check_log->fetched - queue->check_log->reported < LANDINGS;
}

void check_log_fetch(struct accel_queue *queue, struct job *job, struct check_packets *packets)
{
	struct check_log *log = queue->check_log;
	uint64_t offset = log->fetched++ % LANDINGS * log->device->size;

	*packets = (struct check_packets){
		.fetch = { { FERRY_PACKET_COPY, sizeof(packets->fetch) },
			   { .dst = log->landings->address + offset,
			     .src = log->device->address,
			     .line_bytes = log->device->size,
			     .lines = 1,
			     .planes = 1 } },
		.clear = { { FERRY_PACKET_FILL, sizeof(packets->clear) },
			   { .dst = log->device->address,
			     .line_bytes = sizeof(struct ferry_log),
			     .lines = 1,
			     .planes = 1 },
			   .pattern_bytes = 1 },
	};
	job->check = JOB_FETCHES_LOG;
}

/* Return whether the launch's findings, if it has any to give, are all recorded. */
static bool report_log(struct accel_queue *queue, const char *kernel, const struct outcome *outcome)
{
	struct check_log *log = queue->check_log;
	uint64_t size = log->device->size;
	void *copy = (char *)log->landings->pointer + log->reported++ % LANDINGS * size;

	/* The job did not get as far as its copy. Only the first to fail can have run at all. */
	if (outcome->error) {
		if (outcome->skipped || log->salvaged)
			return true;
		log->salvaged = true;
		if (queue->backend->read_remains(queue->context, log->device, 0, copy, size))
			return false;
	}
	return findings_report(kernel, copy, size);
}

void check_job_ended(struct accel_queue *queue, struct job *job, const struct outcome *outcome)
{
	bool recorded = job->check != JOB_FETCHES_LOG || report_log(queue, job->name, outcome);

	if (outcome->error)
		recorded &= ledger_add_gap(job->name, "a launch %s",
					   outcome->error == -ETIMEDOUT ?
						   "was stopped by the watchdog; see --timeout" :
						   "failed");
	if (recorded)
		ledger_add(CHECK_ENTRY_ENDED, job->name);
}
