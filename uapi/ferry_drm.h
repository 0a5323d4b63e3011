/* SPDX-License-Identifier: MIT */
#ifndef FERRY_DRM_H
#define FERRY_DRM_H

#ifdef __KERNEL__
#include <drm/drm.h>
#else
#include <drm.h>
#endif

#include "ferry_hw.h"

/**
 * DOC: Rules for extension
 *
 * - Numbers and fields are only ever appended, and each addition raises the
 *   driver's minor version, which ``DRM_IOCTL_VERSION`` reports.
 * - Padding and unknown flags must be zero, or the call fails with ``EINVAL``.
 *   In a new field, zero asks for the old behaviour.
 * - An array comes with its stride. Elements may be longer than the driver
 *   knows, up to a page, if the rest is zero (``E2BIG``), but not shorter than
 *   their first version (``EINVAL``).
 *
 * Any call may fail with ``EFAULT`` for a bad pointer, ``ENOENT`` for a handle
 * or queue that this file does not have, ``ENOMEM``, and ``ENODEV`` once the
 * device is gone.
 */

/**
 * DOC: Contexts
 *
 * An open file is a context: an address space with buffers and queues.
 * ``open()`` fails with ``ENOSPC`` when the chip has no context left. Closing
 * the file kills the jobs that have not ended.
 *
 * A file that is opened with the access mode ``O_ACCMODE``, for neither reading
 * nor writing, takes no context of the chip. It serves for queries and syncobjs.
 * Calls that make a buffer or a queue fail on it with ``EBADF``.
 *
 * A fault or a hang fails the context for good. Its jobs end with an error,
 * and calls that make a buffer, a queue or a job fail with ``ECANCELED``.
 * Other contexts go on, unless the chip had to be reset. What the context left
 * on the chip can still be read, with ``DRM_IOCTL_FERRY_READ``.
 */

#define DRM_FERRY_NAME "ferry"
#define DRM_FERRY_MAJOR 1
#define DRM_FERRY_MINOR 4

/**
 * enum drm_ferry_query_type - What ``DRM_IOCTL_FERRY_QUERY`` returns.
 * @DRM_FERRY_QUERY_CHIP: A &struct ferry_chip_info.
 * @DRM_FERRY_QUERY_LIMITS: A &struct drm_ferry_limits.
 * @DRM_FERRY_QUERY_CONTEXT: A &struct drm_ferry_context_state.
 * @DRM_FERRY_QUERY_USAGE: A &struct drm_ferry_usage.
 * @DRM_FERRY_QUERY_TIME: A ``__u64``: now, in nanoseconds, on the clock that
 *	stamps jobs.
 * @DRM_FERRY_QUERY_TIMING: A &struct ferry_chip_timing. The number before it
 *	stays invalid, since programs use it to see an unknown query refused.
 * @DRM_FERRY_QUERY_BUS: A &struct drm_ferry_bus. New in 1.4.
 */
enum drm_ferry_query_type {
	DRM_FERRY_QUERY_CHIP,
	DRM_FERRY_QUERY_LIMITS,
	DRM_FERRY_QUERY_CONTEXT,
	DRM_FERRY_QUERY_USAGE,
	DRM_FERRY_QUERY_TIME,
	DRM_FERRY_QUERY_TIMING = 6,
	DRM_FERRY_QUERY_BUS,
};

/**
 * struct drm_ferry_query - Argument of ``DRM_IOCTL_FERRY_QUERY``.
 * @type: An &enum drm_ferry_query_type.
 * @size: In: the room at @pointer, from 0 to a page. Out: the answer's full
 *	size. A longer answer is cut short, and a shorter one padded with zeros.
 * @pointer: Where the answer goes.
 */
struct drm_ferry_query {
	__u32 type;
	__u32 size;
	__u64 pointer;
};

/**
 * struct drm_ferry_limits - What the driver accepts.
 * @memory_bytes: Device memory, of all contexts together.
 * @host_bytes: Host memory in one context's address space.
 * @contexts: Open files.
 * @queues: Queues, of all contexts together.
 * @context_queues: Queues of one context.
 * @queue_jobs: The most &drm_ferry_queue_create.slots, and so the most jobs in
 *	flight on a queue.
 * @submit_jobs: Jobs in one submit call.
 * @job_bytes: Bytes of packets in one job.
 * @job_syncs: In-syncs of one job, its out-syncs, and the points of one wait.
 * @job_buffers: Buffers that one job lists.
 * @timeout_ms: How long a job may run with no progress, or 0 for ever.
 * @context_memory_mib: Device memory of one context, in MiB, or 0 for all of it.
 */
