/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_DMA_H
#define FIRMWARE_DMA_H

#include "trace.h"

/**
 * DOC: The DMA functions
 *
 * These are all that the firmware asks of a DMA unit, and all that a port to
 * another one replaces. Their callers have checked each descriptor, chosen its
 * event, and in SPMD mode picked the one work-item that starts it.
 */
struct dma_unit;

/**
 * dma_create() - Set up a core's DMA unit, before the first launch.
 * @core: The core's number.
 * @trace: Where the unit reports its copies and the core's stalls.
 *
 * Return: The unit.
 */
struct dma_unit *dma_create(unsigned int core, struct tracer *trace);

/**
 * dma_start() - Start a copy. If the unit is full, finish an older one first.
 * @unit: The calling core's unit.
 * @descriptor: A valid copy of at least one byte, to read before returning.
 * @event: The number, never 0, by which it is waited for. Copies may share it.
 */
void dma_start(struct dma_unit *unit, const struct ferry_descriptor *descriptor, __u64 event);

/**
 * dma_wait() - Return once every copy of an event has landed.
 * @unit: The calling core's unit.
 * @event: Any number, with or without copies in flight; or ``DMA_ALL_EVENTS``.
 */
void dma_wait(struct dma_unit *unit, __u64 event);

#define DMA_ALL_EVENTS 0

/**
 * dma_fence() - Let no later copy begin before all earlier ones have landed.
 * @unit: The calling core's unit.
 */
void dma_fence(struct dma_unit *unit);

#endif /* FIRMWARE_DMA_H */
