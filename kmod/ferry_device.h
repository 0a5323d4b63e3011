/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_DEVICE_H
#define FERRY_DEVICE_H

#include <drm/drm_device.h>
#include <drm/drm_print.h>
#include <linux/idr.h>
#include <linux/io.h>
#include <linux/mutex.h>
#include <linux/notifier.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "ferry_drm.h"

/**
 * DOC: Layers
 *
 * Calls go one way, from each layer to those listed before it. A lower layer
 * reaches a higher one only by queueing a work item.
 *
 * 1. Parts that know no job: arrays, gates, page tables, registers, rings,
 *    status rings, pinned pages and the synchronisation of host memory.
 * 2. Jobs: queues, failing a context, a job's end, jobs in flight, fences,
 *    dependencies and the scheduler. Nothing here waits for the chip.
 * 3. The chip: start and reset, admin commands, address spaces, the watchdog
 *    and power management.
 * 4. User space: the ioctls, debugfs, open files, and the DRM device.
 * 5. The buses: PCI and the platform bus. No other layer knows which one a chip
 *    is on. What the chip's layer needs of it is in &struct ferry_bus_ops.
 */

/**
 * DOC: Locks and lifetimes
 *
 * Locks nest in this order: &ferry_device.contexts_lock, &ferry_context.lock or
 * &ferry_queue.submit_lock, a buffer's reservation, &ferry_device.chip_lock,
 * &ferry_context.dma_lock, &ferry_device.job_lock. Fences need the last three in
 * order to signal, so nothing allocates or waits for user space under them.
 *
 * A context ends in up to three steps. It *fails* when its error is set: no new
 * work reaches the chip. It *stops* when the chip is known to have let go of it,
 * by command, by reset or because its DMA was stopped: only then does a job end
 * without a completion. It is *detached* when its DMA memory has been given
 * back, at close or, since an IOMMU's domain goes with the device, at unbind.
 * If it is to blame for its failure, the chip keeps its *remains* until the close:
 * its device memory and its crash record.
 *
 * Files, mappings and dma-bufs keep the &struct ferry_device after an unbind. The
 * fence of a job that has ended needs only the module, which it keeps loaded.
 */

#define FERRY_MAX_CONTEXT_QUEUES 64
#define FERRY_MAX_QUEUE_JOBS BIT(17)
#define FERRY_MAX_SUBMIT_JOBS 4096
#define FERRY_MAX_JOB_SYNCS 1024
#define FERRY_MAX_JOB_BUFFERS 1024

#define FERRY_ADMIN_SLOTS 2

struct ferry_admin_rings {
	struct ferry_command commands[FERRY_ADMIN_SLOTS];
	struct ferry_completion completions[FERRY_ADMIN_SLOTS];
};

/**
 * struct ferry_admin - The admin queue, which runs one command at a time.
 * @rings: Its two rings.
 * @bus: Their bus address.
 * @point: The last command's point.
 * @rung_ns: When its doorbell was written.
 * @irq_ns: When the last admin interrupt came.
 * @wait: Woken by that interrupt.
 */
struct ferry_admin {
	struct ferry_admin_rings *rings;
	dma_addr_t bus;
	u64 point;
	u64 rung_ns;
	u64 irq_ns;
	wait_queue_head_t wait;
};

struct ferry_device;

/**
 * struct ferry_bus_ops - What a bus does to a chip from outside, however badly that has hung.
 * @start_dma: Let it access host memory.
 * @stop_dma: Cut it off from host memory, and wait for the accesses that are
 *	under way. Pages go back to the system after this. It may not allocate.
 * @reset: Reset it during the probe. Returns 0 or an errno.
 * @recover: Reset it if the bus can, and have ferry_chip_revive() called. It has been halted.
 */
struct ferry_bus_ops {
	void (*start_dma)(struct ferry_device *fdev);
	void (*stop_dma)(struct ferry_device *fdev);
	int (*reset)(struct ferry_device *fdev);
	void (*recover)(struct ferry_device *fdev);
};