struct drm_ferry_limits {
	__u64 memory_bytes;
	__u64 host_bytes;
	__u32 contexts;
	__u32 queues;
	__u32 context_queues;
	__u32 queue_jobs;
	__u32 submit_jobs;
	__u32 job_bytes;
	__u32 job_syncs;
	__u32 job_buffers;
	__u32 timeout_ms;
	__u32 context_memory_mib;
};

/**
 * enum drm_ferry_state - Whether a context works, and if not, why.
 * @DRM_FERRY_STATE_OK: It works.
 * @DRM_FERRY_STATE_FAULT: Guilty: one of its jobs faulted.
 * @DRM_FERRY_STATE_TIMEOUT: Guilty: one of its jobs made no progress, or held
 *	up a shared fence for too long.
 * @DRM_FERRY_STATE_RESET: Innocent: the chip was reset, or gave up.
 */
enum drm_ferry_state {
	DRM_FERRY_STATE_OK,
	DRM_FERRY_STATE_FAULT,
	DRM_FERRY_STATE_TIMEOUT,
	DRM_FERRY_STATE_RESET,
};

/**
 * struct drm_ferry_context_state - A context's first failure.
 * @state: An &enum drm_ferry_state.
 * @cause: An &enum ferry_cause.
 * @address: The address at fault, where @cause has one.
 * @point: The guilty job's point, or 0 while none is known.
 * @queue: The guilty job's queue, or 0.
 * @pad: Zero.
 */
struct drm_ferry_context_state {
	__u32 state;
	__u32 cause;
	__u64 address;
	__u64 point;
	__u32 queue;
	__u32 pad;
};

/**
 * struct drm_ferry_usage - What all contexts together hold now.
 * @memory_bytes: Device memory.
 * @contexts: Contexts.
 * @queues: Queues.
 * @resets: How often the chip has been reset to recover.
 */
struct drm_ferry_usage {
	__u64 memory_bytes;
	__u32 contexts;
	__u32 queues;
	__u64 resets;
};

/**
 * DOC: Buses that are not coherent
 *
 * Where the chip does not see the CPU's caches, or reaches memory through bounce
 * buffers, the driver synchronises host memory round each job. It reads the job's
 * packets to learn which bytes those are, so a program lists nothing. Programs
 * that keep to these rules work on every bus:
 *
 * - A job's packets lie in a host or user buffer. Elsewhere the driver cannot
 *   read them, and the submit fails with ``EOPNOTSUPP``.
 * - From when a job's in-syncs and the job before it have ended, until it ends
 *   itself, nothing changes its packets or the bytes that it reads.
 * - The bytes that it writes are read only once it has ended. Until then the
 *   CPU writes no byte of the same buffer that shares a cache line with them;
 *   see &drm_ferry_bus.line_bytes. Bytes outside a user buffer are always safe.
 * - A job that reads what it has written itself uses one buffer for both, even
 *   where two user buffers lie on the same pages.
 * - A dma-buf comes from Ferry, or from another driver that exports it with DRM's
 *   helpers. Other exporters would copy a stale bounce buffer over newer data, so
 *   where the bus may bounce, their import fails with ``EOPNOTSUPP``. Where it is
 *   not coherent, so does that of memory outside the kernel's linear map.
 *
 * While the system is suspending, a job on any queue times out if handing its
 * memory to the chip has taken the module's ``timeout_ms``, or 10 s if that is 0.
 */

/* Host memory is synchronised round each job. */
#define DRM_FERRY_BUS_SYNCHRONISED (1U << 0)

/**
 * struct drm_ferry_bus - How the chip reaches host memory.
 * @flags: ``DRM_FERRY_BUS_SYNCHRONISED``.
 * @line_bytes: The size of the aligned blocks that the CPU and a job must not
 *	write at the same time: a cache line, or 1 where the bus is coherent.
 */
struct drm_ferry_bus {
	__u32 flags;
	__u32 line_bytes;
};

