/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_DISPATCH_H
#define FIRMWARE_DISPATCH_H

#include "ferry_mailbox.h"

/* Read the configuration, and start the other cores. The caller becomes core 0. */
void dispatch_init(struct ferry_mailbox *shared_with_model);

/* Run the launches that the model posts. */
_Noreturn void dispatch_serve(void);

#endif /* FIRMWARE_DISPATCH_H */
