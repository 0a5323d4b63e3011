/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_WATCHDOG_H
#define FERRY_WATCHDOG_H

#include "ferry_device.h"

#define FERRY_WATCHDOG_PERIOD (HZ / 10)

static inline void ferry_watchdog_run_soon(struct ferry_device *fdev)
{
	queue_delayed_work(fdev->watchdog_wq, &fdev->watchdog, FERRY_WATCHDOG_PERIOD);
}

static inline void ferry_watchdog_run_now(struct ferry_device *fdev)
{
	mod_delayed_work(fdev->watchdog_wq, &fdev->watchdog, 0);
}

unsigned int ferry_watchdog_timeout_ms(void);
void ferry_watchdog_work(struct work_struct *work);

#endif /* FERRY_WATCHDOG_H */
