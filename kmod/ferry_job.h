/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_JOB_H
#define FERRY_JOB_H

#include <linux/dma-fence.h>
#include <linux/workqueue.h>

#include "ferry_hw.h"

struct ferry_queue;

/**
 * enum ferry_before - The fences that must signal before a job's own.
 * @FERRY_BEFORE_WAITS: All that the host waits for on its behalf.
 * @FERRY_BEFORE_CHAIN: The job for which the chip waits on its behalf.
 * @FERRY_BEFORE_QUEUE: The job before it in its queue, if that one lingers.
 * @FERRY_BEFORE_COUNT: The number of kinds.
 */
enum ferry_before {
	FERRY_BEFORE_WAITS,
	FERRY_BEFORE_CHAIN,
	FERRY_BEFORE_QUEUE,
	FERRY_BEFORE_COUNT,
};

/**
 * struct ferry_job - A job, and its fence.
 * @fence: The fence, whose seqno is the job's point.
 * @lock: The fence's lock, which has to live as long as the fence.
 * @fdev: The device. Once the job has ended, this is only for comparing.
 * @queue: The queue, or NULL once the job has ended. Under the job lock.
 * @packets: The context address of its packets.
 * @packets_bytes: Their size.
 * @lazy: Its interrupt may be held back.
 * @hurried: It counts in &ferry_device.hurried until it ends.
 * @skipped: It went to the chip without its packets.
 * @dependency_failed: An in-sync's error was the reason for that.
 * @needs_sync: The host memory that it uses is synchronised round it.
 * @writes_host: That has been done for the device, and is still to be done for the CPU.
 * @syncing: One of the two is under way. It is then the first job of its queue.
 * @gate: Until it starts: what the scheduler waits for on its behalf, if anything.
 * @scheduled: Until it starts: the scheduler's fence that tells when it has.
 * @lingers: It has ended, and its fence had to wait for one of @before.
 * @before: By &enum ferry_before: a reference, or NULL.
 * @linger_cb: Tells a job that lingers that one of @before has signalled.
 * @linger_work: Waits for the next, or signals the fence.
 * @mapping_count: The length of @mappings.
 * @mappings: The buffers that it lists, until it ends.
 *
 * A cancelled job ends at once, but its fence stands for all that it waited
 * for. So it lingers until those have signalled, even without its device.
 *
 * The scheduler's own fences never leave the driver: they point at their
 * scheduler, which goes away with the queue.
 */
struct ferry_job {
	struct dma_fence fence;
	spinlock_t lock; /* inside the job lock */
	struct ferry_device *fdev;
	struct ferry_queue *queue;
	u64 packets;
	u32 packets_bytes;
	bool lazy;
	bool hurried;
	bool skipped;
	bool dependency_failed;
	bool needs_sync;
	bool writes_host;
	bool syncing;
	struct dma_fence *gate;
	struct dma_fence *scheduled;
	bool lingers;
	struct dma_fence *before[FERRY_BEFORE_COUNT];
	struct dma_fence_cb linger_cb;
	struct work_struct linger_work;
	u32 mapping_count;
	struct ferry_mapping *mappings[];
};

struct ferry_job *ferry_job_alloc(u32 mappings);
void ferry_job_share(struct ferry_job *job);
void ferry_job_end(struct ferry_job *job, const struct ferry_completion *completion);

#endif /* FERRY_JOB_H */
