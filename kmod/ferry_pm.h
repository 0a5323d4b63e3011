/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_PM_H
#define FERRY_PM_H

#include <linux/pm.h>

struct ferry_device;

extern const struct dev_pm_ops ferry_pm_ops;

int ferry_pm_init(struct ferry_device *fdev);
void ferry_pm_fini(struct ferry_device *fdev);
int ferry_pm_get(struct ferry_device *fdev);
void ferry_pm_put(struct ferry_device *fdev);

#endif /* FERRY_PM_H */
