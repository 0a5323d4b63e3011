/* SPDX-License-Identifier: MIT */
/* The numbers of sub-groups. It has only macros, so that OpenCL C can include it too. */
#ifndef FERRY_SUB_GROUP_H
#define FERRY_SUB_GROUP_H

/* A sub-group is this many work-items with consecutive linear local ids; the last may be fewer. */
#define FERRY_SUB_GROUP_SIZE 16

/* The kinds of ferry_meet(). This one only waits, at the head of a loop. */
#define FERRY_MEET_LOOP 0

/* It returns the value that a lane has brought, or any value if that lane is not there. */
#define FERRY_MEET_SHUFFLE 1

/* It returns a bit for each lane that is there and has brought something other than 0. */
#define FERRY_MEET_BALLOT 2

/* It orders accesses to the memories that the value names, as ``FERRY_FENCE_*`` flags. */
#define FERRY_MEET_BARRIER 3

/* It waits for nobody, but lets the other sub-groups run first. */
#define FERRY_MEET_YIELD 4

/* A flag for a kind: the whole sub-group has to be there. */
#define FERRY_MEET_ALL (1U << 8)

#endif /* FERRY_SUB_GROUP_H */
