// SPDX-License-Identifier: MIT
/* Each thread's last error. */
#include <stdarg.h>
#include <stdio.h>

#include "util.h"

static __thread char last_error[4 * ACCEL_MESSAGE_SIZE];

void set_last_error(const char *format, ...)
{
	/* An argument may be the previous message. */
	char message[sizeof(last_error)];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	for (char *c = message; (c = strpbrk(c, "\r\n"));)
		*c = ' ';
	memcpy(last_error, message, sizeof(message));
}

const char *accel_last_error(void)
{
	return last_error[0] ? last_error : "no call has failed";
}
