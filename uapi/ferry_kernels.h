/* SPDX-License-Identifier: MIT */
#ifndef FERRY_KERNELS_H
#define FERRY_KERNELS_H

#include "ferry_core.h"

/**
 * DOC: The kernel table
 *
 * The compiler describes an image's kernels in a second ELF note, which follows
 * the ABI note. Its name is ``FERRY_NOTE_NAME`` and its type is
 * ``FERRY_NOTE_KERNELS``. Only the host reads it, and an image need not have it.
 *
 * The note holds, end to end, one &struct ferry_kernel_table, a
 * &struct ferry_kernel_record for each kernel, a &struct ferry_argument_record
 * for each of their arguments, and the strings. A field that names a string
 * holds its offset among the strings. Each ends with a NUL.
 *
 * Any change to this layout raises ``FERRY_KERNELS_VERSION``, and readers keep
 * accepting the earlier versions.
 */
#define FERRY_NOTE_KERNELS 2
#define FERRY_KERNELS_VERSION 1

/**
 * struct ferry_kernel_table - The start of the table.
 * @version: ``FERRY_KERNELS_VERSION``.
 * @kernels: The number of kernel records.
 * @arguments: The number of argument records.
 * @string_bytes: The size of the strings.
 * @cpu: A string: LLVM's name of the CPU that the code is for.
 */
struct ferry_kernel_table {
	__u32 version;
	__u32 kernels;
	__u32 arguments;
	__u32 string_bytes;
	__u32 cpu;
};

/**
 * struct ferry_kernel_record - How to launch one kernel.
 * @name: A string: its name in the source.
 * @entry: A string: the dynamic symbol of its entry point.
 * @launch_flags: The ``FERRY_LAUNCH_*`` flags that it needs, and those of
 *	``FERRY_LAUNCH_NON_UNIFORM_ANY`` that it allows.
 * @local_size: The only local size that it runs with, or zeros if it takes any.
 * @stack_bytes: The stack that one call of the entry point needs, besides
 *	@item_stack_bytes.
 * @item_stack_bytes: What that call needs on top for each of a group's
 *	work-items.
 * @scratchpad_bytes: What its own ``__local`` variables take, from the start of
 *	the scratchpad.
 * @first_argument: The index of its first argument record.
 * @arguments: The number of its arguments.
 * @formats: Where its table of printf calls starts among the strings.
 * @format_bytes: The size of that table, or 0 if it does not print.
 *
 * A size that does not fit in its field is stored as the largest that does.
 */
struct ferry_kernel_record {
	__u32 name;
	__u32 entry;
	__u32 launch_flags;
	__u32 local_size[3];
	__u32 stack_bytes;
	__u32 item_stack_bytes;
	__u32 scratchpad_bytes;
	__u32 first_argument;
	__u32 arguments;
	__u32 formats;
	__u32 format_bytes;
};

/**
 * enum ferry_argument_kind - What an argument's slot holds.
 * @FERRY_ARGUMENT_VALUE: A scalar, vector or structure.
 * @FERRY_ARGUMENT_BUFFER: A &struct ferry_pointer_slot for ``__global`` or
 *	``__constant`` memory.
 * @FERRY_ARGUMENT_LOCAL: A &struct ferry_pointer_slot for ``__local`` memory.
 * @FERRY_ARGUMENT_PICTURE: An OpenCL image, as the built-in library describes
 *	it in ``FERRY_PICTURE_SLOT_BYTES``.
 * @FERRY_ARGUMENT_SAMPLER: A sampler's bits.
 * @FERRY_ARGUMENT_VARIABLES: A &struct ferry_pointer_slot for the program's block of
 *	variables. It follows the source's own arguments, in each kernel of an image
 *	that has a &struct ferry_variables.
 */
enum ferry_argument_kind {
	FERRY_ARGUMENT_VALUE,
	FERRY_ARGUMENT_BUFFER,
	FERRY_ARGUMENT_LOCAL,
	FERRY_ARGUMENT_PICTURE,
	FERRY_ARGUMENT_SAMPLER,
	FERRY_ARGUMENT_VARIABLES,
};

#define FERRY_PICTURE_SLOT_BYTES 56

/**
 * struct ferry_argument_record - Where one argument goes.
 * @name: A string: its name in the source.
 * @kind: An &enum ferry_argument_kind.
 * @offset: The start of its slot among a launch's arguments.
 * @bytes: The size of its slot.
 * @alignment: For a pointer, the alignment of the type that it points at.
 *	Otherwise 1.
 */
struct ferry_argument_record {
	__u32 name;
	__u32 kind;
	__u32 offset;
	__u32 bytes;
	__u32 alignment;
};

/**
 * struct ferry_pointer_slot - The slot of a pointer argument.
 * @address: A device address, or for ``__local`` memory an offset in the
 *	scratchpad.
 * @bytes: How much the kernel may use from there.
 */
struct ferry_pointer_slot {
	__u64 address;
	__u64 bytes;
};

#define FERRY_NOTE_VARIABLES 4

/**
 * struct ferry_variables - The start of a note of the type ``FERRY_NOTE_VARIABLES``.
 * @bytes: The size of the *block*, which holds a program's program-scope and static
 *	variables. The host gives it device memory that starts on a page.
 * @initial_bytes: How much of it the note fills. The rest starts as zeros.
 * @pointers: The number of pointers in that part.
 *
 * A 32-bit offset for each pointer follows, and then the initial bytes. To each
 * pointer, which has the size of the cores' own, the host adds the block's address.
 */
struct ferry_variables {
	__u32 bytes;
	__u32 initial_bytes;
	__u32 pointers;
};

#endif /* FERRY_KERNELS_H */
