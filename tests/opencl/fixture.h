/* SPDX-License-Identifier: MIT */
#ifndef FERRY_OPENCL_FIXTURE_H
#define FERRY_OPENCL_FIXTURE_H

#include <stdbool.h>

#include "ocl.h"
#include "tap.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* Open every device of the first platform in one context. @ocl->queue is the first one's. */
unsigned int fixture_open_all(struct ocl *ocl, cl_command_queue *queues, unsigned int capacity);

/* Get one of kernels.cl's, built for @ocl's context. */
cl_kernel fixture_kernel(const struct ocl *ocl, const char *name);

/* Enqueue a kernel in one dimension, after @after unless that is NULL. */
cl_event fixture_launch(cl_command_queue queue, cl_kernel kernel, size_t items, cl_event after);

/* Enqueue "buffer[i] = buffer[i] * factor + term". */
cl_event fixture_affine(cl_command_queue queue, cl_kernel affine, cl_mem buffer, cl_int factor,
			cl_int term, cl_event after);

/* Whether every int of a buffer is @value. */
bool fixture_holds(cl_command_queue queue, cl_mem buffer, cl_int value);

cl_mem fixture_filled(const struct ocl *ocl, size_t ints, cl_int value);
cl_mem fixture_sub_buffer(cl_mem parent, size_t origin, size_t size);
cl_mem fixture_image(const struct ocl *ocl, cl_mem_flags flags, const cl_image_format *format,
		     const cl_image_desc *desc, void *data);
cl_event fixture_user_event(const struct ocl *ocl);
cl_int fixture_status(cl_event event);

/* A seeded sequence: a number below @limit, and bytes. */
void fixture_seed(unsigned int seed);
size_t fixture_random(size_t limit);
void fixture_scramble(void *bytes, size_t size);

/* Collect what the library writes to stderr. The text lasts until the next capture. */
void fixture_capture_begin(void);
const char *fixture_capture_end(void);

#endif /* FERRY_OPENCL_FIXTURE_H */
