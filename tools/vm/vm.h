/* SPDX-License-Identifier: MIT */
#ifndef FERRY_VM_H
#define FERRY_VM_H

#include "../ferry.h"

/* Whether --vm was given. */
extern bool vm_wanted;

/* If set, this gets all that the program writes to GUEST_LEDGER_PATH, as it comes. */
extern GString *vm_ledger;

extern const struct command_option vm_options[];

/* Boot a guest, run a program in it, and return the program's wait status. */
int vm_run(char **argv);

#endif /* FERRY_VM_H */
