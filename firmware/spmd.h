/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_SPMD_H
#define FIRMWARE_SPMD_H

#include "util.h"

struct core;

/**
 * struct work_item - One hardware thread of a core, which is a fiber.
 * @fiber: Its state, while another runs.
 * @next: The next that has not ended, or NULL.
 * @ids: Its ids and sizes, on its own stack.
 * @site: The barrier at which it waits.
 * @starts: Its calls of ferry_dma_start() in this group.
 * @fences: Its calls of ferry_dma_fence() in this group.
 * @ended: Whether it has returned from the entry point.
 */
struct work_item {
	void *fiber;
	struct work_item *next;
	const struct ferry_item *ids;
	__u64 site;
	__u64 starts;
	__u64 fences;
	bool ended;
};

/**
 * struct spmd - A core's work-items. In a *round*, each runs to its next barrier.
 * @items: All of them, by linear local id.
 * @current: The one that runs, or NULL.
 * @waiting: Those that have reached a barrier in this round.
 * @site: The first one's barrier.
 * @mixed: Whether another has reached a different barrier.
 */
struct spmd {
	struct work_item *items;
	struct work_item *current;
	unsigned int waiting;
	__u64 site;
	bool mixed;
};

void spmd_init(struct spmd *spmd);

/* Make the fibers that run all of this core's groups in the launch. */
void spmd_begin(struct core *core);

void spmd_run_group(struct core *core);

#endif /* FIRMWARE_SPMD_H */
