/* SPDX-License-Identifier: MIT */
#ifndef FERRY_CORE_H
#define FERRY_CORE_H

#include "ferry_hw.h"

/**
 * DOC: Kernel images
 *
 * An image is a little-endian ELF shared object for the cores' instruction set
 * and pointer size, of at most ``FERRY_MAX_IMAGE_BYTES`` both stored and loaded.
 * It has no needed library, constructor, thread-local data or text relocation,
 * and no page that is both writable and executable. Its undefined symbols are
 * the names in ``FERRY_IMPORTS``: the functions of this header, of ferry_check.h
 * and of ferry_count.h, and ``FERRY_RUNTIME_IMPORTS``. Cores also provide
 * ``FERRY_32_BIT_IMPORTS`` or ``FERRY_64_BIT_IMPORTS``. It holds a
 * &struct ferry_abi_note, within the first ``FERRY_MAX_NOTE_BYTES`` of a note
 * segment. It has at most ``FERRY_MAX_PROGRAM_HEADERS`` segments, of which
 * ``FERRY_MAX_LOADED_SEGMENTS`` may be loaded. The cores refuse any other image.
 *
 * A launch's ``entry`` is the ELF address of a &typedef ferry_entry_fn: its
 * symbol's value, or ``e_entry``. An image's writable data may return to its
 * first value between any two launches.
 *
 * An addition to this ABI raises the minor version; anything else raises the
 * major version. Cores load images of their own major version, up to their own
 * minor version.
 */
#define FERRY_CORE_ABI_MAJOR 1
#define FERRY_CORE_ABI_MINOR 2

#define FERRY_MAX_IMAGE_BYTES (256U << 20)
#define FERRY_MAX_PROGRAM_HEADERS 32
#define FERRY_MAX_LOADED_SEGMENTS 8
#define FERRY_MAX_NOTE_BYTES 4096
#define FERRY_MAX_IMPORT_NAME 64

#define FERRY_NOTE_SECTION ".note.ferry"
#define FERRY_NOTE_NAME "Ferry"
#define FERRY_NOTE_ABI 1

/**
 * struct ferry_abi_note - The ELF note that marks an image, aligned to 4 bytes.
 * @name_bytes: The size of ``FERRY_NOTE_NAME``, with its NUL.
 * @version_bytes: The size of @major and @minor.
 * @type: ``FERRY_NOTE_ABI``.
 * @name: ``FERRY_NOTE_NAME``.
 * @major: The major version of the ABI that the image was built for.
 * @minor: Its minor version.
 */
struct ferry_abi_note {
	__u32 name_bytes;
	__u32 version_bytes;
	__u32 type;
	char name[8];
	__u32 major;
	__u32 minor;
};

/* clang-format off */
#define FERRY_ABI_NOTE_INIT {							\
	sizeof(FERRY_NOTE_NAME), 2 * sizeof(__u32), FERRY_NOTE_ABI,		\
	FERRY_NOTE_NAME, FERRY_CORE_ABI_MAJOR, FERRY_CORE_ABI_MINOR		\
}

/* Each of these is imported for double and, with the suffix "f", for float. */
#define FERRY_MATH_IMPORTS(X)							\
	X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atan2) X(atanh) X(cbrt)	\
	X(ceil) X(copysign) X(cos) X(cosh) X(erf) X(erfc) X(exp) X(exp10)	\
	X(exp2) X(expm1) X(fabs) X(fdim) X(floor) X(fma) X(fmax) X(fmin)	\
	X(fmod) X(frexp) X(hypot) X(ilogb) X(ldexp) X(lgamma) X(llrint)		\
	X(llround) X(log) X(log10) X(log1p) X(log2) X(logb) X(lrint) X(lround)	\
	X(modf) X(nearbyint) X(nextafter) X(pow) X(remainder) X(remquo) X(rint)	\
	X(round) X(roundeven) X(scalbn) X(sin) X(sincos) X(sinh) X(sqrt) X(tan)	\
	X(tanh) X(tgamma) X(trunc)

/* What a code generator calls unasked. Define FERRY_IMPORT(name) to expand it. */
#define FERRY_MATH_IMPORT(name) FERRY_IMPORT(name) FERRY_IMPORT(name##f)
#define FERRY_RUNTIME_IMPORTS							\
	FERRY_MATH_IMPORTS(FERRY_MATH_IMPORT)					\
	FERRY_IMPORT(memcpy) FERRY_IMPORT(memmove) FERRY_IMPORT(memset)		\
	FERRY_IMPORT(memcmp) FERRY_IMPORT(bcmp)					\
	FERRY_IMPORT(__extendhfsf2) FERRY_IMPORT(__truncsfhf2)			\
	FERRY_IMPORT(__truncdfhf2) FERRY_IMPORT(__powisf2) FERRY_IMPORT(__powidf2)

