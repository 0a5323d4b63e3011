/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_SANDBOX_H
#define FIRMWARE_SANDBOX_H

/* Start a thread that lives as long as the process. Only before sandbox_enter(). */
void sandbox_add_thread(void (*run)(void *data), void *data);

/* The same for a thread that is a core, which the model can halt. */
void sandbox_add_core(void (*run)(void *data), void *data);

/* Close every descriptor but @writable, which may be -1, and confine every thread, for good. */
void sandbox_enter(int writable);

#endif /* FIRMWARE_SANDBOX_H */
