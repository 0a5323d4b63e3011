/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_JOB_H
#define FERRY_JOB_H

#include <linux/dma-fence.h>

#include "ferry_hw.h"

struct ferry_queue;

/**
 * struct ferry_job - A job, and its fence.
 * @fence: The fence, whose seqno is the job's point.
 * @lock: The fence's lock, which has to live as long as the fence.
 * @fdev: The device. Once the fence has signalled, this is only for comparing.
 * @queue: The queue. Valid under the job lock, until the fence signals.
 * @packets: The context address of its packets.
 * @packets_bytes: Their size.
 * @lazy: Its interrupt may be held back.
 * @skipped: It went to the chip without its packets.
 * @dependency_failed: An in-sync's error was the reason for that.
 * @gate: Until it starts: what the scheduler waits for on its behalf, if anything.
 * @scheduled: Until it starts: the scheduler's fence that tells when it has.
 * @mapping_count: The length of @mappings.
 * @mappings: The buffers that it lists, until it ends.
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
	bool skipped;
	bool dependency_failed;
	struct dma_fence *gate;
	struct dma_fence *scheduled;
	u32 mapping_count;
	struct ferry_mapping *mappings[];
};

struct ferry_job *ferry_job_alloc(u32 mappings);
void ferry_job_free(struct ferry_job *job);
void ferry_job_arm(struct ferry_job *job, struct ferry_queue *queue);
void ferry_job_end(struct ferry_job *job, const struct ferry_completion *completion);
struct ferry_job *ferry_job_in_flight(struct ferry_device *fdev, struct dma_fence *fence);
struct dma_fence *ferry_job_failed_fence(int error);

#endif /* FERRY_JOB_H */
