// SPDX-License-Identifier: MIT
/*
 * OpenCL C's sub-group functions, in terms of ferry_meet() (../sub_groups.h).
 *
 * This is a library apart, which link.c opens only for a program that needs it. It passes wide
 * vectors, so it is built for each CPU. It has no loops, since LLVM may not unroll a meeting.
 */
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#include "ferry_sub_group.h"

#define BUILTIN __attribute__((overloadable))

uint ferry_meet(uint kind, uint value, uint lane, uint order);

/* Shuffles among the work-items that are there, and among all of a sub-group. */
#define AMONG_SOME FERRY_MEET_SHUFFLE
#define AMONG_ALL (FERRY_MEET_SHUFFLE | FERRY_MEET_ALL)

static uint items(void)
{
	return get_local_size(0) * get_local_size(1) * get_local_size(2);
}

static uint enqueued_items(void)
{
	return get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2);
}

uint BUILTIN get_sub_group_local_id(void)
{
	return (uint)get_local_linear_id() % FERRY_SUB_GROUP_SIZE;
}

#define LANE get_sub_group_local_id()

uint BUILTIN get_sub_group_id(void)
{
	return (uint)get_local_linear_id() / FERRY_SUB_GROUP_SIZE;
}

uint BUILTIN get_sub_group_size(void)
{
	uint left = items() - get_sub_group_id() * FERRY_SUB_GROUP_SIZE;

	return items() % FERRY_SUB_GROUP_SIZE && left < FERRY_SUB_GROUP_SIZE ? left :
									       FERRY_SUB_GROUP_SIZE;
}

uint BUILTIN get_max_sub_group_size(void)
{
	return enqueued_items() < FERRY_SUB_GROUP_SIZE ? enqueued_items() : FERRY_SUB_GROUP_SIZE;
}

uint BUILTIN get_num_sub_groups(void)
{
	return (items() + FERRY_SUB_GROUP_SIZE - 1) / FERRY_SUB_GROUP_SIZE;
}

uint BUILTIN get_enqueued_num_sub_groups(void)
{
	return (enqueued_items() + FERRY_SUB_GROUP_SIZE - 1) / FERRY_SUB_GROUP_SIZE;
}

void BUILTIN sub_group_barrier(cl_mem_fence_flags flags)
{
	ferry_meet(FERRY_MEET_BARRIER | FERRY_MEET_ALL, flags, 0, 0);
}

void BUILTIN sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope)
{
	sub_group_barrier(flags);
}

/* take() gives the value that another lane has brought. */
#define TAKE_NARROW(type, bits)                                                       \
	static type BUILTIN take(type value, uint lane, uint among)                   \
	{                                                                             \
		return as_##type((bits)ferry_meet(among, as_##bits(value), lane, 0)); \
	}
#define TAKE_WIDE(type)                                                         \
	static type BUILTIN take(type value, uint lane, uint among)             \
	{                                                                       \
		ulong low = ferry_meet(among, as_ulong(value), lane, 0);        \
		ulong high = ferry_meet(among, as_ulong(value) >> 32, lane, 0); \
                                                                                \
		return as_##type(high << 32 | low);                             \
	}
#define TAKE_VECTOR(type, first, second)                                                        \
	static type BUILTIN take(type value, uint lane, uint among)                             \
	{                                                                                       \
		return (type)(take(value.first, lane, among), take(value.second, lane, among)); \
	}

TAKE_NARROW(char, uchar)
TAKE_NARROW(uchar, uchar)
TAKE_NARROW(short, ushort)
TAKE_NARROW(ushort, ushort)
TAKE_NARROW(half, ushort)
TAKE_NARROW(int, uint)
TAKE_NARROW(uint, uint)
TAKE_NARROW(float, uint)
TAKE_WIDE(long)
TAKE_WIDE(ulong)
TAKE_WIDE(double)

static uint ballot(int predicate)
{
	return ferry_meet(FERRY_MEET_BALLOT, predicate, 0, 0);
}

int BUILTIN sub_group_any(int predicate)
{
	return !!ferry_meet(FERRY_MEET_BALLOT | FERRY_MEET_ALL, predicate, 0, 0);
}

int BUILTIN sub_group_all(int predicate)
{
	return !sub_group_any(!predicate);
}

int BUILTIN sub_group_non_uniform_any(int predicate)
{
	return !!ballot(predicate);
}

int BUILTIN sub_group_non_uniform_all(int predicate)
{
	return !ballot(!predicate);
}

static uint first_lane(void)
{
	return __builtin_ctz(ballot(1));
}

int BUILTIN sub_group_elect(void)
{
	return LANE == first_lane();
}

static uint lanes_below(uint lane)
{
	return (1U << lane) - 1;
}

#define ALL_LANES lanes_below(get_max_sub_group_size())

/* A sub-group's bits all lie in a mask's first component. */
#define MASK(signature, bits)                  \
	uint4 BUILTIN signature                \
	{                                      \
		return (uint4)(bits, 0, 0, 0); \
	}

MASK(sub_group_ballot(int predicate), ballot(predicate))
MASK(get_sub_group_eq_mask(void), 1U << LANE)
MASK(get_sub_group_lt_mask(void), lanes_below(LANE))
MASK(get_sub_group_le_mask(void), lanes_below(LANE + 1))
MASK(get_sub_group_ge_mask(void), ALL_LANES & ~lanes_below(LANE))
MASK(get_sub_group_gt_mask(void), ALL_LANES & ~lanes_below(LANE + 1))

int BUILTIN sub_group_inverse_ballot(uint4 mask)
{
	return mask.x >> LANE & 1;
}