/**
 * DOC: Buffers
 *
 * A buffer is a GEM object. The driver gives it an address when its handle is
 * made, and every job of the context can use that address. It stays until the
 * handle is closed (``DRM_IOCTL_GEM_CLOSE``) and all jobs that list the buffer
 * have ended. A job that uses it later than that faults.
 *
 * Host buffers can be exported with ``DRM_IOCTL_PRIME_HANDLE_TO_FD``; the
 * other kinds give ``EOPNOTSUPP``. After ``DRM_IOCTL_PRIME_FD_TO_HANDLE``,
 * ``DRM_IOCTL_FERRY_BUFFER_INFO`` tells an imported buffer's address.
 */

/**
 * enum drm_ferry_buffer_kind - Where a buffer's memory comes from.
 * @DRM_FERRY_BUFFER_DEVICE: Zeroed device memory, in the device window.
 * @DRM_FERRY_BUFFER_HOST: Zeroed host memory, which can be mapped.
 * @DRM_FERRY_BUFFER_USER: The caller's own pages, pinned.
 * @DRM_FERRY_BUFFER_IMPORTED: Another device's dma-buf. It cannot be created.
 */
enum drm_ferry_buffer_kind {
	DRM_FERRY_BUFFER_DEVICE,
	DRM_FERRY_BUFFER_HOST,
	DRM_FERRY_BUFFER_USER,
	DRM_FERRY_BUFFER_IMPORTED,
};

/* The chip only reads this user buffer, whose pages need not be writable. */
#define DRM_FERRY_BUFFER_READ_ONLY (1U << 0)
/* This device buffer gets the lowest address that fits, from the given one up. New in 1.3. */
#define DRM_FERRY_BUFFER_FROM_ADDRESS (1U << 1)

/**
 * struct drm_ferry_buffer_create - Argument of ``DRM_IOCTL_FERRY_BUFFER_CREATE``.
 * @size: Its size in bytes, not 0. The chip can reach all of every page that
 *	the buffer touches: the chip's pages in device memory, and else the host's.
 * @pointer: For a user buffer its first byte, at any alignment. Otherwise 0.
 * @kind: An &enum drm_ferry_buffer_kind.
 * @flags: ``DRM_FERRY_BUFFER_READ_ONLY`` for a user buffer, or
 *	``DRM_FERRY_BUFFER_FROM_ADDRESS`` for a device buffer.
 * @address: Out: the context address of its first byte. In, with
 *	``DRM_FERRY_BUFFER_FROM_ADDRESS``: the least that it may be.
 * @mmap_offset: Out: for a host buffer, the offset to give ``mmap()``.
 * @handle: Out: its GEM handle.
 * @pad: Zero.
 *
 * ``EINVAL``: the size is 0, or wraps. ``ENOSPC``: device memory, or the
 * window, is full. ``EFAULT``: a page cannot be pinned. ``ENOMEM``: the pages
 * that all of the user's processes have pinned would exceed ``RLIMIT_MEMLOCK``,
 * and the caller lacks ``CAP_IPC_LOCK``; or the context's device memory would
 * exceed &drm_ferry_limits.context_memory_mib; or the bus has too few addresses
 * or bounce buffers left.
 */
struct drm_ferry_buffer_create {
	__u64 size;
	__u64 pointer;
	__u32 kind;
	__u32 flags;
	__u64 address;
	__u64 mmap_offset;
	__u32 handle;
	__u32 pad;
};

/**
 * struct drm_ferry_buffer_info - Argument of ``DRM_IOCTL_FERRY_BUFFER_INFO``.
 * @handle: A GEM handle.
 * @pad: Zero.
 * @size: Out: the bytes from @address to the end of its last page.
 * @address: Out: the context address of its first byte.
 * @mmap_offset: Out: for a host buffer, the offset to give ``mmap()``. Map an
 *	imported buffer through its dma-buf.
 * @kind: Out: an &enum drm_ferry_buffer_kind.
 * @flags: Out: ``DRM_FERRY_BUFFER_READ_ONLY``.
 */
struct drm_ferry_buffer_info {
	__u32 handle;
	__u32 pad;
	__u64 size;
	__u64 address;
	__u64 mmap_offset;
	__u32 kind;
	__u32 flags;
};

