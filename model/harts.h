/* SPDX-License-Identifier: MIT */
/* The model's end of the doorbell of RISC-V cores, which ferry_harts.h describes. */
#ifndef FERRY_MODEL_HARTS_H
#define FERRY_MODEL_HARTS_H

#include <string.h>

#include "ferry_cpus.h"
#include "ferry_harts.h"
#include "ferry_signal.h"

static inline bool has_harts(const struct ferry_chip_info *chip)
{
	return !strcmp(chip->triple, FERRY_RISCV64_TRIPLE) ||
	       !strcmp(chip->triple, FERRY_RISCV32_TRIPLE);
}

void harts_ring(int doorbell, enum ferry_doorbell reason);

/* As ferry_signal_wait(). */
bool harts_wait(int doorbell, struct ferry_signal *signal, __u32 seen,
		const struct timespec *timeout);

#endif /* FERRY_MODEL_HARTS_H */
