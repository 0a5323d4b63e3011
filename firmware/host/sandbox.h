/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_SANDBOX_H
#define FIRMWARE_SANDBOX_H

/* Close every descriptor but @writable, which may be -1, and confine every thread, for good. */
void sandbox_enter(int writable);

#endif /* FIRMWARE_SANDBOX_H */
