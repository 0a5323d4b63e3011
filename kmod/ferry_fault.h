/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_FAULT_H
#define FERRY_FAULT_H

#include "ferry_drm.h"

struct ferry_context;
struct ferry_queue;

/* These need the job lock. */
void ferry_fault_cancel_wait(struct ferry_queue *queue);
bool ferry_fault_set_error(struct ferry_context *ctx, int error);
void ferry_fault_raise(struct ferry_context *ctx, const struct drm_ferry_context_state *state);

#endif /* FERRY_FAULT_H */
