// SPDX-License-Identifier: MIT
/*
 * The firmware's atomic operations on 64-bit counters, which GCC turns into calls on 32-bit harts.
 * One lock covers them all. The host does not take it, so it must not count on a counter's two
 * halves changing together. Kernels cannot call these.
 */
#include "platform.h"

/* Each is also given the memory order, and is sequentially consistent whatever that is. */
__u64 wide_load(const volatile void *counter, int order) __asm__("__atomic_load_8");
void wide_store(volatile void *counter, __u64 value, int order) __asm__("__atomic_store_8");
__u64 wide_add(volatile void *counter, __u64 amount, int order) __asm__("__atomic_fetch_add_8");
__u64 wide_subtract(volatile void *counter, __u64 amount,
		    int order) __asm__("__atomic_fetch_sub_8");
bool wide_replace(volatile void *counter, void *expected, __u64 value, int order,
		  int failure_order) __asm__("__atomic_compare_exchange_8");

static unsigned int is_locked;

static void lock(void)
{
	while (__atomic_exchange_n(&is_locked, true, __ATOMIC_SEQ_CST))
		platform_yield();
	/* The host may see the store that follows, and must then see all earlier ones. */
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
}

static void unlock(void)
{
	__atomic_store_n(&is_locked, false, __ATOMIC_SEQ_CST);
}

__u64 wide_load(const volatile void *counter, int order)
{
	__u64 value;

	lock();
	value = *(const volatile __u64 *)counter;
	unlock();
	return value;
}

void wide_store(volatile void *counter, __u64 value, int order)
{
	lock();
	*(volatile __u64 *)counter = value;
	unlock();
}

__u64 wide_add(volatile void *counter, __u64 amount, int order)
{
	volatile __u64 *place = counter;
	__u64 old;

	lock();
	old = *place;
	*place = old + amount;
	unlock();
	return old;
}

__u64 wide_subtract(volatile void *counter, __u64 amount, int order)
{
	return wide_add(counter, -amount, order);
}

bool wide_replace(volatile void *counter, void *expected, __u64 value, int order, int failure_order)
{
	volatile __u64 *place = counter;
	__u64 *wanted = expected, old;
	bool matches;

	lock();
	old = *place;
	matches = old == *wanted;
	if (matches)
		*place = value;
	unlock();
	*wanted = old;
	return matches;
}