/**
 * DOC: Queues, points and status
 *
 * A queue runs its jobs in order. They are numbered from 1, and that number is
 * the job's *point*. Each job has a fence, and a record in the queue's status
 * ring, which user space maps read-only: point P has ended once the record at
 * ``FERRY_SLOT(P, slots)`` holds P. The record is written before the fence
 * signals, and stays until the job at P + slots ends. It outlives an unplug.
 *
 * A fence never signals before the fences that its job waited for, nor before
 * its queue's earlier ones. A job that is cancelled does not wait for them: its
 * point ends at once, and only its fence comes later.
 *
 * A job's error, in its record and on its fence, is one of:
 *
 * ``EIO``
 *   It faulted, and so failed the context.
 * ``ETIMEDOUT``
 *   It made no progress, or held up a shared fence for too long (the cause is
 *   then ``FERRY_CAUSE_OVERDUE``), and so failed the context.
 * ``ECANCELED``
 *   The context failed or was closed. Or else, with
 *   ``DRM_FERRY_STATUS_DEPENDENCY``, an in-sync failed: the job did not run,
 *   and the context goes on working.
 * ``ENODEV``
 *   The device is gone.
 */

/**
 * DOC: Shared fences and long-running queues
 *
 * A fence is *shared* once others can wait for it: when it is exported, is given
 * to an out-sync, or is an implicit fence of an exported or imported buffer. The
 * kernel needs such a fence to signal in bounded time. So its job, and each job
 * that it waits for, may be the first in its queue for at most the module's
 * ``fence_timeout_ms``, however much progress it makes. That time starts once
 * the fence is shared and the job's in-syncs have signalled. It includes the
 * wait for the cores, even behind a launch of the same context that has no limit
 * itself, and which then fails with the context. The limit is for each job, so a
 * fence behind many can take as many times as long.
 *
 * A job of a *long-running* queue has no time limit at all, not even without
 * progress, so its kernel may run until it is told to stop; the system cannot
 * suspend meanwhile. Its point can be waited for, and can be an in-sync on a
 * long-running queue, but is never shared. ``EOPNOTSUPP`` refuses its export,
 * its use as an in-sync on any other queue, and a long-running job that has
 * out-syncs or lists buffers.
 */

/* This job failed the context. */
#define DRM_FERRY_STATUS_GUILTY (1U << 0)
/* It ran a launch. */
#define DRM_FERRY_STATUS_CORES (1U << 1)
/* It did not run, because one of its in-syncs failed. */
#define DRM_FERRY_STATUS_DEPENDENCY (1U << 2)

/**
 * struct drm_ferry_status - How a job ended.
 * @start_ns: When it started, on the device's clock; 0 if the chip never said.
 * @end_ns: When it ended, likewise.
 * @address: The address at fault, where @cause has one.
 * @error: 0, or a negative errno.
 * @cause: The &enum ferry_cause that failed the context, if one did.
 * @flags: ``DRM_FERRY_STATUS_*``.
 * @engines: A mask of the copy engines that moved its data.
 * @reserved: Zero for now.
 * @point: Its point. Read this first, with acquire ordering.
 */
struct drm_ferry_status {
	__u64 start_ns;
	__u64 end_ns;
	__u64 address;
	__s32 error;
	__u32 cause;
	__u32 flags;
	__u32 engines;
	__u64 reserved[2];
	__u64 point;
};

/* Bit 0 stays unknown, for programs that test how a bad flag is refused. */
/* Its launches give way to other queues'. */
#define DRM_FERRY_QUEUE_LOW_PRIORITY (1U << 1)
/* Other queues' launches give way to its own. This needs CAP_SYS_NICE. */
#define DRM_FERRY_QUEUE_HIGH_PRIORITY (1U << 2)
/* Its jobs have no time limit, and its fences are never shared. */
#define DRM_FERRY_QUEUE_LONG_RUNNING (1U << 3)

/**
 * struct drm_ferry_queue_create - Argument of ``DRM_IOCTL_FERRY_QUEUE_CREATE``.
 * @slots: The records in its status ring, and so the most jobs in flight: a
 *	power of two, up to &drm_ferry_limits.queue_jobs.
 * @flags: ``DRM_FERRY_QUEUE_LONG_RUNNING``, and at most one of
 *	``DRM_FERRY_QUEUE_LOW_PRIORITY`` and ``DRM_FERRY_QUEUE_HIGH_PRIORITY``.
 * @mmap_offset: Out: the offset of the status ring, for ``mmap()`` with
 *	``PROT_READ`` and ``MAP_SHARED``.
 * @queue: Out: its number in this file, never 0.
 * @pad: Zero.
 *
 * ``ENOSPC``: the context or the chip has no queue left. ``EPERM``: the caller
 * lacks ``CAP_SYS_NICE``. ``EOPNOTSUPP``: the chip has no priorities.
 */
