/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_DISPATCH_H
#define FIRMWARE_DISPATCH_H

#include "util.h"

/* Make the cores and their threads. The caller becomes core 0. */
void dispatch_init(void);

/* Run the launches that the model posts. */
_Noreturn void dispatch_serve(void);

/* Take the next groups that no core has, by linear number; none at the end. */
struct range dispatch_claim(void);

#endif /* FIRMWARE_DISPATCH_H */
