/* SPDX-License-Identifier: MIT */
#ifndef FERRY_CHECK_H
#define FERRY_CHECK_H

#include "ferry_core.h"

/**
 * DOC: Checked kernels
 *
 * The checker's part of the core ABI. A checked kernel runs in SPMD mode. Each
 * work-item calls ferry_check_begin() first, asks the checker before each access,
 * and calls the functions here in place of those in ferry_core.h. What the
 * checker finds goes to the launch's ``findings`` log.
 *
 * Each value and each byte of memory has a *shadow* of its own size, in which a
 * set bit means that the bit was never initialised. The kernel computes the
 * shadows of its values. Beside each it keeps a *source*: the address of the site
 * of a load or a declaration that gave it uninitialised bits, or 0.
 */

/* Is added to the source of a value that has been computed with, and not just moved. */
#define FERRY_SOURCE_COMPUTED 1ULL

/* If this names a file, kernels are checked, and findings are appended to it. */
#define FERRY_CHECK_VARIABLE "FERRY_CHECK"

/* An image whose kernels are checked has a second &struct ferry_abi_note, of this type. */
#define FERRY_NOTE_CHECKED 16

/**
 * struct ferry_twin_trailer - The end of a file that holds an image, and then its *twin*: an
 *	image of the same kernels, checked. Only the host reads it.
 * @offset: Where the twin starts. It ends where this starts.
 * @magic: ``FERRY_TWIN_MAGIC``. Another layout would have another.
 */
struct ferry_twin_trailer {
	__u64 offset;
	__u64 magic;
};

#define FERRY_TWIN_MAGIC 0x316e697754797246ULL

/**
 * enum ferry_space - The memory in which an object lies.
 * @FERRY_SPACE_LOCAL: The scratchpad.
 * @FERRY_SPACE_GLOBAL: Device memory.
 * @FERRY_SPACE_PRIVATE: A work-item's stack, or the image.
 */
enum ferry_space {
	FERRY_SPACE_LOCAL,
	FERRY_SPACE_GLOBAL,
	FERRY_SPACE_PRIVATE,
};

/**
 * struct ferry_check_object - An array or a buffer, which accesses must not leave.
 * @address: Its first byte.
 * @size: Its size.
 * @name: The address of its name in the source, which may be empty.
 * @space: An &enum ferry_space.
 * @flags: ``FERRY_OBJECT_*``.
 */
struct ferry_check_object {
	__u64 address;
	__u64 size;
	__u64 name;
	__u32 space;
	__u32 flags;
};

/* The kernel has no store or copy that could write to it. */
#define FERRY_OBJECT_NOT_WRITTEN (1U << 0)
/* A private object, whose shadow follows its last byte. */
#define FERRY_OBJECT_SHADOWED (1U << 1)
/* A constant, in the image or among the program's variables. */
#define FERRY_OBJECT_CONSTANT (1U << 2)
/* A program-scope or static variable; or with no name, the block of all of them. */
#define FERRY_OBJECT_VARIABLE (1U << 3)
/* A buffer that is no argument. It is in the host's table; see ``FERRY_CHECK_INDIRECT``. */
#define FERRY_OBJECT_INDIRECT (1U << 4)

/**
 * struct ferry_site - An access or a call in the source. It lies in the image.
 * @file: The address of its file's name; empty for the program's own source.
 * @text: The address of its line's text. For a declaration, the variable's name
 *	follows the text's NUL.
 * @line: Its line from 1, or 0 if that is unknown.
 * @flags: ``FERRY_ACCESS_*`` for an access, and ``FERRY_SITE_*``.
 * @order: Its place from 1 among the kernel's sites, after inlining.
 * @loop_end: In a loop, the first @order after the innermost one.
 */
struct ferry_site {
	__u64 file;
	__u64 text;
	__u32 line;
	__u32 flags;
	__u32 order;
	__u32 loop_end;
};

