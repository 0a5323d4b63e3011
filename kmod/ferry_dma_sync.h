/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_DMA_SYNC_H
#define FERRY_DMA_SYNC_H

#include <linux/types.h>

struct ferry_context;

bool ferry_dma_sync_cannot_read(struct ferry_context *ctx, u64 packets);
bool ferry_dma_sync_for_device(struct ferry_context *ctx, u64 packets, u32 bytes);
int ferry_dma_sync_for_cpu(struct ferry_context *ctx, u64 packets, u32 bytes, u64 *fault);
void ferry_dma_sync_drain(struct ferry_context *ctx);

#endif /* FERRY_DMA_SYNC_H */
