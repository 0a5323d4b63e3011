/* SPDX-License-Identifier: MIT */
#ifndef KSELFTEST_TRACE_H
#define KSELFTEST_TRACE_H

/* The driver's tracepoints. */

#define TRACING "/sys/kernel/tracing"

void trace_start(void);
void trace_stop(void);
/* How many records of the last trace hold the event's name and then the text. */
__attribute__((format(printf, 2, 3))) int trace_count(const char *event, const char *format, ...);

#endif /* KSELFTEST_TRACE_H */
