/* SPDX-License-Identifier: MIT */
/*
 * Test Anything Protocol output for C tests:
 *
 *	tap_ok(buffer, "a buffer of %zu bytes is made", size);
 *	tap_eq(result, -EINVAL, "an unknown flag is refused");
 *	return tap_done();
 *
 * The plan comes last, so the runner counts a test that dies half-way as failed.
 */
#ifndef FERRY_TAP_H
#define FERRY_TAP_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define TAP_PRINTF(string, first) __attribute__((format(printf, string, first)))

/* Weak, so that the files of one test program share them. */
__attribute__((weak)) unsigned int tap_count;
__attribute__((weak)) unsigned int tap_failures;

#define tap_ok(condition, ...) tap_report(!!(condition), __FILE__, __LINE__, __VA_ARGS__)
#define tap_eq(got, want, ...) \
	tap_compare((long long)(got), (long long)(want), __FILE__, __LINE__, __VA_ARGS__)

/* For set-up that the rest depends on: silent when it holds, and otherwise ends the program. */
#define tap_require(condition) \
	((condition) ? (void)0 : tap_bail("%s:%d: %s", __FILE__, __LINE__, #condition))

static inline bool tap_vreport(bool ok, const char *file, int line, const char *name, va_list args)
{
	flockfile(stdout);
	printf("%sok %u - ", ok ? "" : "not ", ++tap_count);
	vprintf(name, args);
	putchar('\n');
	if (!ok) {
		tap_failures++;
		printf("# at %s:%d\n", file, line);
	}
	fflush(stdout);
	funlockfile(stdout);
	return ok;
}

TAP_PRINTF(4, 5)
static inline bool tap_report(bool ok, const char *file, int line, const char *name, ...)
{
	va_list args;

	va_start(args, name);
	tap_vreport(ok, file, line, name, args);
	va_end(args);
	return ok;
}

TAP_PRINTF(1, 2)
static inline void tap_diag(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	fputs("# ", stdout);
	vprintf(format, args);
	putchar('\n');
	fflush(stdout);
	va_end(args);
}

TAP_PRINTF(5, 6)
static inline bool tap_compare(long long got, long long want, const char *file, int line,
			       const char *name, ...)
{
	va_list args;

	va_start(args, name);
	if (!tap_vreport(got == want, file, line, name, args))
		tap_diag("got %lld, expected %lld", got, want);
	va_end(args);
	return got == want;
}

TAP_PRINTF(1, 2)
static inline __attribute__((noreturn)) void tap_bail(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	fputs("Bail out! ", stdout);
	vprintf(format, args);
	putchar('\n');
	va_end(args);
	exit(EXIT_FAILURE);
}

/* Print the plan, and return the program's exit status. */
static inline int tap_done(void)
{
	printf("1..%u\n", tap_count);
	return tap_failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

#endif /* FERRY_TAP_H */
