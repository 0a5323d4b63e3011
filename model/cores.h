/* SPDX-License-Identifier: MIT */
#ifndef FERRY_MODEL_CORES_H
#define FERRY_MODEL_CORES_H

#include <stdint.h>

#include "ferry_signal.h"

/* The process that is one context's cores. It dies with the thread that starts it. */
struct cores;

/* Returns NULL if the process cannot be started. */
struct cores *cores_start(const char *firmware, const struct ferry_chip_info *chip, int memory_fd);
struct ferry_mailbox *cores_mailbox(struct cores *cores);

/* As ferry_signal_post() and ferry_signal_wait(), on a signal of the mailbox, for any kind of core. */
void cores_post(struct cores *cores, struct ferry_signal *signal);
bool cores_wait(struct cores *cores, struct ferry_signal *signal, uint32_t seen,
		const struct timespec *timeout);

/* Returns FERRY_CAUSE_NONE while the process lives. */
enum ferry_cause cores_death(struct cores *cores);

/* Ask @count cores to halt and fill in their stops, and wait a short while for that. */
void cores_halt(struct cores *cores, uint32_t count);

/* When this returns, the process is gone. */
void cores_stop(struct cores *cores);

#endif /* FERRY_MODEL_CORES_H */
