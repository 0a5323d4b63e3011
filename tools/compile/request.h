/* SPDX-License-Identifier: MIT */
#ifndef FERRY_COMPILE_REQUEST_H
#define FERRY_COMPILE_REQUEST_H

/*
 * "ferry compile" parses its options and then becomes lib/ferry/ferry-compile, whose arguments are
 * at these places. One that the user did not give is empty.
 */
enum compile_request {
	REQUEST_SOURCE = 1,
	REQUEST_IMAGE,
	REQUEST_DEBUG,
	REQUEST_CPU,
	REQUEST_LOCAL_SIZE,
	REQUEST_SPMD,
	REQUEST_NO_CHECK,
	REQUEST_COUNT,
	/* What each --spec-const gave, with spaces between. */
	REQUEST_CONSTANTS,
	/* From here to the end. */
	REQUEST_BUILD_OPTIONS,
};

#endif /* FERRY_COMPILE_REQUEST_H */
