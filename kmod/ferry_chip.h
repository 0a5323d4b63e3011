/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_CHIP_H
#define FERRY_CHIP_H

#include "ferry_device.h"

struct ferry_context;

int ferry_chip_init(struct ferry_device *fdev);
void ferry_chip_fini(struct ferry_device *fdev);
int ferry_chip_start(struct ferry_device *fdev);
bool ferry_chip_halt(struct ferry_device *fdev);
void ferry_chip_stop(struct ferry_device *fdev, int error);
void ferry_chip_reset(struct ferry_device *fdev, const char *why);
void ferry_chip_abort(struct ferry_device *fdev);
bool ferry_chip_revive(struct ferry_device *fdev);
void ferry_chip_give_up(struct ferry_device *fdev);
bool ferry_chip_await(struct ferry_device *fdev);
bool ferry_chip_is_well(struct ferry_device *fdev);
u64 ferry_chip_time(struct ferry_device *fdev);
void ferry_chip_read_times(struct ferry_context *ctx);
s64 ferry_chip_ping(struct ferry_device *fdev);

int ferry_chip_create_context(struct ferry_context *ctx);
void ferry_chip_destroy_context(struct ferry_context *ctx);
int ferry_chip_command(struct ferry_context *ctx, struct ferry_command *command);
void ferry_chip_revoke(struct ferry_context *ctx, struct ferry_command *command);

#endif /* FERRY_CHIP_H */
