/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_SUB_GROUP_H
#define FIRMWARE_SUB_GROUP_H

#include "ferry_sub_group.h"
#include "util.h"

#define MAX_SUB_GROUPS (FERRY_MAX_GROUP_SIZE / FERRY_SUB_GROUP_SIZE)

struct core;

/**
 * struct meeting - One work-item's call of ferry_meet().
 * @kind: Its argument, without ``FERRY_MEET_ALL``.
 * @value: Its argument.
 * @lane: Its argument.
 * @order: Its argument.
 * @result: What it is to return.
 * @present: A bit for each lane that has gone on from it together.
 * @absent: A bit for each of the sub-group's other lanes.
 * @waits: Whether the work-item has yet to go on.
 */
struct meeting {
	__u32 kind;
	__u32 value;
	__u32 lane;
	__u32 order;
	__u32 result;
	__u32 present;
	__u32 absent;
	bool waits;
};

/* In a work-item: wait as ferry_meet() does, whether or not the whole sub-group comes. */
const struct meeting *sub_group_meet(__u32 kind, __u32 value, __u32 lane, __u32 order);

/* At the end of a round: hold meetings and run their work-items on, until no more can be held. */
void sub_groups_run(struct core *core);

#endif /* FIRMWARE_SUB_GROUP_H */
