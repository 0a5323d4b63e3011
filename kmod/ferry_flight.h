/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_FLIGHT_H
#define FERRY_FLIGHT_H

#include <linux/interrupt.h>

struct ferry_context;
struct ferry_deps;
struct ferry_device;
struct ferry_job;
struct ferry_queue;
struct work_struct;

/* These need the job lock. */
void ferry_flight_publish(struct ferry_job *job);
void ferry_flight_start(struct ferry_job *job, const struct ferry_deps *deps);
void ferry_flight_kick(struct ferry_queue *queue);
void ferry_flight_reap(struct ferry_queue *queue);
void ferry_flight_hurry(struct ferry_job *job);
void ferry_flight_set_irq_delay(struct ferry_device *fdev);

void ferry_flight_sync_for_device(struct ferry_job *job);
void ferry_flight_sync_work(struct work_struct *work);
void ferry_flight_stop(struct ferry_context *ctx, int error);
irqreturn_t ferry_flight_irq(int irq, void *data);

#endif /* FERRY_FLIGHT_H */
