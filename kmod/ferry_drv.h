/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_DRV_H
#define FERRY_DRV_H

#include "ferry_device.h"

#define FERRY_DESCRIPTION "Ferry multicore accelerator"

struct ferry_device *ferry_drv_alloc(struct device *dev, const struct ferry_bus_ops *bus_ops);
int ferry_drv_probe(struct ferry_device *fdev, const int irqs[FERRY_VECTOR_COUNT]);
void ferry_drv_remove(struct ferry_device *fdev);

#endif /* FERRY_DRV_H */
