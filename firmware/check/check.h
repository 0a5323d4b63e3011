/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_CHECK_CHECK_H
#define FIRMWARE_CHECK_CHECK_H

/* What the rest of the firmware knows of the checker. */

struct checker;
struct core;

/* Its memory is untouched, and so free, until a checked kernel runs. */
struct checker *check_create(void);

/* Run a checked group to its end, from the end of its first round. */
void check_finish_group(struct core *core);

#endif /* FIRMWARE_CHECK_CHECK_H */
