/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_WATCHDOG_H
#define FERRY_WATCHDOG_H

struct ferry_device;
struct ferry_queue;
struct work_struct;

unsigned int ferry_watchdog_timeout_ms(void);
void ferry_watchdog_watch(struct ferry_queue *queue);
void ferry_watchdog_run_now(struct ferry_device *fdev);
void ferry_watchdog_work(struct work_struct *work);

#endif /* FERRY_WATCHDOG_H */
