// SPDX-License-Identifier: GPL-2.0

/* Long-term pins of user memory, charged to RLIMIT_MEMLOCK. */

#include <linux/capability.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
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

/* Pin @count pages of the caller, from the one that holds @pointer. */
int ferry_userptr_pin(struct ferry_userptr *user, u64 pointer, unsigned long count, bool write)
{
	struct mm_struct *mm = current->mm;
	struct page **pages = NULL;
	int ret = -ENOMEM;

	if (atomic64_add_return(count, &mm->pinned_vm) <= rlimit(RLIMIT_MEMLOCK) >> PAGE_SHIFT ||
	    capable(CAP_IPC_LOCK))
		pages = kvmalloc_array(count, sizeof(*pages), GFP_KERNEL_ACCOUNT);
	if (pages)
		ret = ferry_userptr_pin_all(pointer & PAGE_MASK, count, write, pages);
	if (ret) {
		kvfree(pages);
		atomic64_sub(count, &mm->pinned_vm);
		return ret;
	}

	mmgrab(mm);
	*user = (struct ferry_userptr){
		.mm = mm,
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
	atomic64_sub(user->count, &user->mm->pinned_vm);
	mmdrop(user->mm);
}
