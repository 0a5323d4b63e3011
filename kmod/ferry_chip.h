/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_CHIP_H
#define FERRY_CHIP_H

#include "ferry_device.h"

int ferry_chip_init(struct ferry_device *fdev);
void ferry_chip_fini(struct ferry_device *fdev);
void ferry_chip_enable(struct ferry_device *fdev);
int ferry_chip_start(struct ferry_device *fdev);
bool ferry_chip_halt(struct ferry_device *fdev);
void ferry_chip_stop(struct ferry_device *fdev, int error);
void ferry_chip_reset(struct ferry_device *fdev, const char *why);
void ferry_chip_abort(struct ferry_device *fdev);
bool ferry_chip_revive(struct ferry_device *fdev);
void ferry_chip_give_up(struct ferry_device *fdev);
bool ferry_chip_await(struct ferry_device *fdev);

#endif /* FERRY_CHIP_H */
