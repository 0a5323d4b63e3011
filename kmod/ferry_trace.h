/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM ferry

#if !defined(FERRY_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define FERRY_TRACE_H

#include <linux/tracepoint.h>

#include "ferry_context.h"
#include "ferry_queue.h"

/* A job is named by its file's drm-client-id, its queue and its point. */

/* clang-format off */
TRACE_EVENT(ferry_job_submit,
	    TP_PROTO(struct ferry_queue *queue, u64 point),
	    TP_ARGS(queue, point),
	    TP_STRUCT__entry(__field(u64, client)
			     __field(u64, point)
			     __field(u64, fence_context)
			     __field(u32, queue)),
	    TP_fast_assign(__entry->client = queue->ctx->file->client_id;
			   __entry->point = point;
			   __entry->fence_context = queue->fence_context;
			   __entry->queue = queue->id;),
	    TP_printk("client=%llu queue=%u point=%llu fence_context=%llu",
		      __entry->client, __entry->queue, __entry->point, __entry->fence_context)
);

TRACE_EVENT(ferry_job_run,
	    TP_PROTO(struct ferry_queue *queue, u64 point, const struct ferry_entry *slot),
	    TP_ARGS(queue, point, slot),
	    TP_STRUCT__entry(__field(u64, client)
			     __field(u64, point)
			     __field(u32, queue)
			     __field(u32, bytes)
			     __field(bool, lazy)
			     __field(bool, chained)),
	    TP_fast_assign(__entry->client = queue->ctx->file->client_id;
			   __entry->point = point;
			   __entry->queue = queue->id;
			   __entry->bytes = le32_to_cpu(slot->packets_bytes);
			   __entry->lazy = le32_to_cpu(slot->flags) & FERRY_ENTRY_LAZY;
			   __entry->chained = !!slot->wait_point;),
	    TP_printk("client=%llu queue=%u point=%llu bytes=%u lazy=%d chained=%d",
		      __entry->client, __entry->queue, __entry->point, __entry->bytes,
		      __entry->lazy, __entry->chained)
);

TRACE_EVENT(ferry_job_complete,
	    TP_PROTO(struct ferry_queue *queue, u64 point, const struct drm_ferry_status *status),
	    TP_ARGS(queue, point, status),
	    TP_STRUCT__entry(__field(u64, client)
			     __field(u64, point)
			     __field(u64, ns)
			     __field(u32, queue)
			     __field(int, error)),
	    TP_fast_assign(__entry->client = queue->ctx->file->client_id;
			   __entry->point = point;
			   __entry->ns = status->end_ns - status->start_ns;
			   __entry->queue = queue->id;
			   __entry->error = status->error;),
	    TP_printk("client=%llu queue=%u point=%llu error=%d ns=%llu",
		      __entry->client, __entry->queue, __entry->point, __entry->error, __entry->ns)
);

/* clang-format on */

#endif /* FERRY_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE ferry_trace
#include <trace/define_trace.h>
