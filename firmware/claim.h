/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_CLAIM_H
#define FIRMWARE_CLAIM_H

#include "util.h"

/* Before any core takes part in a launch, and after the last has left it. */
void claim_begin(void);
void claim_end(void);

bool claim_any_left(void);

/* Take the next groups that no core has, by linear number; none at the end, or in a yield. */
struct range claim_batch(unsigned int core);

/* The launch has been told to yield. Give back the @rest of the core's batch, if that is safe. */
bool claim_give_back(unsigned int core, struct range rest);

#endif /* FIRMWARE_CLAIM_H */