/* What it calls on 64-bit cores, where it may work out a loop's sum in more than 64 bits. */
#define FERRY_64_BIT_IMPORTS							\
	FERRY_IMPORT(__divti3) FERRY_IMPORT(__udivti3) FERRY_IMPORT(__modti3)	\
	FERRY_IMPORT(__umodti3)

/* What it calls on 32-bit cores, which have no instructions for 64-bit integers or doubles. */
#define FERRY_32_BIT_IMPORTS							\
	FERRY_IMPORT(__divdi3) FERRY_IMPORT(__udivdi3) FERRY_IMPORT(__moddi3)	\
	FERRY_IMPORT(__umoddi3) FERRY_IMPORT(__ashldi3) FERRY_IMPORT(__ashrdi3)	\
	FERRY_IMPORT(__lshrdi3) FERRY_IMPORT(__fixsfdi)				\
	FERRY_IMPORT(__fixunssfdi) FERRY_IMPORT(__floatdisf)			\
	FERRY_IMPORT(__floatundisf) FERRY_IMPORT(__adddf3)			\
	FERRY_IMPORT(__subdf3) FERRY_IMPORT(__muldf3) FERRY_IMPORT(__divdf3)	\
	FERRY_IMPORT(__eqdf2) FERRY_IMPORT(__nedf2) FERRY_IMPORT(__ltdf2)	\
	FERRY_IMPORT(__ledf2) FERRY_IMPORT(__gtdf2) FERRY_IMPORT(__gedf2)	\
	FERRY_IMPORT(__unorddf2) FERRY_IMPORT(__extendsfdf2)			\
	FERRY_IMPORT(__truncdfsf2) FERRY_IMPORT(__fixdfsi)			\
	FERRY_IMPORT(__fixunsdfsi) FERRY_IMPORT(__fixdfdi)			\
	FERRY_IMPORT(__fixunsdfdi) FERRY_IMPORT(__floatsidf)			\
	FERRY_IMPORT(__floatunsidf) FERRY_IMPORT(__floatdidf)			\
	FERRY_IMPORT(__floatundidf)

/* All that an image may leave undefined on any cores. */
#define FERRY_IMPORTS								\
	FERRY_IMPORT(ferry_dma_start) FERRY_IMPORT(ferry_dma_wait)		\
	FERRY_IMPORT(ferry_dma_fence) FERRY_IMPORT(ferry_barrier)		\
	FERRY_IMPORT(ferry_barrier_diverged) FERRY_IMPORT(ferry_self)		\
	FERRY_IMPORT(ferry_print_reserve) FERRY_IMPORT(ferry_count_access)	\
	FERRY_IMPORT(ferry_count_call) FERRY_IMPORT(ferry_count_touch)		\
	FERRY_IMPORT(ferry_check_begin) FERRY_IMPORT(ferry_check_access)	\
	FERRY_IMPORT(ferry_check_dma_start) FERRY_IMPORT(ferry_check_dma_wait)	\
	FERRY_IMPORT(ferry_check_dma_fence) FERRY_IMPORT(ferry_check_barrier)	\
	FERRY_IMPORT(ferry_check_load) FERRY_IMPORT(ferry_check_store)		\
	FERRY_IMPORT(ferry_check_move) FERRY_IMPORT(ferry_check_fill)		\
	FERRY_IMPORT(ferry_check_uninitialised) FERRY_IMPORT(ferry_check_order)	\
	FERRY_IMPORT(ferry_check_bad_index) FERRY_IMPORT(ferry_check_pixel)	\
	FERRY_IMPORT(ferry_check_escape) FERRY_IMPORT(ferry_check_origin)	\
	FERRY_IMPORT(ferry_meet) FERRY_IMPORT(ferry_check_meet)			\
	FERRY_RUNTIME_IMPORTS
/* clang-format on */

/* The arguments, the scratchpad and an entry point's stack are aligned to this. */
#define FERRY_CORE_ALIGN 128

/* The most that stack_bytes may be; in SPMD mode, for a whole group together. */
#define FERRY_MAX_STACK_BYTES (1ULL << 30)

/* The inaccessible addresses below each stack. */
#define FERRY_STACK_GUARD_BYTES (64UL << 10)