#define FERRY_ACCESS_WRITE (1U << 0)
/* Atomic or volatile. */
#define FERRY_ACCESS_ATOMIC (1U << 1)
/* Volatile, and not atomic. */
#define FERRY_ACCESS_VOLATILE (1U << 2)
/* A write that also reads. */
#define FERRY_ACCESS_UPDATE (1U << 3)
/* An update whose new value is computed from the old one. */
#define FERRY_ACCESS_COMPUTES (1U << 4)
/* The declaration of a private variable with no initial value. */
#define FERRY_SITE_DECLARATION (1U << 5)
/* A sub-group's shuffle. As a source, it has read a work-item that was not there. */
#define FERRY_SITE_SHUFFLE (1U << 6)
/* The base 2 logarithm of the alignment that an access needs. */
#define FERRY_SITE_ALIGN_SHIFT 8
#define FERRY_SITE_ALIGN_MASK 7U
/* From here up, a bit for each &enum ferry_finding_kind that a comment on the line ignores. */
#define FERRY_SITE_IGNORED_SHIFT 12

/* The kernel has a copy. */
#define FERRY_KERNEL_COPIES (1U << 0)
/* It keeps shadows. */
#define FERRY_KERNEL_SHADOWS (1U << 1)
/* It calls ferry_check_order(). */
#define FERRY_KERNEL_ORDERS (1U << 2)

/* The most bytes that a stray access may have and still be given a stand-in. */
#define FERRY_MAX_STRAY_BYTES 4096

/**
 * ferry_check_begin() - Announce a work-item.
 * @objects: The kernel's objects, valid until the work-item ends. The buffers are
 *	in the order of the arguments. Variables follow, and private objects come last.
 * @count: Their number.
 * @flags: ``FERRY_KERNEL_*``.
 */
void ferry_check_begin(const struct ferry_check_object *objects, __u32 count, __u32 flags);

/**
 * ferry_check_access() - Check a load or a store of a kernel that keeps no shadows.
 * @pointer: Its address.
 * @bytes: Its size.
 * @object: What the pointer was derived from, or NULL to go by the address.
 * @site: Its site.
 *
 * Return: The address to use. For an access out of bounds this is a stand-in
 * that holds zeros, as far as ``FERRY_MAX_STRAY_BYTES``.
 */
void *ferry_check_access(void *pointer, __u64 bytes, const struct ferry_check_object *object,
			 const struct ferry_site *site);

/**
 * struct ferry_checked - Where a checked access is to be made.
 * @data: As ferry_check_access() returns it.
 * @shadow: Where to load or store the shadow.
 */
struct ferry_checked {
	void *data;
	void *shadow;
};

/**
 * ferry_check_load() - Check a load.
 * @pointer: Its address.
 * @bytes: Its size, at most ``FERRY_MAX_STRAY_BYTES``.
 * @object: What the pointer was derived from, or NULL to go by the address.
 * @site: Its site.
 *
 * Return: Where to load from.
 */
struct ferry_checked ferry_check_load(void *pointer, __u64 bytes,
				      const struct ferry_check_object *object,
				      const struct ferry_site *site);

/**
 * ferry_check_store() - Check a store, or an atomic update.
 * @pointer: Its address.
 * @bytes: Its size, at most ``FERRY_MAX_STRAY_BYTES``.
 * @object: What the pointer was derived from, or NULL to go by the address.
 * @site: Its site.
 * @value: A copy of the value that a plain or volatile store writes, or NULL.
 * @source: The value's source if it has uninitialised bits; otherwise 0.
 *
 * Return: Where to store. For an update, the shadow there is that of the old value.
 */
struct ferry_checked ferry_check_store(void *pointer, __u64 bytes,
				       const struct ferry_check_object *object,
				       const struct ferry_site *site, const void *value,
				       __u64 source);

/**
 * struct ferry_check_block - A block of memory that a work-item moves or fills.
 * @read: The site of the reading half of a move.
 * @write: The site of the writing half.
 * @fields: For each byte, whether it must be initialised before it is stored in
 *	global memory. NULL if any byte may be padding.
 */
struct ferry_check_block {
	const struct ferry_site *read;
	const struct ferry_site *write;
	const __u8 *fields;
};

