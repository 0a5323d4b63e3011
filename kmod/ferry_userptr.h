/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_USERPTR_H
#define FERRY_USERPTR_H

#include <linux/mm_types.h>

/**
 * struct ferry_userptr - Pinned user pages. All zero stands for none.
 * @mm: The address space that shows them as pinned.
 * @payer: The user whose limit they count against, or NULL if the caller had none.
 * @pages: The pages.
 * @count: Their number.
 * @offset: Where the user's bytes start in the first.
 * @write: The chip may write them.
 */
struct ferry_userptr {
	struct mm_struct *mm;
	struct user_struct *payer;
	struct page **pages;
	unsigned long count;
	unsigned int offset;
	bool write;
};

int ferry_userptr_pin(struct ferry_userptr *user, u64 pointer, unsigned long count, bool write);
void ferry_userptr_unpin(struct ferry_userptr *user);

#endif /* FERRY_USERPTR_H */