/**
 * struct ferry_item - Where a call of the entry point stands in its launch.
 * @group_id: Its work-group.
 * @local_id: Its work-item in SPMD mode; otherwise zero.
 * @groups: The launch's work-groups in each dimension.
 * @local_size: The work-items of this group in each dimension.
 * @global_offset: The first global id in each dimension.
 * @scratchpad: The address of the launch's ``scratchpad_bytes`` in this core's
 *	scratchpad. Their contents are undefined when a group starts.
 * @dimensions: From 1 to 3.
 * @core: The core's number.
 * @counts: The address of its &struct ferry_counts. It is new in version 1.1.
 * @exchange: The address of its &struct ferry_exchange. It is new in version 1.2.
 * @window: The start of the device window. It is new in version 1.2.
 * @window_bytes: That window's size. It is new in version 1.2.
 * @enqueued_size: The launch's local size. With ``FERRY_LAUNCH_NON_UNIFORM``, the
 *	last groups' @local_size is less. It is new in version 1.2.
 * @global_size: The launch's work-items in each dimension. It is new in version 1.2.
 */
struct ferry_item {
	__u64 group_id[3];
	__u64 local_id[3];
	__u64 groups[3];
	__u64 local_size[3];
	__u64 global_offset[3];
	__u64 scratchpad;
	__u32 dimensions;
	__u32 core;
	__u64 counts;
	__u64 exchange;
	__u64 window;
	__u64 window_bytes;
	__u64 enqueued_size[3];
	__u64 global_size[3];
};

/**
 * struct ferry_exchange - A core's memory for work-group functions, such as reductions.
 * @values: Room for what each work-item brings.
 * @results: Room for what each takes away.
 *
 * It is no part of the scratchpad. Its contents are undefined when a group starts.
 */
struct ferry_exchange {
	__u64 values[FERRY_MAX_GROUP_SIZE];
	__u64 results[FERRY_MAX_GROUP_SIZE];
};

/**
 * typedef ferry_entry_fn - A kernel's entry point.
 * @args: The launch's arguments, which all cores share and none writes.
 * @item: The ids and sizes, constant until the call returns.
 *
 * It is called once for each group, or with ``FERRY_LAUNCH_SPMD`` once for each
 * work-item. It has the launch's ``stack_bytes`` and 64 KiB more, above a guard
 * of ``FERRY_STACK_GUARD_BYTES``. Where that may not be enough, a frame of over
 * half the guard's size must probe the stack.
 */
typedef void (*ferry_entry_fn)(const void *args, const struct ferry_item *item);

/**
 * DOC: Events and sites
 *
 * An *event* is a handle on a set of one group's copies; 0 is none.
 *
 * A *site* tells one call in a kernel from the others. Barriers with different
 * sites are different barriers. Otherwise it may be 0, and only the checker
 * gives it a meaning.
 *
 * A group makes each call of ferry_dma_start(), ferry_dma_wait() and
 * ferry_dma_fence() once. In SPMD mode all of its work-items make the same
 * calls in the same order: the first to arrive acts, and all get its result.
 */

/* An event has the size of a pointer, as OpenCL's event_t has. */
#if __SIZEOF_POINTER__ == 4
typedef __u32 ferry_event_t;
#else
typedef __u64 ferry_event_t;
#endif

/**
 * ferry_dma_start() - Start a copy on this core's DMA unit.
 * @descriptor: The copy. It is read before the call returns.
 * @event: An event to extend with this copy, or 0 for a new one.
 * @element_bytes: The size of the elements that the kernel counted in.
 * @site: The call's site.
 *
 * Each side must lie in the scratchpad, the device window or the image, or the
 * launch fails with ``FERRY_CAUSE_BAD_DESCRIPTOR``.
 *
 * Return: @event if that is one of this group's, and otherwise a new event.
 */
ferry_event_t ferry_dma_start(const struct ferry_descriptor *descriptor, ferry_event_t event,
			      __u64 element_bytes, __u64 site);

/**
 * ferry_dma_wait() - Wait until the copies of some events have landed.
 * @count: The number of events. Nothing happens if it is not positive.
 * @events: The events, which this releases. Those not live are ignored.
 * @site: The call's site.
 */
void ferry_dma_wait(__s32 count, const ferry_event_t *events, __u64 site);

/* The values of OpenCL's CLK_LOCAL_MEM_FENCE and CLK_GLOBAL_MEM_FENCE. */
#define FERRY_FENCE_LOCAL (1U << 0)
#define FERRY_FENCE_GLOBAL (1U << 1)

/**
 * ferry_dma_fence() - Order the group's earlier copies before its later ones.
 * @flags: ``FERRY_FENCE_*``: the memories whose accesses are ordered.
 * @site: The call's site.
 */
void ferry_dma_fence(__u32 flags, __u64 site);

/**
 * ferry_barrier() - Wait for the group's other work-items, in SPMD mode.
 * @flags: ``FERRY_FENCE_*``.
 * @site: The call's site.
 *
 * If one of them ends or reaches another site instead, the launch fails with
 * ``FERRY_CAUSE_DIVERGENT_BARRIER``. Outside SPMD mode this does nothing.
 */
void ferry_barrier(__u32 flags, __u64 site);

