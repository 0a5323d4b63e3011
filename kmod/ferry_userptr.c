// SPDX-License-Identifier: GPL-2.0

/*
 * Long-term pins of user memory, charged to RLIMIT_MEMLOCK. A pin lives as long
 * as its file, which can outlive the process, so the count is the user's.
 */

#include <linux/capability.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/user.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "ferry_userptr.h"

/* Pages to pin between two looks for a fatal signal. */
#define FERRY_PIN_BATCH (SZ_16M / PAGE_SIZE)

static int ferry_userptr_pin_all(unsigned long start, unsigned long count, bool write,
				 struct page **pages)
{
	unsigned int flags = FOLL_LONGTERM | (write ? FOLL_WRITE : 0);
	unsigned long done = 0;

	while (done < count) {
		int ret = -EINTR;

		if (!fatal_signal_pending(current))
			ret = pin_user_pages_fast(start + done * PAGE_SIZE,
						  min(count - done, FERRY_PIN_BATCH), flags,
						  pages + done);
		if (ret <= 0) {
			unpin_user_pages(pages, done);
			return ret == -ENOMEM || ret == -EINTR ? ret : -EFAULT;
		}
		done += ret;
		cond_resched();
	}
	return 0;
}

static int ferry_userptr_charge(struct user_struct *payer, unsigned long count)
{
	unsigned long limit = rlimit(RLIMIT_MEMLOCK) >> PAGE_SHIFT;
	long locked = atomic_long_read(&payer->locked_vm);

	do {
		if (locked + count > limit)
			return -ENOMEM;
	} while (!atomic_long_try_cmpxchg(&payer->locked_vm, &locked, locked + count));
	get_uid(payer);
	return 0;
}

static void ferry_userptr_uncharge(struct user_struct *payer, unsigned long count)
{
	if (!payer)
		return;
	atomic_long_sub(count, &payer->locked_vm);
	free_uid(payer);
}

/* Pin @count pages of the caller, from the one that holds @pointer. */
int ferry_userptr_pin(struct ferry_userptr *user, u64 pointer, unsigned long count, bool write)
{
	struct user_struct *payer = capable(CAP_IPC_LOCK) ? NULL : current_user();
	struct mm_struct *mm = current->mm;
	struct page **pages;
	int ret;

	ret = payer ? ferry_userptr_charge(payer, count) : 0;
	if (ret)
		return ret;
	pages = kvmalloc_array(count, sizeof(*pages), GFP_KERNEL_ACCOUNT);
	ret = pages ? ferry_userptr_pin_all(pointer & PAGE_MASK, count, write, pages) : -ENOMEM;
	if (ret) {
		kvfree(pages);
		ferry_userptr_uncharge(payer, count);
		return ret;
	}

	mmgrab(mm);
	atomic64_add(count, &mm->pinned_vm);
	*user = (struct ferry_userptr){
		.mm = mm,
		.payer = payer,
		.pages = pages,
		.count = count,
		.offset = offset_in_page(pointer),
		.write = write,
	};
	return 0;
}

void ferry_userptr_unpin(struct ferry_userptr *user)
{
	if (!user->mm)
		return;
	unpin_user_pages_dirty_lock(user->pages, user->count, user->write);
	kvfree(user->pages);
	ferry_userptr_uncharge(user->payer, user->count);
	atomic64_sub(user->count, &user->mm->pinned_vm);
	mmdrop(user->mm);
}
