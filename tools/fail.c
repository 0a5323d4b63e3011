// SPDX-License-Identifier: MIT
/* Ending with a message. */
#include <stdlib.h>

#include "ferry.h"

G_GNUC_PRINTF(1, 0)
static void complain(const char *format, va_list args)
{
	g_autofree char *message = g_strdup_vprintf(format, args);

	fprintf(stderr, "ferry: %s\n", message);
}

void fail(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	complain(format, args);
	va_end(args);
	exit(STATUS_FAILED);
}

void fail_usage(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	complain(format, args);
	va_end(args);
	exit(STATUS_USAGE);
}