/**
 * ferry_barrier_diverged() - Fail the launch with ``FERRY_CAUSE_DIVERGENT_BARRIER``.
 *
 * For a kernel that runs a whole group, and finds out by itself.
 */
_Noreturn void ferry_barrier_diverged(void);

/**
 * ferry_meet() - Meet other work-items of the caller's sub-group, in SPMD mode.
 * @kind: One of the kinds in ferry_sub_group.h, perhaps with ``FERRY_MEET_ALL``.
 * @value: What the caller brings.
 * @lane: For a shuffle, whose value it wants.
 * @order: Tells this call from the kernel's others, and ranks it among them.
 *
 * The caller waits until no work-item of its sub-group can run. Then those whose
 * @order is the lowest go on together. If they are not the whole sub-group and
 * ``FERRY_MEET_ALL`` is set, the launch fails with
 * ``FERRY_CAUSE_DIVERGENT_BARRIER``. It is new in version 1.2.
 *
 * Return: What @kind says.
 */
__u32 ferry_meet(__u32 kind, __u32 value, __u32 lane, __u32 order);

/**
 * ferry_self() - Find the caller's ids and sizes.
 *
 * Return: The ``item`` that the entry point was given.
 */
const struct ferry_item *ferry_self(void);

/**
 * ferry_print_reserve() - Reserve a record in the launch's printf log.
 * @format: The record's tag, which names its format to the host.
 * @bytes: The size of the arguments.
 *
 * The host reads the log of a launch that was cut short too. So that it finds no
 * half-written record, give ``FERRY_RECORD_PADDING`` here, and store the tag in
 * the record's header after the arguments.
 *
 * Return: Where to store them, aligned to 8 bytes; NULL if the log is full.
 */
void *ferry_print_reserve(__u32 format, __u32 bytes);

/**
 * struct ferry_log - The start of a launch's ``print`` or ``findings`` buffer.
 * @used: The bytes reserved after this header. It passes the buffer's end once
 *	that is full.
 * @lost: The records that did not fit.
 *
 * The host zeroes this header before the launch. Records follow it end to end,
 * until @used, until no &struct ferry_record fits in the buffer, or until one
 * whose size is 0. A kernel can write anything here, so the host checks it all.
 */
struct ferry_log {
	__u64 used;
	__u64 lost;
};

#define FERRY_RECORD_ALIGN 8

/* The tag of a record that holds nothing, which the host skips. */
#define FERRY_RECORD_PADDING 0xffffffffU

/**
 * struct ferry_record - The start of each record in a log.
 * @bytes: Its size with this header, a multiple of ``FERRY_RECORD_ALIGN``.
 * @tag: What the rest holds.
 */
struct ferry_record {
	__u32 bytes;
	__u32 tag;
};

/**
 * enum ferry_span_kind - What a core did during a span.
 * @FERRY_SPAN_GROUP: It ran a group. The value is the group's linear number.
 * @FERRY_SPAN_STALL: Within a group, it stood still for its DMA unit. In chip
 *	time it may be for its own accesses, and the value is then the bytes moved.
 * @FERRY_SPAN_COPY: Its DMA unit had a copy. The value is the size in bytes.
 */
enum ferry_span_kind {
	FERRY_SPAN_GROUP,
	FERRY_SPAN_STALL,
	FERRY_SPAN_COPY,
};

/**
 * struct ferry_span - One bar of a core's timeline.
 * @start_ns: Its start, on the ``TIME`` clock.
 * @end_ns: Its end.
 * @value: See @kind.
 * @kind: An &enum ferry_span_kind.
 * @core: The core's number.
 */
struct ferry_span {
	__u64 start_ns;
	__u64 end_ns;
	__u64 value;
	__u32 kind;
	__u32 core;
};

/**
 * struct ferry_trace - The start of a launch's ``trace`` buffer.
 * @groups: The groups that ran.
 * @group_ns: The time that they took, stalls included.
 * @copies: The copies that they made.
 * @copy_bytes: The bytes that those moved.
 * @copy_ns: The time during which a DMA unit had a copy.
 * @stall_ns: The time during which a core stood still for its DMA unit.
 * @latency_stall_ns: The part of @stall_ns that only latency caused.
 * @spans: The spans that occurred. As many as fit follow this header, as
 *	&struct ferry_span, in no order.
 *
 * The host zeroes this header, and launches add to it. Times are sums over all
 * cores, and count the spans that did not fit too.
 */
struct ferry_trace {
	__u64 groups;
	__u64 group_ns;
	__u64 copies;
	__u64 copy_bytes;
	__u64 copy_ns;
	__u64 stall_ns;
	__u64 latency_stall_ns;
	__u64 spans;
};

#endif /* FERRY_CORE_H */
