/* SPDX-License-Identifier: MIT */
#ifndef FERRY_SESSION_H
#define FERRY_SESSION_H

#include "qemu.h"

/**
 * struct session_program - What to run in the guest.
 * @argv: The program and its arguments.
 * @module: The absolute path of a ferry.ko to load in place of the guest's own, or NULL.
 * @ledger: Takes what is written to GUEST_LEDGER_PATH, or NULL for a guest without that.
 * @user: The user and group to run as.
 */
struct session_program {
	char **argv;
	const char *module;
	GString *ledger;
	uint32_t user;
};

/* Return the program's wait status, once the guest has gone. */
int session_run(const struct qemu_config *config, const struct session_program *program);

#endif /* FERRY_SESSION_H */