/**
 * ferry_check_move() - Check and do a memmove(), with its shadow.
 * @dst: The destination.
 * @src: The source.
 * @bytes: The size.
 * @to: The destination's object, or NULL to go by the address.
 * @from: The source's.
 * @block: The rest.
 */
void ferry_check_move(void *dst, const void *src, __u64 bytes, const struct ferry_check_object *to,
		      const struct ferry_check_object *from, const struct ferry_check_block *block);

/**
 * ferry_check_fill() - Check and do a memset(), which initialises the memory.
 * @dst: The destination.
 * @value: The byte to store.
 * @bytes: The size.
 * @to: The destination's object, or NULL to go by the address.
 * @site: Its site.
 */
void ferry_check_fill(void *dst, __u32 value, __u64 bytes, const struct ferry_check_object *to,
		      const struct ferry_site *site);

/**
 * ferry_check_escape() - Note that a pointer is put where its object cannot follow it.
 * @pointer: The pointer, or NULL if it may still be changed.
 * @object: What it was derived from, or NULL.
 */
void ferry_check_escape(const void *pointer, const struct ferry_check_object *object);

/**
 * ferry_check_origin() - Find the object of a pointer that has escaped.
 * @pointer: The pointer, as it was loaded.
 *
 * Return: Its local or private array, or NULL if that is not certain.
 */
const struct ferry_check_object *ferry_check_origin(const void *pointer);

/**
 * enum ferry_use - What a value is used for.
 * @FERRY_USE_BRANCH: To decide a branch.
 * @FERRY_USE_ADDRESS: As an address or an index. The access is then not made.
 * @FERRY_USE_ARGUMENT: As an argument of a built-in function with effects.
 * @FERRY_USE_OPERAND: As a scalar argument of one that only computes.
 */
enum ferry_use {
	FERRY_USE_BRANCH,
	FERRY_USE_ADDRESS,
	FERRY_USE_ARGUMENT,
	FERRY_USE_OPERAND,
};

/**
 * ferry_check_uninitialised() - Report the use of a value with uninitialised bits.
 * @use: An &enum ferry_use.
 * @source: The value's source.
 * @site: The use's site.
 */
void ferry_check_uninitialised(__u32 use, __u64 source, const struct ferry_site *site);

/**
 * ferry_check_bad_index() - Report an index outside one dimension of an array.
 * @index: The index.
 * @length: The dimension's length.
 * @pointer: The address of the access, which is then not made.
 * @object: What that was derived from, or NULL to go by the address.
 * @site: The access's site.
 */
void ferry_check_bad_index(__s64 index, __u64 length, const void *pointer,
			   const struct ferry_check_object *object, const struct ferry_site *site);

/* Before an atomic or volatile write. */
#define FERRY_ORDER_WRITE (1U << 0)
/* After an atomic or volatile read. */
#define FERRY_ORDER_READ (1U << 1)
#define FERRY_ORDER_RELEASE (1U << 2)
#define FERRY_ORDER_ACQUIRE (1U << 3)

/**
 * ferry_check_order() - Note an operation that may order other accesses.
 * @pointer: Its address, or NULL for a fence.
 * @flags: ``FERRY_ORDER_*``.
 */
void ferry_check_order(const void *pointer, __u32 flags);

/* The low bits count the dimensions, without the layer of an array. */
#define FERRY_PIXEL_DIMENSIONS 3U
#define FERRY_PIXEL_LAYERED (1U << 2)
#define FERRY_PIXEL_FLOAT (1U << 3)
#define FERRY_PIXEL_SAMPLED (1U << 4)
/* From here up, a bit for each component of the colour to write that is uninitialised. */
#define FERRY_PIXEL_UNSET_SHIFT 8

/**
 * ferry_check_pixel() - Check a read or a write of an OpenCL image.
 * @picture: The image's slot among the arguments.
 * @coordinates: The coordinates, as ints or floats.
 * @sampler: The sampler's bits.
 * @flags: ``FERRY_PIXEL_*``.
 * @source: The source of the colour to write.
 * @site: Its site.
 */
