/* SPDX-License-Identifier: MIT */
/* All that is known of a launch that has failed its context, and the report that is made of it. */
#ifndef ACCEL_SCENE_H
#define ACCEL_SCENE_H

#include <stdio.h>

#include "ferry_crash.h"
#include "image.h"
#include "lines.h"
#include "queue.h"

/**
 * struct scene - A failed launch.
 * @job: Its job.
 * @launch: Its packet, which its arguments follow.
 * @pointer_bits: The size of the cores' pointers.
 * @kernel: Its record in the image's table, or NULL if its entry point was written by hand.
 * @lines: That kernel's lines.
 * @fault: How the context failed.
 * @crash: The crash record.
 * @stops: Where each of its cores stood.
 */
struct scene {
	const struct job *job;
	const struct ferry_launch *launch;
	unsigned int pointer_bits;
	const struct ferry_kernel_record *kernel;
	struct lines lines;
	struct accel_fault fault;
	const struct ferry_crash *crash;
	const struct ferry_stop *stops;
};

/**
 * struct memory - A piece of memory that a kernel was given.
 * @kind: What to call it.
 * @name: Its name in the source, or NULL.
 * @address: Its first byte.
 * @bytes: Its size.
 */
struct memory {
	const char *kind;
	const char *name;
	uint64_t address;
	uint64_t bytes;
};

/* nearest.c: the address at fault as an offset in @memory. It wraps as the cores' pointers do. */
int64_t scene_offset(const struct scene *scene, const struct memory *memory);

/* nearest.c: these return false if there is none. @scratchpad is the guilty core's. */
bool scene_nearest_memory(const struct scene *scene, uint64_t scratchpad, struct memory *found);
bool scene_named_memory(const struct scene *scene, uint64_t scratchpad, const char *name,
			struct memory *found);

/* report.c: describe the guilty @job's launch. This may wait for the device, but for no queue. */
void report_make(struct report *report, struct accel_context *context, const struct job *job);

#endif /* ACCEL_SCENE_H */
