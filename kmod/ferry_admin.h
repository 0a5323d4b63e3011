/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_ADMIN_H
#define FERRY_ADMIN_H

#include <linux/interrupt.h>

#include "ferry_device.h"

struct ferry_context;
struct ferry_ring;

int ferry_admin_command(struct ferry_context *ctx, struct ferry_command *command);
void ferry_admin_revoke(struct ferry_context *ctx, struct ferry_command *command);
int ferry_admin_create_context(struct ferry_context *ctx);
void ferry_admin_destroy_context(struct ferry_context *ctx);
void ferry_admin_stop_context(struct ferry_context *ctx);
int ferry_admin_read_remains(struct ferry_context *ctx, struct ferry_command *command);
int ferry_admin_create_queue(struct ferry_context *ctx, struct ferry_ring *ring);
int ferry_admin_restore_queue(struct ferry_context *ctx, struct ferry_ring *ring, u64 point);
void ferry_admin_destroy_queue(struct ferry_context *ctx, struct ferry_ring *ring, u64 point);
s64 ferry_admin_ping(struct ferry_device *fdev);
irqreturn_t ferry_admin_irq(int irq, void *data);

#endif /* FERRY_ADMIN_H */
