/* SPDX-License-Identifier: MIT */
/* Waiting for another core, or for the model, on a &struct ferry_signal. */
#ifndef FIRMWARE_WAIT_H
#define FIRMWARE_WAIT_H

#include "ferry_mailbox.h"
#include "platform.h"

static inline __u32 signal_read(const struct ferry_signal *signal)
{
	return __atomic_load_n(&signal->count, __ATOMIC_SEQ_CST);
}

void signal_post(struct ferry_signal *signal);

/* Wait for the count to leave @seen, and tell whether it has. This spins, and sleeps at most once. */
bool signal_wait(struct ferry_signal *signal, __u32 seen, __u64 timeout_ns);

/* Sleep for at most this long. */
void sleep_for(__u64 ns);

#endif /* FIRMWARE_WAIT_H */
