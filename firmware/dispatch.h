/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_DISPATCH_H
#define FIRMWARE_DISPATCH_H

#include "util.h"

/* Make the cores and their threads. The caller becomes core 0. */
void dispatch_init(void);

/* Run the launches that the model posts. */
_Noreturn void dispatch_serve(void);

/*
 * Take up to @limit of the next groups that no core has, by linear number. There are none at the
 * end of the launch, nor once it must yield.
 */
struct range dispatch_claim(__u64 limit);

#endif /* FIRMWARE_DISPATCH_H */
