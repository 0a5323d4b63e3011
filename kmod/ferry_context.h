/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_CONTEXT_H
#define FERRY_CONTEXT_H

#include <drm/drm_file.h>
#include <drm/drm_mm.h>
#include <linux/llist.h>
#include <linux/sched.h>
#include <linux/xarray.h>

#include "ferry_device.h"
#include "ferry_mmu.h"

/**
 * struct ferry_engine_time - How long a context has used one kind of engine.
 * @ns: In all.
 * @counter: The chip's count when it was last read, which a suspend sets back to zero.
 */
struct ferry_engine_time {
	u64 ns;
	u64 counter;
};

/**
 * struct ferry_context - An open file.
 * @fdev: The device.
 * @file: The file.
 * @id: Its number on the chip.
 * @pid: The process that opened it.
 * @comm: That process's name.
 * @node: In &ferry_device.contexts, unless the file is only for queries.
 * @live_node: In &ferry_device.live.
 * @lock: Protects the address space, and the making and ending of queues.
 * @mmu: The host window's page table.
 * @device_window: The addresses in use in the device window.
 * @host_window: Those in the host window.
 * @mappings: Every &struct ferry_mapping.
 * @device_bytes: The device memory in them.
 * @detached: It holds no DMA memory any more.
 * @dma_lock: Is held as well to change @host_window, and keeps the mappings in it.
 * @sync_wq: Runs its schedulers and their synchronisation, on a bus that needs that.
 * @queue_ids: The queues, by the numbers that user space knows.
 * @next_queue_id: The next such number, so that a stale one stays stale.
 * @queues: The queues. Changed under both @lock and the job lock.
 * @error: The error of innocent jobs once it has failed, under the job lock.
 * @state: Why it failed, under the job lock.
 * @stopped: The chip has let go of it. Set under the chip and job locks.
 * @remains: The chip has its remains while &ferry_device.starts equals this.
 * @lingered: Woken when a job ends whose fence cannot signal yet.
 * @cores_time: Its time on the cores, under the job lock.
 * @copy_time: Its time on the copy engines, likewise.
 * @released: Mappings whose last user was a job.
 * @release_work: Frees them.
 * @dump_work: Writes a devcoredump.
 */
struct ferry_context {
	struct ferry_device *fdev;
	struct drm_file *file;
	u32 id;
	pid_t pid;
	char comm[TASK_COMM_LEN];
	struct list_head node;
	struct list_head live_node;

	struct mutex lock; /* never needed to signal a fence */
	struct ferry_mmu mmu;
	struct drm_mm device_window;
	struct drm_mm host_window;
	struct list_head mappings;
	u64 device_bytes;
	bool detached;

	struct mutex dma_lock; /* needed to signal fences */
	struct workqueue_struct *sync_wq;

	struct xarray queue_ids;
	u32 next_queue_id;
	struct list_head queues;

	int error;
	struct drm_ferry_context_state state;
	bool stopped;
	u64 remains;
	wait_queue_head_t lingered;
	struct ferry_engine_time cores_time;
	struct ferry_engine_time copy_time;

	struct llist_head released;
	struct work_struct release_work;
	struct work_struct dump_work;
};

/* Return: 0, or why the context takes nothing new. A detached one has failed. */
static inline int ferry_context_error(struct ferry_context *ctx)
{
	return READ_ONCE(ctx->error);
}

/* The same, for an ioctl that is refused for it. */
static inline int ferry_context_check(struct ferry_context *ctx)
{
	int error = ferry_context_error(ctx);

	if (error)
		return ferry_refuse(ctx->fdev, error,
				    "the context has failed, or the file has none");
	return 0;
}

int ferry_context_open(struct drm_device *drm, struct drm_file *file);
int ferry_context_attach(struct ferry_context *ctx);
void ferry_context_kill(struct ferry_context *ctx);
void ferry_context_close(struct drm_device *drm, struct drm_file *file);
void ferry_context_detach_all(struct ferry_device *fdev);

#endif /* FERRY_CONTEXT_H */
