/* SPDX-License-Identifier: MIT */
#ifndef FERRY_HOST_H
#define FERRY_HOST_H

#include <stdbool.h>

#include <glib.h>

/* Whether this user can run an x86-64 guest under KVM. */
bool host_has_x86_kvm(void);

/* Add to an emulated x86-64 guest's command line the rate of the counter that it reads. */
void host_add_clock_rate(GString *line);

#endif /* FERRY_HOST_H */
