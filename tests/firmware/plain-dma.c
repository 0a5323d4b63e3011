// SPDX-License-Identifier: MIT
/* The smallest port of the DMA functions, which the manual shows. */
#include "descriptor.h"
#include "dma.h"

struct dma_unit *dma_create(unsigned int core, struct tracer *trace)
{
	return NULL;
}

void dma_start(struct dma_unit *unit, const struct ferry_descriptor *descriptor, __u64 event)
{
	descriptor_move(descriptor);
}

void dma_wait(struct dma_unit *unit, __u64 event)
{
}

void dma_fence(struct dma_unit *unit)
{
}
