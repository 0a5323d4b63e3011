/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_SPMD_H
#define FIRMWARE_SPMD_H

#include "sub_group.h"

struct core;

/**
 * struct work_item - One hardware thread of a core, which is a fiber.
 * @fiber: Its state, while another runs.
 * @next: The next to run in a round, or NULL.
 * @ids: Its ids and sizes, on its own stack.
 * @starts: Its calls of ferry_dma_start() in this group.
 * @fences: Its calls of ferry_dma_fence() in this group.
 * @ended: Whether it has returned from the entry point.
 * @paused: Whether the checker has suspended it only to let others run.
 * @meeting: Its last call of ferry_meet().
 */
struct work_item {
	void *fiber;
	struct work_item *next;
	const struct ferry_item *ids;
	__u64 starts;
	__u64 fences;
	bool ended;
	bool paused;
	struct meeting meeting;
};

/**
 * struct spmd - A core's work-items. In a *round*, each runs to its next barrier.
 * @items: All of them, by linear local id.
 * @current: The one that runs, or NULL.
 * @waiting: Those that have reached a barrier in this round.
 * @meeting: Those that wait for others of their sub-group.
 * @site: The first one's barrier.
 * @mixed: Whether another has reached a different barrier.
 * @checked: Whether the checker has taken over the group.
 */
struct spmd {
	struct work_item *items;
	struct work_item *current;
	unsigned int waiting;
	unsigned int meeting;
	__u64 site;
	bool mixed;
	bool checked;
};

void spmd_init(struct spmd *spmd);

/* Make the fibers that run this core's groups, for as long as those keep their size. */
void spmd_begin(struct core *core);

void spmd_run_group(struct core *core);

/*
 * Resume @first and those chained after it, each until it suspends itself or ends. One that waits
 * for its sub-group goes on within the round, unless a work-item of that sub-group is paused.
 */
void spmd_run_round(struct core *core, struct work_item *first);

/* Let the round go on without the calling work-item. */
void spmd_suspend(struct core *core);

/* Between two rounds: the first work-item that has not ended, or NULL. */
struct work_item *spmd_first_waiting(struct core *core);

/* The local id of the work-item with this linear number, in the calling core's group. */
void spmd_local_id(unsigned int number, __u64 id[3]);

#endif /* FIRMWARE_SPMD_H */
