/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_FENCE_H
#define FERRY_FENCE_H

#include <linux/dma-fence.h>

struct ferry_device;
struct ferry_job;
struct ferry_queue;

void ferry_fence_arm(struct ferry_job *job, struct ferry_queue *queue);
struct ferry_job *ferry_fence_job(struct ferry_device *fdev, struct dma_fence *fence);
void ferry_fence_hurry(struct dma_fence *fence);
void ferry_fence_share(struct dma_fence *fence);
bool ferry_fence_lingers(struct dma_fence *fence);
struct dma_fence *ferry_fence_failed(int error);

#endif /* FERRY_FENCE_H */
