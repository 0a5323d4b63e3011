/* SPDX-License-Identifier: MIT */
#ifndef DRIVER_FUZZ_FAULTS_H
#define DRIVER_FUZZ_FAULTS_H

/* What goes wrong around the workers. */

#include <sys/types.h>

/* Make the first chip misbehave, unbind or reset a device, limit memory, or kill the worker. */
void fault_cause(pid_t worker);
/* Withdraw the faults that have not struck yet. */
void faults_withdraw(void);
void rebind(unsigned int device);

#endif /* DRIVER_FUZZ_FAULTS_H */
