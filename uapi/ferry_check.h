/* SPDX-License-Identifier: MIT */
#ifndef FERRY_CHECK_H
#define FERRY_CHECK_H

#include "ferry_core.h"

/**
 * DOC: Checked kernels
 *
 * The checker's part of the core ABI. A checked kernel runs in SPMD mode. Each
 * work-item calls ferry_check_begin() first, asks ferry_check_access() before
 * each access, and calls the functions here in place of those in ferry_core.h.
 * What the checker finds goes to the launch's ``findings`` log.
 */

/* If this names a file, OpenCL kernels are checked, and findings are appended to it. */
#define FERRY_CHECK_VARIABLE "FERRY_CHECK"

/**
 * enum ferry_space - The memory in which an object lies.
 * @FERRY_SPACE_LOCAL: The scratchpad.
 * @FERRY_SPACE_GLOBAL: Device memory.
 * @FERRY_SPACE_PRIVATE: A work-item's stack, or the image. Only bounds are checked.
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
 */
struct ferry_check_object {
	__u64 address;
	__u64 size;
	__u64 name;
	__u64 space;
};

/**
 * struct ferry_site - An access or a call in the source. It lies in the image.
 * @file: The address of its file's name; empty for the program's own source.
 * @text: The address of its line's text.
 * @line: Its line from 1, or 0 if that is unknown.
 * @flags: For an access, ``FERRY_ACCESS_*``.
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

/* The most bytes that a stray access may have and still be given a stand-in. */
#define FERRY_MAX_STRAY_BYTES 4096

/**
 * ferry_check_begin() - Announce a work-item.
 * @objects: The kernel's objects, valid until the work-item ends.
 * @count: Their number.
 * @copies: Whether the kernel has any copy.
 */
void ferry_check_begin(const struct ferry_check_object *objects, __u32 count, __u32 copies);

/**
 * ferry_check_access() - Check a load or a store.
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
__u64 ferry_check_dma_start(const struct ferry_descriptor *descriptor, __u64 event,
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
void ferry_check_dma_wait(__s32 count, const __u64 *events, const struct ferry_site *site,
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
 * enum ferry_finding_kind - A finding's tag in the log.
 * @FERRY_FINDING_DIVERGENT_COPY: Work-items differ at a copy, a wait or a fence.
 * @FERRY_FINDING_DIVERGENT_BARRIER: Only some reach a barrier.
 * @FERRY_FINDING_ACCESS_IN_FLIGHT: Memory is used before its copy's wait.
 * @FERRY_FINDING_MISSING_BARRIER: A race with a work-item's access.
 * @FERRY_FINDING_OUT_OF_BOUNDS: An access or a copy leaves its object.
 * @FERRY_FINDING_UNWAITED_COPY: The group ends with a copy in flight.
 * @FERRY_FINDING_INVALID_EVENT: An event is released, or never was one.
 * @FERRY_FINDING_INVALID_COPY: A copy's lines or planes overlap.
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
	FERRY_FINDING_KINDS,
};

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
 * @count: How often one core found this in the launch. The rest is the first time.
 * @group_id: The work-group.
 * @local_id: The work-item.
 * @place: Where it was found.
 * @related: The copy or the access that it clashes with.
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
