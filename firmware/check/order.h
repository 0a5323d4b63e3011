/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_CHECK_ORDER_H
#define FIRMWARE_CHECK_ORDER_H

#include "sheets.h"

struct order *order_create(void);

/* No unfinished launch has made a release, so all are forgotten. */
void order_forget(void);

void order_begin_group(struct checker *checker);
void order_barrier(struct checker *checker, __u32 flags);
void order_sub_group_barrier(struct checker *checker, unsigned int sub_group, __u32 flags);

/* Note that a work-item or a copy has left a mark, which its next release has to cover. */
void order_note_access(struct checker *checker, const struct access *access);

/*
 * Whether a release after @earlier may have been acquired before @access. If @earlier is @atomic,
 * one before it will do, since it may be the very write that passed the release on.
 */
bool order_precedes(const struct checker *checker, const struct mark *earlier, bool atomic,
		    const struct access *access);

#endif /* FIRMWARE_CHECK_ORDER_H */
