/* SPDX-License-Identifier: MIT */
/* The environment variables with which the ferry command asks for a debugger's and perf's needs. */
#ifndef FERRY_DEBUGGING_H
#define FERRY_DEBUGGING_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* The OpenCL device compiles kernels in debug mode. */
#define FERRY_DEBUG_VARIABLE "FERRY_DEBUG"

/* The model has each firmware process write a map of its kernels for perf. */
#define FERRY_PERF_MAP_VARIABLE "FERRY_PERF_MAP"

/* One of these variables is on unless it is missing, empty or 0. */
static inline bool ferry_variable_is_on(const char *name)
{
	const char *value = getenv(name);

	return value && *value && strcmp(value, "0") != 0;
}

#endif /* FERRY_DEBUGGING_H */