int BUILTIN sub_group_ballot_bit_extract(uint4 mask, uint index)
{
	return (index < 64 ? index < 32 ? mask.x : mask.y :
		index < 96 ? mask.z :
			     mask.w) >>
		       index &
	       1;
}

uint BUILTIN sub_group_ballot_bit_count(uint4 mask)
{
	return __builtin_popcount(mask.x & ALL_LANES);
}

uint BUILTIN sub_group_ballot_inclusive_scan(uint4 mask)
{
	return __builtin_popcount(mask.x & lanes_below(LANE + 1));
}

uint BUILTIN sub_group_ballot_exclusive_scan(uint4 mask)
{
	return __builtin_popcount(mask.x & lanes_below(LANE));
}

/* With no bit set, OpenCL leaves these undefined. The bit that is added gives them a value. */
uint BUILTIN sub_group_ballot_find_lsb(uint4 mask)
{
	return __builtin_ctz((mask.x & ALL_LANES) | 1U << FERRY_SUB_GROUP_SIZE);
}

uint BUILTIN sub_group_ballot_find_msb(uint4 mask)
{
	return 31 - __builtin_clz((mask.x & ALL_LANES) | 1);
}

/* Signed sums wrap. */
#define ADD_INTEGERS(a, b) ((__typeof__(a))((ulong)(a) + (b)))
#define ADD_REALS(a, b) ((a) + (b))
#define MIN(a, b) __builtin_elementwise_min(a, b)
#define MAX(a, b) __builtin_elementwise_max(a, b)

#define SCAN_STEP(combine, distance)                       \
	earlier = take(total, LANE - distance, AMONG_ALL); \
	total = LANE >= distance ? combine(earlier, total) : total;

_Static_assert(FERRY_SUB_GROUP_SIZE == 16, "a scan takes four steps");

/* A total is made in the type @wide, and in the same order on all cores and in both modes. */
#define COLLECTIVES(name, type, wide, combine, identity)                                      \
	type BUILTIN sub_group_scan_inclusive_##name(type value)                              \
	{                                                                                     \
		wide total = value, earlier;                                                  \
                                                                                              \
		SCAN_STEP(combine, 1)                                                         \
		SCAN_STEP(combine, 2)                                                         \
		SCAN_STEP(combine, 4)                                                         \
		SCAN_STEP(combine, 8)                                                         \
		return (type)total;                                                           \
	}                                                                                     \
	type BUILTIN sub_group_scan_exclusive_##name(type value)                              \
	{                                                                                     \
		value = take(sub_group_scan_inclusive_##name(value), LANE - 1, AMONG_ALL);    \
		return LANE ? value : (type)(identity);                                       \
	}                                                                                     \
	type BUILTIN sub_group_reduce_##name(type value)                                      \
	{                                                                                     \
		return take(sub_group_scan_inclusive_##name(value), get_sub_group_size() - 1, \
			    AMONG_ALL);                                                       \
	}

#define SHUFFLE(name, type, lane, among)          \
	type BUILTIN name(type value, uint index) \
	{                                         \
		return take(value, lane, among);  \
	}
#define BROADCASTS(type)                                     \
	SHUFFLE(sub_group_broadcast, type, index, AMONG_ALL) \
	SHUFFLE(sub_group_non_uniform_broadcast, type, index, AMONG_SOME)
#define VECTOR(type, first, second)      \
	TAKE_VECTOR(type, first, second) \
	BROADCASTS(type)

#define TYPE(type, wide, sum, lowest, highest)                             \
	COLLECTIVES(add, type, wide, sum, 0)                               \
	COLLECTIVES(min, type, wide, MIN, highest)                         \
	COLLECTIVES(max, type, wide, MAX, lowest)                          \
	BROADCASTS(type)                                                   \
	VECTOR(type##2, x, y)                                              \
	VECTOR(type##3, xy, z)                                             \
	VECTOR(type##4, lo, hi)                                            \
	VECTOR(type##8, lo, hi)                                            \
	VECTOR(type##16, lo, hi)                                           \
	SHUFFLE(sub_group_shuffle, type, index, AMONG_SOME)                \
	SHUFFLE(sub_group_shuffle_xor, type, LANE ^ index, AMONG_SOME)     \
	SHUFFLE(sub_group_shuffle_up, type, LANE - index, AMONG_SOME)      \
	SHUFFLE(sub_group_shuffle_down, type, LANE + index, AMONG_SOME)    \
	type BUILTIN sub_group_broadcast_first(type value)                 \
	{                                                                  \
		return take(value, first_lane(), AMONG_SOME);              \
	}                                                                  \
	int BUILTIN sub_group_non_uniform_all_equal(type value)            \
	{                                                                  \
		return !ballot(value != sub_group_broadcast_first(value)); \
	}

TYPE(char, int, ADD_INTEGERS, CHAR_MIN, CHAR_MAX)
TYPE(uchar, uint, ADD_INTEGERS, 0, UCHAR_MAX)
TYPE(short, int, ADD_INTEGERS, SHRT_MIN, SHRT_MAX)
TYPE(ushort, uint, ADD_INTEGERS, 0, USHRT_MAX)
TYPE(int, int, ADD_INTEGERS, INT_MIN, INT_MAX)
TYPE(uint, uint, ADD_INTEGERS, 0, UINT_MAX)
TYPE(long, long, ADD_INTEGERS, LONG_MIN, LONG_MAX)
TYPE(ulong, ulong, ADD_INTEGERS, 0, ULONG_MAX)
TYPE(half, float, ADD_REALS, -INFINITY, INFINITY)
TYPE(float, float, ADD_REALS, -INFINITY, INFINITY)
TYPE(double, double, ADD_REALS, -INFINITY, INFINITY)
