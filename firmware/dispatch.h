/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_DISPATCH_H
#define FIRMWARE_DISPATCH_H

/* Make the cores and their threads. The caller becomes core 0. */
void dispatch_init(void);

/* Run the launches that the model posts. */
_Noreturn void dispatch_serve(void);

#endif /* FIRMWARE_DISPATCH_H */
