/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_REGS_H
#define FERRY_REGS_H

#include "ferry_device.h"

struct ferry_context;

/* The time limit of a command or a reset. It starts again whenever the chip makes progress. */
struct ferry_admin_timer {
	unsigned long since;
	u32 progress;
};

bool ferry_regs_timed_out(struct ferry_device *fdev, struct ferry_admin_timer *timer);
void ferry_write64(struct ferry_device *fdev, u32 reg, u64 value);
u64 ferry_regs_time(struct ferry_device *fdev);
bool ferry_regs_is_well(struct ferry_device *fdev);
void ferry_regs_read_times(struct ferry_context *ctx);
int ferry_regs_reset(struct ferry_device *fdev);
int ferry_regs_identify(struct ferry_device *fdev);

#endif /* FERRY_REGS_H */
