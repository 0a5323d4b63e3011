/* SPDX-License-Identifier: MIT */
/* The glue between PoCL's programs and kernels and the compiler. Every call is thread-safe. */
#ifndef FERRY_OCL_KERNELS_H
#define FERRY_OCL_KERNELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "compiler.h"
#include "pocl_cl.h"

/**
 * ferry_compiler_init_ops() - Fill in the ops that build programs.
 * @ops: Gets build_source, build_binary, link_program, post_build_program,
 *	free_program, setup_metadata, supports_binary, init_build and
 *	build_hash.
 */
void ferry_compiler_init_ops(struct pocl_device_ops *ops);

/* sub_groups.c. The device's largest work-group is known by then. */
void ferry_sub_groups_init_device(cl_device_id device);
void ferry_sub_groups_init_ops(struct pocl_device_ops *ops);

/**
 * ferry_compiler_init_device() - Describe the cores and the kernel language.
 * @device: Gets its LLVM target, built-in library, floating-point and atomic
 *	capabilities, OpenCL C versions and features, and extensions. Call this
 *	after pocl_init_default_device_infos() and after describing its memories.
 * @triple: The cores' LLVM triple. It is copied.
 * @cpu: Their LLVM CPU name. It is copied.
 *
 * Return: CL_SUCCESS, or an error after a message on stderr.
 */
cl_int ferry_compiler_init_device(cl_device_id device, const char *triple, const char *cpu);

#endif /* FERRY_OCL_KERNELS_H */
