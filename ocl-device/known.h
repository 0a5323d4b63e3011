/* SPDX-License-Identifier: MIT */
#ifndef FERRY_KNOWN_H
#define FERRY_KNOWN_H

#include "kernels.h"

/**
 * ferry_known_list() - List what a kernel can be specialised for, among a launch's arguments.
 * @kernel: The kernel.
 * @device: The launch's device.
 * @values: Its arguments.
 *
 * That is each sampler, and each OpenCL image's format and the dimensions that it lacks.
 *
 * Return: An array of &struct ferry_known, or NULL if there is nothing.
 */
GBytes *ferry_known_list(cl_kernel kernel, cl_device_id device, const struct pocl_argument *values);

#endif /* FERRY_KNOWN_H */
