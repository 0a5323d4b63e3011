// SPDX-License-Identifier: GPL-2.0

/* What can be seen from outside: fdinfo, debugfs and devcoredumps. */

#include <drm/drm_debugfs.h>
#include <drm/drm_drv.h>
#include <drm/drm_print.h>
#include <linux/devcoredump.h>
#include <linux/vmalloc.h>

#include "ferry_admin.h"
#include "ferry_buffer.h"
#include "ferry_cause.h"
#include "ferry_context.h"
#include "ferry_debug.h"
#include "ferry_mapping.h"
#include "ferry_pm.h"
#include "ferry_queue.h"
#include "ferry_regs.h"

#define FERRY_DUMP_VERSION 1
#define FERRY_DUMP_BYTES SZ_256K
#define FERRY_DUMP_BUFFERS 1024

static const char *const ferry_state_names[] = {
	[DRM_FERRY_STATE_OK] = "ok",
	[DRM_FERRY_STATE_FAULT] = "fault",
	[DRM_FERRY_STATE_TIMEOUT] = "timeout",
	[DRM_FERRY_STATE_RESET] = "reset",
};

static const char *const ferry_kind_names[] = {
	[DRM_FERRY_BUFFER_DEVICE] = "device",
	[DRM_FERRY_BUFFER_HOST] = "host",
	[DRM_FERRY_BUFFER_USER] = "user",
	[DRM_FERRY_BUFFER_IMPORTED] = "imported",
};

void ferry_debug_show_fdinfo(struct drm_printer *p, struct drm_file *file)
{
	struct ferry_context *ctx = file->driver_priv;
	struct drm_memory_stats device = {}, host = {};
	struct ferry_mapping *mapping;

	scoped_guard(spinlock_irq, &ctx->fdev->job_lock) {
		ferry_regs_read_times(ctx);
		drm_printf(p, "drm-engine-cores:\t%llu ns\n", ctx->cores_time.ns);
		drm_printf(p, "drm-engine-copy:\t%llu ns\n", ctx->copy_time.ns);
	}
	drm_printf(p, "drm-engine-capacity-copy:\t%u\n", ctx->fdev->info.copy_engines);

	guard(mutex)(&ctx->lock);
	list_for_each_entry(mapping, &ctx->mappings, node) {
		struct drm_gem_object *obj = &mapping->buffer->shmem.base;
		u64 size = ferry_buffer_size(mapping->buffer);
		struct drm_memory_stats *stats = mapping->buffer->kind == DRM_FERRY_BUFFER_DEVICE ?
							 &device :
							 &host;

		if (drm_gem_object_is_shared_for_memory_stats(obj))
			stats->shared += size;
		else
			stats->private += size;
		stats->resident += size;
	}
	drm_print_memory_stats(p, &device, DRM_GEM_OBJECT_RESIDENT, "device");
	drm_print_memory_stats(p, &host, DRM_GEM_OBJECT_RESIDENT, "memory");
}

static void ferry_debug_print_context(struct drm_printer *p, struct ferry_context *ctx)
{
	const struct drm_ferry_context_state *state = &ctx->state;
	struct ferry_queue *queue;

	guard(spinlock_irq)(&ctx->fdev->job_lock);
	drm_printf(p, "context %u: client %llu, pid %d (%*pE), state %s\n", ctx->id,
		   ctx->file->client_id, ctx->pid, (int)strlen(ctx->comm), ctx->comm,
		   ferry_state_names[state->state]);
	if (state->cause)
		drm_printf(p, "  cause: %s, address %#llx, queue %u, point %llu\n",
			   ferry_cause_name(state->cause), state->address, state->queue,
			   state->point);
	list_for_each_entry(queue, &ctx->queues, node)
		drm_printf(p, "  queue %u: ring %u, submitted %llu, started %llu, ended %llu\n",
			   queue->id, queue->ring.id, queue->submitted, queue->started,
			   queue->ended);
}