struct drm_ferry_queue_create {
	__u32 slots;
	__u32 flags;
	__u64 mmap_offset;
	__u32 queue;
	__u32 pad;
};

/**
 * struct drm_ferry_queue_destroy - Argument of ``DRM_IOCTL_FERRY_QUEUE_DESTROY``.
 * @queue: The queue.
 * @pad: Zero.
 *
 * ``EBUSY``: it has jobs that have not ended.
 */
struct drm_ferry_queue_destroy {
	__u32 queue;
	__u32 pad;
};

/* The handle is a queue of this file, and the point one of its jobs. */
#define DRM_FERRY_SYNC_QUEUE (1U << 0)

/**
 * struct drm_ferry_sync - A point on a timeline.
 * @handle: A syncobj, or a queue.
 * @flags: ``DRM_FERRY_SYNC_QUEUE``, except in an out-sync.
 * @point: The point, or 0 for a binary syncobj.
 *
 * A point to wait for must have been submitted (``EINVAL`` otherwise).
 *
 * A syncobj's timeline may forget the error of a point that has signalled, and
 * the kernel walks all its unsignalled points to add one. A queue's point keeps
 * its error as long as its status record, and costs the same at any depth.
 */
struct drm_ferry_sync {
	__u32 handle;
	__u32 flags;
	__u64 point;
};

/* The job writes the buffer. Without this it only reads. */
#define DRM_FERRY_USE_WRITE (1U << 0)

/**
 * struct drm_ferry_use - A buffer that a job lists.
 * @handle: Its GEM handle.
 * @flags: ``DRM_FERRY_USE_WRITE``.
 *
 * The job waits for the buffer's implicit fences, and becomes one itself. Their
 * errors do not fail it. Only shared buffers need to be listed. To share one
 * that unlisted jobs still use, give it their fences with
 * ``DMA_BUF_IOCTL_IMPORT_SYNC_FILE``.
 */
struct drm_ferry_use {
	__u32 handle;
	__u32 flags;
};

/**
 * struct drm_ferry_array - An array in user memory.
 * @pointer: Its first element.
 * @count: Its elements. With 0, the other fields are ignored.
 * @stride: The size of an element.
 */
struct drm_ferry_array {
	__u64 pointer;
	__u32 count;
	__u32 stride;
};

/**
 * struct drm_ferry_job - One job.
 * @packets: The context address of its packets, a multiple of
 *	``FERRY_PACKET_ALIGN``. The chip reads them while the job runs.
 * @packets_bytes: Their size, a multiple of ``FERRY_PACKET_ALIGN``. With 0 the
 *	job only waits and signals.
 * @flags: Zero.
 * @in_syncs: &struct drm_ferry_sync: the job starts after these, and does not
 *	run if one has failed.
 * @out_syncs: &struct drm_ferry_sync: syncobjs that get the job's fence.
 * @buffers: &struct drm_ferry_use.
 */
struct drm_ferry_job {
	__u64 packets;
	__u32 packets_bytes;
	__u32 flags;
	struct drm_ferry_array in_syncs;
	struct drm_ferry_array out_syncs;
	struct drm_ferry_array buffers;
};

/**
 * struct drm_ferry_submit - Argument of ``DRM_IOCTL_FERRY_SUBMIT``.
 * @jobs: &struct drm_ferry_job, at least one.
 * @queue: The queue that runs them.
 * @flags: Zero.
 * @submitted: In and out: how many of @jobs have been submitted. Start with 0.
 *	On failure it is the index of the job at fault, and the jobs before it
 *	stand, so the same argument carries on after ``EINTR`` or ``EBUSY``.
 * @pad: Zero.
 * @point: Out: the point of the queue's last job.
 *
 * The last job of a call interrupts as soon as it ends. The others may share a
 * later interrupt, unless ``DRM_IOCTL_FERRY_WAIT`` waits for them or their
 * fences are given a deadline.
 *
 * ``EINVAL``: a count or size is past its limit. ``EBUSY``: the queue has as
 * many jobs in flight as it has slots. ``EOPNOTSUPP``: the bus needs the driver
 * to read packets that it cannot.
 */
struct drm_ferry_submit {
	struct drm_ferry_array jobs;
	__u32 queue;
	__u32 flags;
	__u32 submitted;
	__u32 pad;
	__u64 point;
};

