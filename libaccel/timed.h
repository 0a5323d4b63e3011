/* SPDX-License-Identifier: MIT */
#ifndef ACCEL_TIMED_H
#define ACCEL_TIMED_H

#include "queue.h"

/* Make a launch's job a timed one, if the chip has a clock and the kernel counts. */
int timed_attach(struct accel_queue *queue, struct job *job);

#endif /* ACCEL_TIMED_H */