static int ferry_debug_queues_show(struct seq_file *m, void *unused)
{
	struct drm_debugfs_entry *entry = m->private;
	struct ferry_device *fdev = to_ferry_device(entry->dev);
	struct drm_printer p = drm_seq_file_printer(m);
	struct ferry_context *ctx;

	guard(mutex)(&fdev->contexts_lock);
	list_for_each_entry(ctx, &fdev->contexts, node)
		ferry_debug_print_context(&p, ctx);
	return 0;
}

static int ferry_debug_ping_show(struct seq_file *m, void *unused)
{
	struct drm_debugfs_entry *entry = m->private;
	struct ferry_device *fdev = to_ferry_device(entry->dev);
	s64 ns = ferry_pm_get(fdev);

	if (ns < 0)
		return ns;
	ns = ferry_admin_ping(fdev);
	ferry_pm_put(fdev);
	if (ns < 0)
		return ns;
	seq_printf(m, "%lld\n", ns);
	return 0;
}

/* Call this once the device is registered, which is when newer kernels make its directory. */
void ferry_debug_init(struct ferry_device *fdev)
{
	drm_debugfs_add_file(&fdev->drm, "queues", ferry_debug_queues_show, NULL);
	drm_debugfs_add_file(&fdev->drm, "ping_ns", ferry_debug_ping_show, NULL);
}

/* The context has stopped, so its rings stand still. */
static void ferry_debug_print_guilty(struct drm_printer *p, struct ferry_context *ctx)
{
	struct ferry_queue *queue;

	list_for_each_entry(queue, &ctx->queues, node) {
		const struct ferry_entry *entry;

		if (queue->id != ctx->state.queue || !queue->ring.entries)
			continue;
		entry = &queue->ring.entries[ferry_ring_slot(&queue->ring, ctx->state.point)];
		drm_printf(p,
			   "guilty entry: packets %#llx, %u bytes, wait for ring %u point %llu\n",
			   le64_to_cpu(entry->packets), le32_to_cpu(entry->packets_bytes),
			   le32_to_cpu(entry->wait_queue), le64_to_cpu(entry->wait_point));
	}
}

static void ferry_debug_print_dump(struct drm_printer *p, struct ferry_context *ctx)
{
	struct ferry_mapping *mapping;
	unsigned int count = 0;

	drm_printf(p, "ferry devcoredump %d\n", FERRY_DUMP_VERSION);
	drm_printf(p, "device %s: %u cores, %s, %lld resets\n", dev_name(ctx->fdev->drm.dev),
		   ctx->fdev->info.cores, ctx->fdev->info.cpu, atomic64_read(&ctx->fdev->resets));
	ferry_debug_print_context(p, ctx);

	guard(mutex)(&ctx->lock);
	ferry_debug_print_guilty(p, ctx);
	list_for_each_entry(mapping, &ctx->mappings, node) {
		if (count++ < FERRY_DUMP_BUFFERS)
			drm_printf(p, "buffer %#llx: %llu bytes, %s\n", mapping->range.start,
				   ferry_buffer_size(mapping->buffer),
				   ferry_kind_names[mapping->buffer->kind]);
	}
	drm_printf(p, "%u buffers in all\n", count);
}

void ferry_debug_dump_work(struct work_struct *work)
{
	struct ferry_context *ctx = container_of(work, struct ferry_context, dump_work);
	struct drm_print_iterator text = { .remain = FERRY_DUMP_BYTES };
	struct drm_printer p = drm_coredump_printer(&text);
	struct drm_device *drm = &ctx->fdev->drm;
	int cookie;

	if (!drm_dev_enter(drm, &cookie))
		return;
	dev_info_ratelimited(drm->dev, "the context of pid %d failed: %s (%s)\n", ctx->pid,
			     ferry_state_names[ctx->state.state],
			     ferry_cause_name(ctx->state.cause));

	text.data = __vmalloc(FERRY_DUMP_BYTES, GFP_KERNEL | __GFP_NOWARN);
	if (text.data) {
		ferry_debug_print_dump(&p, ctx);
		dev_coredumpv(drm->dev, text.data, FERRY_DUMP_BYTES - text.remain, GFP_KERNEL);
	}
	drm_dev_exit(cookie);
}