/* Return when one point has ended, and not when all have. */
#define DRM_FERRY_WAIT_ANY (1U << 0)

/**
 * struct drm_ferry_wait - Argument of ``DRM_IOCTL_FERRY_WAIT``.
 * @points: &struct drm_ferry_sync, at least one.
 * @deadline_ns: When to fail with ``ETIME``, on ``CLOCK_MONOTONIC``. 0 only
 *	looks, and ``INT64_MAX`` waits for ever.
 * @flags: ``DRM_FERRY_WAIT_ANY``.
 * @first: Out: with ``DRM_FERRY_WAIT_ANY``, the index of a point that ended.
 *
 * A job that failed has ended too: its status tells. A waiter that an unplug
 * wakes gets ``ENODEV``.
 */
struct drm_ferry_wait {
	struct drm_ferry_array points;
	__s64 deadline_ns;
	__u32 flags;
	__u32 first;
};

/**
 * struct drm_ferry_export - Argument of ``DRM_IOCTL_FERRY_EXPORT``.
 * @point: The point whose fence to export, with its error if it has one.
 * @flags: Zero.
 * @fd: Out: a sync_file, closed on exec.
 *
 * To import a sync_file, put it in a syncobj (``DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE``).
 */
struct drm_ferry_export {
	struct drm_ferry_sync point;
	__u32 flags;
	__s32 fd;
};

/* In place of a handle: the crash record, which ferry_crash.h describes. */
#define DRM_FERRY_READ_CRASH 0

/**
 * struct drm_ferry_read - Argument of ``DRM_IOCTL_FERRY_READ``.
 * @handle: A device buffer, or ``DRM_FERRY_READ_CRASH``.
 * @pad: Zero.
 * @offset: The first byte to read.
 * @size: The bytes to read, at least 1.
 * @pointer: Where they go.
 *
 * A context that has faulted or timed out runs no copy, so this reads its remains.
 * A device buffer keeps its contents, and its memory, until its handle is closed.
 *
 * ``EINVAL``: the range passes the end, or the buffer is of another kind.
 * ``ENODATA``: the context has not failed in that way, the chip is too old, or it
 * has since been reset or suspended.
 */
struct drm_ferry_read {
	__u32 handle;
	__u32 pad;
	__u64 offset;
	__u64 size;
	__u64 pointer;
};

#define DRM_FERRY_QUERY 0x00
#define DRM_FERRY_BUFFER_CREATE 0x01
#define DRM_FERRY_BUFFER_INFO 0x02
#define DRM_FERRY_QUEUE_CREATE 0x03
#define DRM_FERRY_QUEUE_DESTROY 0x04
#define DRM_FERRY_SUBMIT 0x05
#define DRM_FERRY_WAIT 0x06
#define DRM_FERRY_EXPORT 0x07
#define DRM_FERRY_READ 0x08

#define DRM_FERRY_IOWR(name, type) DRM_IOWR(DRM_COMMAND_BASE + DRM_FERRY_##name, struct type)

#define DRM_IOCTL_FERRY_QUERY DRM_FERRY_IOWR(QUERY, drm_ferry_query)
#define DRM_IOCTL_FERRY_BUFFER_CREATE DRM_FERRY_IOWR(BUFFER_CREATE, drm_ferry_buffer_create)
#define DRM_IOCTL_FERRY_BUFFER_INFO DRM_FERRY_IOWR(BUFFER_INFO, drm_ferry_buffer_info)
#define DRM_IOCTL_FERRY_QUEUE_CREATE DRM_FERRY_IOWR(QUEUE_CREATE, drm_ferry_queue_create)
#define DRM_IOCTL_FERRY_QUEUE_DESTROY DRM_FERRY_IOWR(QUEUE_DESTROY, drm_ferry_queue_destroy)
#define DRM_IOCTL_FERRY_SUBMIT DRM_FERRY_IOWR(SUBMIT, drm_ferry_submit)
#define DRM_IOCTL_FERRY_WAIT DRM_FERRY_IOWR(WAIT, drm_ferry_wait)
#define DRM_IOCTL_FERRY_EXPORT DRM_FERRY_IOWR(EXPORT, drm_ferry_export)
#define DRM_IOCTL_FERRY_READ DRM_FERRY_IOWR(READ, drm_ferry_read)

#endif /* FERRY_DRM_H */