void ferry_check_pixel(const void *picture, const void *coordinates, __u64 sampler, __u32 flags,
		       __u64 source, const struct ferry_site *site);

/**
 * ferry_check_dma_start() - Check and start a copy, as ferry_dma_start().
 * @descriptor: The copy.
 * @event: An event to extend, or 0.
 * @element_bytes: The size of the elements that the kernel counted in.
 * @site: Its site.
 * @dst: The destination's object, or NULL to go by the address.
 * @src: The source's.
 *
 * Return: The event. A copy that is out of bounds gets one, but moves nothing.
 */
ferry_event_t ferry_check_dma_start(const struct ferry_descriptor *descriptor, ferry_event_t event,
				    __u64 element_bytes, const struct ferry_site *site,
				    const struct ferry_check_object *dst,
				    const struct ferry_check_object *src);

/**
 * ferry_check_dma_wait() - Check and wait, as ferry_dma_wait().
 * @count: The number of events.
 * @events: The events.
 * @site: Its site.
 * @list: The object that holds @events, or NULL.
 */
void ferry_check_dma_wait(__s32 count, const ferry_event_t *events, const struct ferry_site *site,
			  const struct ferry_check_object *list);

/**
 * ferry_check_dma_fence() - Check and order copies, as ferry_dma_fence().
 * @flags: ``FERRY_FENCE_*``.
 * @site: Its site.
 */
void ferry_check_dma_fence(__u32 flags, const struct ferry_site *site);

/**
 * ferry_check_barrier() - As ferry_barrier(), but divergence is only a finding.
 * @flags: ``FERRY_FENCE_*``.
 * @site: Its site.
 */
void ferry_check_barrier(__u32 flags, const struct ferry_site *site);

/**
 * ferry_check_meet() - As ferry_meet(), but divergence is only a finding.
 * @kind: As there.
 * @value: As there.
 * @lane: As there.
 * @order: As there.
 * @site: Its site.
 *
 * Return: As there, but always 0 for a shuffle from a lane that is not there.
 */
__u32 ferry_check_meet(__u32 kind, __u32 value, __u32 lane, __u32 order,
		       const struct ferry_site *site);

/*
 * What the host knows of a buffer argument is one 64-bit word. From this bit up it has the flags
 * below. The rest is the device address of the shadow of the byte that the argument points at, or 0
 * if all of the buffer counts as initialised.
 */
#define FERRY_BUFFER_FLAGS_SHIFT 56
#define FERRY_BUFFER_READ_ONLY (1U << 0)
#define FERRY_BUFFER_WRITE_ONLY (1U << 1)

/**
 * struct ferry_check_options - The last bytes of a checked launch's arguments.
 * @buffers: The number of 64-bit words before this, one for each buffer argument
 *	in order. See ``FERRY_BUFFER_FLAGS_SHIFT``.
 * @ignored: A bit for each &enum ferry_finding_kind that is not to be reported.
 * @flags: ``FERRY_CHECK_SAME_VALUE`` and ``FERRY_CHECK_INDIRECT``.
 * @ignored_at_lines: A bit for each kind that is to be reported, but that the host
 *	drops at some lines.
 * @magic: ``FERRY_CHECK_MAGIC``. Without it, the launch has no options.
 */
struct ferry_check_options {
	__u32 buffers;
	__u32 ignored;
	__u32 flags;
	__u32 ignored_at_lines;
	__u64 magic;
};

/* Writes of the same value race too. */
#define FERRY_CHECK_SAME_VALUE (1U << 0)
/*
 * A &struct ferry_buffer_ref comes before the buffers' words. It holds a &struct ferry_check_object
 * for each buffer that the kernel may reach through a pointer in memory, sorted by address.
 */
#define FERRY_CHECK_INDIRECT (1U << 1)
#define FERRY_CHECK_MAGIC 0x316b636568437246ULL

