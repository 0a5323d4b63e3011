/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_GATE_H
#define FERRY_GATE_H

#include <linux/dma-fence.h>

/**
 * struct ferry_gate - A wait that can be cancelled.
 * @fence: Signals after @waits, or when the driver signals it to cancel the wait.
 * @lock: The lock of @fence.
 * @waits: What it waits for.
 * @cb: Its callback on @waits.
 */
struct ferry_gate {
	struct dma_fence fence;
	spinlock_t lock; /* inside the lock of @waits */
	struct dma_fence *waits;
	struct dma_fence_cb cb;
};

struct ferry_gate *ferry_gate_create(struct dma_fence *waits);
void ferry_gate_destroy(struct ferry_gate *gate);

#endif /* FERRY_GATE_H */
