// SPDX-License-Identifier: MIT
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "machine.h"
#include "trace.h"

static char *records;

void trace_start(void)
{
	/*
	 * Recording tasks' names would patch the scheduler's code while other CPUs run it. QEMU
	 * 7.2's emulation sometimes keeps the breakpoint that Linux puts there meanwhile.
	 */
	write_number(TRACING "/options/record-cmd", 0);
	must(!try_write_text(TRACING "/trace", ""));
	write_number(TRACING "/events/ferry/enable", 1);
}

void trace_stop(void)
{
	const char *text;

	write_number(TRACING "/events/ferry/enable", 0);
	text = read_text(TRACING "/trace");
	must(text);
	free(records);
	records = strdup(text);
}

int trace_count(const char *event, const char *format, ...)
{
	char text[PAGE];
	va_list values;
	int count = 0;

	va_start(values, format);
	vsnprintf(text, sizeof(text), format, values);
	va_end(values);

	for (const char *at = strstr(records, event); at; at = strstr(at + 1, event))
		count += !!memmem(at, strcspn(at, "\n"), text, strlen(text));
	return count;
}
