/* SPDX-License-Identifier: MIT */
/* The host's side of the checker. None of it runs unless FERRY_CHECK is set. */
#ifndef ACCEL_CHECK_HOOKS_H
#define ACCEL_CHECK_HOOKS_H

#include "../queue.h"
#include "accel_check.h"

/* options.c */
int check_read_options(void);
bool check_is_on(void);
const char *check_kind_name(unsigned int kind);
/* All but the number of buffers. */
struct ferry_check_options check_options_for(const char *kernel);
bool check_rules_ignore(unsigned int kind, const char *kernel, const struct ferry_finding *finding);

/* ledger.c: these return false, and say why on standard error, if the line was not written. */
int ledger_open(void);
bool ledger_add_finding(const char *json);
bool ledger_add(enum check_entry entry, const char *kernel);
__attribute__((format(printf, 2, 3))) bool ledger_add_gap(const char *kernel, const char *format,
							  ...);

/* findings.c: print and record a log, which is not trusted. Return whether all was recorded. */
bool findings_report(const char *kernel, const void *log, size_t size);

/* What a checked launch's job needs after its other packets. */
struct check_packets {
	struct ferry_copy fetch;
	/* For the queue's next launch. */
	struct ferry_fill clear;
};

/* logs.c: give a launch its queue's log. */
int check_log_attach(struct accel_queue *queue, struct job *job);
void check_log_destroy(struct accel_queue *queue);

/* log.c: the queue's lock is held for these. A job waits in the backlog until the first is true. */
bool check_log_has_room(const struct accel_queue *queue);
void check_log_fetch(struct accel_queue *queue, struct job *job, struct check_packets *packets);
void check_job_ended(struct accel_queue *queue, struct job *job, const struct outcome *outcome);

/* spare.c: free a context's shadows, because the program needs the memory. False if it has none. */
bool check_drop_shadows(struct accel_context *context);
void check_note_no_shadow(void);

/* shadow.c: a reference to a buffer's shadow, or NULL if all of it counts as initialised. */
struct accel_buffer *check_get_shadow(struct accel_buffer *buffer);
/* Follow a copy that was just enqueued with one of its shadow. A fill has no @src.buffer. */
void check_mirror(struct accel_queue *queue, struct accel_place dst, struct accel_place src,
		  const struct accel_shape *shape, accel_event *event);

/* indirect.c: make the table of FERRY_CHECK_INDIRECT. After an error too, *@table may be set. */
int check_list_indirect(struct accel_buffer *const *buffers, size_t count,
			struct accel_buffer **table);

#endif /* ACCEL_CHECK_HOOKS_H */
