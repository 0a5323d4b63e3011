/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_PM_H
#define FERRY_PM_H

struct device;
struct ferry_device;

/* For a bus's &struct dev_pm_ops. The chip has power and a clock while these run. */
int ferry_pm_suspend(struct device *dev);
int ferry_pm_resume(struct device *dev);
int ferry_pm_runtime_suspend(struct device *dev);
int ferry_pm_runtime_resume(struct device *dev);

void ferry_pm_abandon(struct device *dev);

int ferry_pm_init(struct ferry_device *fdev);
void ferry_pm_fini(struct ferry_device *fdev);
int ferry_pm_get(struct ferry_device *fdev);
void ferry_pm_put(struct ferry_device *fdev);

#endif /* FERRY_PM_H */
