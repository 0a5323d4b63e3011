/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_PM_H
#define FERRY_PM_H

#include <linux/pm.h>

extern const struct dev_pm_ops ferry_pm_ops;

#endif /* FERRY_PM_H */
