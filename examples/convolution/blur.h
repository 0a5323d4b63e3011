/* SPDX-License-Identifier: MIT */
#ifndef FERRY_BLUR_H
#define FERRY_BLUR_H

#include "ocl.h"
#include "picture.h"

enum blur_buffering {
	BLUR_SINGLE,
	BLUR_DOUBLE,
	BLUR_BUFFERINGS,
};

/* A 5x5 Gaussian blur of one picture, ready to run on one device. */
struct blur {
	const struct ocl *ocl;
	cl_kernel kernels[BLUR_BUFFERINGS];
	cl_mem src;
	cl_mem dst;
	cl_mem weights;
	size_t width;
	size_t height;
	cl_uint columns;
	cl_uint tiles;
	size_t groups;
};

void blur_create(struct blur *blur, const struct ocl *ocl, const struct picture *picture);
void blur_destroy(struct blur *blur);

/* Returns the seconds that the kernel took. */
double blur_run(const struct blur *blur, enum blur_buffering buffering);

/* Fetch the result, and wipe it on the device so that the next run starts afresh. */
struct picture blur_take_result(const struct blur *blur);

/* The bytes that a run copies to and from local memory. */
size_t blur_copied_bytes(const struct blur *blur);

/* The same blur in plain C. */
struct picture blur_reference(const struct picture *picture);

#endif /* FERRY_BLUR_H */
