/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_SCHED_H
#define FERRY_SCHED_H

struct ferry_deps;
struct ferry_job;
struct ferry_queue;
struct ferry_sched_job;

int ferry_sched_init(struct ferry_queue *queue);
void ferry_sched_drain(struct ferry_queue *queue);
void ferry_sched_fini(struct ferry_queue *queue);

struct ferry_sched_job *ferry_sched_prepare(struct ferry_queue *queue, struct ferry_deps *deps);
void ferry_sched_push(struct ferry_sched_job *held, struct ferry_job *job);

#endif /* FERRY_SCHED_H */
