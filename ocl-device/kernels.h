/* SPDX-License-Identifier: MIT */
/* The glue between PoCL's programs and kernels and the compiler. Every call is thread-safe. */
#ifndef FERRY_OCL_KERNELS_H
#define FERRY_OCL_KERNELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "compiler.h"
#include "ferry_kernels.h"
#include "pocl_cl.h"

/**
 * struct ferry_image - A compiled kernel. It lives as long as its program.
 * @data: The kernel image, to be copied to device memory.
 * @size: The bytes at @data.
 * @id: Non-zero, and never given to another image in this process.
 * @entry: The entry point's offset in the loaded image.
 * @mode: What it was compiled for.
 * @scratchpad_bytes: The kernel's own __local variables, arguments aside.
 * @stack_bytes: The stack that one call of the entry point needs.
 * @prints: Whether the launch needs a print buffer.
 * @priv: The driver's, and NULL at first.
 * @release: The driver's. If set, it is called before the image is freed.
 */
struct ferry_image {
	const void *data;
	size_t size;
	uint64_t id;
	uint64_t entry;
	enum ferry_mode mode;
	uint64_t scratchpad_bytes;
	uint64_t stack_bytes;
	bool prints;
	void *priv;
	void (*release)(struct ferry_image *image);
};

/**
 * ferry_compiler_init_ops() - Fill in the ops that build programs.
 * @ops: Gets build_source, build_binary, link_program, post_build_program,
 *	free_program, setup_metadata, supports_binary, init_build and
 *	build_hash.
 */
void ferry_compiler_init_ops(struct pocl_device_ops *ops);

/**
 * ferry_compiler_init_device() - Describe the cores and the kernel language.
 * @device: Gets its LLVM target, built-in library, floating-point and atomic
 *	capabilities, OpenCL C versions and features, and extensions. Call this
 *	after pocl_init_default_device_infos() and after setting image_support.
 * @triple: The cores' LLVM triple. It is copied.
 * @cpu: Their LLVM CPU name. It is copied.
 * @extensions: The host side's extensions, to be listed beside the language's.
 *
 * Return: CL_SUCCESS, or an error after a message on stderr.
 */
cl_int ferry_compiler_init_device(cl_device_id device, const char *triple, const char *cpu,
				  const char *extensions);

/**
 * ferry_compiler_get_image() - Compile a kernel, or find it in the cache.
 * @kernel: The kernel.
 * @device_i: The device's index in the kernel's program.
 * @mode: How to run it.
 * @local_size: The launch's local size, each at least 1.
 * @values: Its arguments.
 *
 * Return: The image, or NULL after a message on stderr.
 */
struct ferry_image *ferry_compiler_get_image(cl_kernel kernel, unsigned int device_i,
					     enum ferry_mode mode, const size_t local_size[3],
					     const struct pocl_argument *values);

/**
 * typedef ferry_address_fn - Find a memory object on the device.
 * @mem: A buffer or an image, never a sub-buffer. For an image made from a
 *	buffer, it is that buffer.
 * @data: As given to ferry_compiler_pack_args().
 *
 * Return: The address at which the cores see its first byte.
 */
typedef uint64_t (*ferry_address_fn)(cl_mem mem, void *data);

/**
 * struct ferry_args - A launch's arguments, as its entry point reads them.
 * @size: The bytes of @bytes in use, a multiple of 8.
 * @scratchpad_bytes: All that a group needs, __local arguments included. The
 *	caller compares it with what the device has.
 * @bytes: What follows the launch packet.
 */
struct ferry_args {
	size_t size;
	uint64_t scratchpad_bytes;
	uint8_t bytes[FERRY_MAX_ARGS_BYTES];
};

/**
 * ferry_compiler_pack_args() - Lay out a launch's arguments.
 * @image: The kernel's image.
 * @kernel: The kernel.
 * @values: Its arguments, from the run command.
 * @address: Finds each memory object.
 * @data: Passed to @address.
 * @args: The result.
 *
 * Return: CL_SUCCESS, or CL_OUT_OF_RESOURCES after a message on stderr.
 */
cl_int ferry_compiler_pack_args(const struct ferry_image *image, cl_kernel kernel,
				const struct pocl_argument *values, ferry_address_fn address,
				void *data, struct ferry_args *args);

/**
 * ferry_compiler_print() - Print what a launch left in its print buffer.
 * @image: The kernel's image, which holds its formats.
 * @buffer: A host copy of the print buffer, from its header on. It is not
 *	trusted, and need not go past the last record.
 * @size: The bytes at @buffer.
 *
 * Records go to stdout. If any were lost, one warning on stderr gives their
 * number and names FERRY_PRINTF_BUFFER, which the driver must honour.
 */
void ferry_compiler_print(const struct ferry_image *image, const void *buffer, size_t size);

#endif /* FERRY_OCL_KERNELS_H */
