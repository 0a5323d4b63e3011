/* SPDX-License-Identifier: MIT */
#ifndef FERRY_RENDER_H
#define FERRY_RENDER_H

#include "ocl.h"
#include "picture.h"

cl_kernel render_build(const struct ocl *ocl);

/* Trace the scene into all of @picture, and return the seconds that the kernel took. */
double render(const struct ocl *ocl, cl_kernel kernel, struct picture *picture);

#endif /* FERRY_RENDER_H */