/**
 * struct ferry_device - One chip.
 * @drm: The DRM device.
 * @regs: The registers.
 * @bus_ops: Its bus.
 * @bus_data: What those functions keep about it, until the unbind.
 * @info: What the chip has.
 * @timing: How fast it is. Only user space needs that.
 * @has_priorities: It is of version 1.1 or later.
 * @has_remains: It is of version 1.2 or later.
 * @line_bytes: See &drm_ferry_bus.line_bytes.
 * @may_bounce: The chip may reach some host memory through bounce buffers.
 * @needs_sync: Host memory is synchronised round each job, for that or for the caches.
 * @context_ids: The chip's context numbers that are taken.
 * @queue_ids: Its queue numbers that are taken.
 * @last_points: For each queue number, the last point that any user rang.
 * @contexts_lock: Protects @contexts.
 * @contexts: All that are open.
 * @chip_lock: Serialises commands and resets; protects @admin and @live.
 * @admin: The admin queue.
 * @live: The contexts that have not stopped.
 * @running: The chip takes commands. Written under @chip_lock and @job_lock.
 * @starts: How often it has been started, each time with no context. Under @chip_lock.
 * @revive_work: Has the bus reset it, after the chip's own reset failed.
 * @job_lock: Protects rings, jobs in flight, failures, @active and @hurried.
 * @active: The queues that have entries on the chip, or are synchronising a job.
 * @hurried: The jobs on the chip that want no interrupt held back.
 * @watchdog: Runs while a queue is active, and when a context fails.
 * @watchdog_wq: Runs @watchdog, even when memory is short.
 * @sched_wq: Runs all queues' schedulers likewise, unless @needs_sync.
 * @cleanup_wq: Runs what the signalling paths may not do themselves.
 * @pm_notifier: Tells that the system is about to sleep, or has woken.
 * @mover: Between those two: what moves device memory to the host and back.
 * @memory_bytes: The device memory in buffers.
 * @context_count: The contexts.
 * @queue_count: The queues.
 * @resets: The resets that recovered from a failure.
 */
struct ferry_device {
	struct drm_device drm;
	void __iomem *regs;
	const struct ferry_bus_ops *bus_ops;
	void *bus_data;
	struct ferry_chip_info info;
	struct ferry_chip_timing timing;
	bool has_priorities;
	bool has_remains;
	u32 line_bytes;
	bool may_bounce;
	bool needs_sync;
	struct ida context_ids;
	struct ida queue_ids;
	u64 *last_points;

	struct mutex contexts_lock; /* outermost */
	struct list_head contexts;

	struct mutex chip_lock; /* needed to signal fences */
	struct ferry_admin admin;
	struct list_head live;
	bool running;
	u64 starts;
	struct work_struct revive_work;

	spinlock_t job_lock; /* taken in the interrupt */
	struct list_head active;
	unsigned int hurried;

	struct delayed_work watchdog;
	struct workqueue_struct *watchdog_wq;
	struct workqueue_struct *sched_wq;
	struct workqueue_struct *cleanup_wq;

	struct notifier_block pm_notifier;
	struct ferry_mover *mover;

	atomic64_t memory_bytes;
	atomic_t context_count;
	atomic_t queue_count;
	atomic64_t resets;
};

static inline struct ferry_device *to_ferry_device(struct drm_device *drm)
{
	return container_of(drm, struct ferry_device, drm);
}

/* Log why an ioctl is refused, for whoever has turned DRM's debug messages on. Return: @error. */
#define ferry_refuse(fdev, error, format, ...)                     \
	({                                                         \
		drm_dbg(&(fdev)->drm, format "\n", ##__VA_ARGS__); \
		(error);                                           \
	})

static inline u32 ferry_read(struct ferry_device *fdev, u32 reg)
{
	return readl(fdev->regs + reg);
}

static inline void ferry_write(struct ferry_device *fdev, u32 reg, u32 value)
{
	writel(value, fdev->regs + reg);
}

/* The last queue number is kept back, so that a suspend always has one. */
static inline u32 ferry_user_queues(const struct ferry_device *fdev)
{
	return fdev->info.queues - 1;
}

#endif /* FERRY_DEVICE_H */