/**
 * enum ferry_finding_kind - A finding's tag in the log.
 * @FERRY_FINDING_DIVERGENT_COPY: Work-items differ at a copy, a wait or a fence.
 * @FERRY_FINDING_DIVERGENT_BARRIER: Only some reach a barrier.
 * @FERRY_FINDING_ACCESS_IN_FLIGHT: Memory is used before its copy's wait.
 * @FERRY_FINDING_MISSING_BARRIER: A race in local memory, or with the group's copy.
 * @FERRY_FINDING_OUT_OF_BOUNDS: An access or a copy leaves its object.
 * @FERRY_FINDING_UNWAITED_COPY: The group ends with a copy in flight.
 * @FERRY_FINDING_INVALID_EVENT: An event is released, or never was one.
 * @FERRY_FINDING_INVALID_COPY: A copy's lines or planes overlap.
 * @FERRY_FINDING_DATA_RACE: A race in global memory.
 * @FERRY_FINDING_UNINITIALISED_READ: A value that was never set is used or stored.
 * @FERRY_FINDING_MISALIGNED_ACCESS: An address is not aligned for its type.
 * @FERRY_FINDING_READ_ONLY_WRITE: A read-only buffer or a constant is written.
 * @FERRY_FINDING_WRITE_ONLY_READ: A write-only buffer is read.
 * @FERRY_FINDING_NULL_POINTER: An access or a copy goes through a null pointer.
 * @FERRY_FINDING_KINDS: The number of kinds in this version.
 */
enum ferry_finding_kind {
	FERRY_FINDING_DIVERGENT_COPY,
	FERRY_FINDING_DIVERGENT_BARRIER,
	FERRY_FINDING_ACCESS_IN_FLIGHT,
	FERRY_FINDING_MISSING_BARRIER,
	FERRY_FINDING_OUT_OF_BOUNDS,
	FERRY_FINDING_UNWAITED_COPY,
	FERRY_FINDING_INVALID_EVENT,
	FERRY_FINDING_INVALID_COPY,
	FERRY_FINDING_DATA_RACE,
	FERRY_FINDING_UNINITIALISED_READ,
	FERRY_FINDING_MISALIGNED_ACCESS,
	FERRY_FINDING_READ_ONLY_WRITE,
	FERRY_FINDING_WRITE_ONLY_READ,
	FERRY_FINDING_NULL_POINTER,
	FERRY_FINDING_KINDS,
};

/* The kinds' names, in that order. */
#define FERRY_FINDING_NAMES                                                                      \
	"divergent-copy", "divergent-barrier", "access-in-flight", "missing-barrier",            \
		"out-of-bounds", "unwaited-copy", "invalid-event", "invalid-copy", "data-race",  \
		"uninitialised-read", "misaligned-access", "read-only-write", "write-only-read", \
		"null-pointer"

/* The tag of a record that is no finding. Its message says why the launch was not wholly checked. */
#define FERRY_FINDING_GAP 31

/*
 * The tag of an unset variable's ``FERRY_USE_OPERAND``. It counts as an uninitialised read, unless
 * the launch has one from the same variable.
 */
#define FERRY_FINDING_UNSET_OPERAND 30

#define FERRY_FINDING_TEXT_SIZE 256

/**
 * struct ferry_place - A line of source in a finding. Long strings are cut.
 * @line: From 1, or 0 for none.
 * @reserved: Zero.
 * @file: Its file; empty for the program's own source.
 * @text: Its text.
 */
struct ferry_place {
	__u32 line;
	__u32 reserved;
	char file[FERRY_FINDING_TEXT_SIZE];
	char text[FERRY_FINDING_TEXT_SIZE];
};

/**
 * struct ferry_finding - A record in the findings log, after its header.
 * @count: How often this was found in the launch. The rest is from the lowest group.
 * @group_id: The work-group.
 * @local_id: The work-item.
 * @place: Where it was found.
 * @related: The copy or the access that it clashes with, or a value's source.
 * @message: What is wrong.
 * @mend: What to do about it.
 */
struct ferry_finding {
	__u64 count;
	__u64 group_id[3];
	__u64 local_id[3];
	struct ferry_place place;
	struct ferry_place related;
	char message[FERRY_FINDING_TEXT_SIZE];
	char mend[FERRY_FINDING_TEXT_SIZE];
};

#endif /* FERRY_CHECK_H */
