/* SPDX-License-Identifier: MIT */
#ifndef DRIVER_FUZZ_ROUND_H
#define DRIVER_FUZZ_ROUND_H

#include "worker.h"

/* Run a round on idle devices. Return NULL if all is well after it, or else what is wrong. */
const char *round_run(const struct round *round);

#endif /* DRIVER_FUZZ_ROUND_H */
