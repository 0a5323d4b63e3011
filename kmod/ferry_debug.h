/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_DEBUG_H
#define FERRY_DEBUG_H

#include "ferry_context.h"

/* Report a context that has stopped. That allocates, so a worker does it. */
static inline void ferry_debug_dump(struct ferry_context *ctx)
{
	queue_work(ctx->fdev->cleanup_wq, &ctx->dump_work);
}

void ferry_debug_init(struct ferry_device *fdev);
void ferry_debug_show_fdinfo(struct drm_printer *p, struct drm_file *file);
void ferry_debug_dump_work(struct work_struct *work);

#endif /* FERRY_DEBUG_H */
