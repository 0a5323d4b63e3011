/* SPDX-License-Identifier: MIT */
#ifndef DRIVER_FUZZ_POST_H
#define DRIVER_FUZZ_POST_H

/* A socket on which any process leaves descriptors, and any other picks them up. */

#include "world.h"

struct letter {
	enum fd_kind kind;
	/* What the sender knows about the file, if it is a context. */
	struct context context;
};

/* Before the first fork. */
void post_create(void);
/* Nothing is sent if the slot is empty or the socket is full. */
void post_send(enum fd_kind kind, unsigned int slot);
/* Return the next descriptor, or -1 if there is none. */
int post_receive(struct letter *letter);

#endif /* DRIVER_FUZZ_POST_H */
