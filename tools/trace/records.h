/* SPDX-License-Identifier: MIT */
/* The temporary file in which a traced program records. There is one at a time. */
#ifndef FERRY_TRACE_RECORDS_H
#define FERRY_TRACE_RECORDS_H

#include "accel_trace.h"

/* Make it, and name it in the environment. The caller may add to its header before the run. */
struct trace_file *records_create(void);

/* Remove it, and return a copy, to be freed, which a process that still runs cannot change. */
struct trace_file *records_take(void);

#endif /* FERRY_TRACE_RECORDS_H */
