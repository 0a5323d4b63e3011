// SPDX-License-Identifier: GPL-2.0

/*
 * What fences need once their device is gone: the module's code, and a workqueue.
 *
 * A sync_file or another driver can hold a fence, and so its ops, for ever. The
 * fence's release must not drop the module's last reference itself, since the
 * module could be unloaded before that function returns. A worker drops it, and
 * the module's exit waits for both.
 */

#include <linux/module.h>
#include <linux/rcupdate.h>
#include <linux/workqueue.h>

#include "ferry_module.h"

static struct workqueue_struct *ferry_module_wq;
/* Fences and open files, which share one reference. Files count so that it rarely drops. */
static atomic_t ferry_module_users;
/* The references that the worker has yet to drop. */
static atomic_t ferry_module_puts;

static void ferry_module_drop(struct work_struct *work)
{
	for (int left = atomic_xchg(&ferry_module_puts, 0); left; left--)
		module_put(THIS_MODULE);
}

static DECLARE_WORK(ferry_module_drop_work, ferry_module_drop);

/* The caller runs on behalf of an open file. */
void ferry_module_get(void)
{
	if (atomic_inc_return(&ferry_module_users) == 1)
		__module_get(THIS_MODULE);
}

/* Safe in any context. */
void ferry_module_put(void)
{
	if (!atomic_dec_and_test(&ferry_module_users))
		return;
	atomic_inc(&ferry_module_puts);
	ferry_module_queue_work(&ferry_module_drop_work);
}

/* Wait for the worker, so that the module can be unloaded right after its last close. */
void ferry_module_sync(void)
{
	flush_work(&ferry_module_drop_work);
}

/* @work may signal fences, so it must not allocate. */
void ferry_module_queue_work(struct work_struct *work)
{
	queue_work(ferry_module_wq, work);
}

int ferry_module_init(void)
{
	ferry_module_wq = alloc_workqueue("ferry-fences", WQ_UNBOUND | WQ_MEM_RECLAIM, 0);
	return ferry_module_wq ? 0 : -ENOMEM;
}

void ferry_module_fini(void)
{
	/* A task may have been preempted on its way out of a fence's release. */
	synchronize_rcu_tasks();
	destroy_workqueue(ferry_module_wq);
}
