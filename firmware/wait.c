// SPDX-License-Identifier: MIT
#include "wait.h"

void signal_post(struct ferry_signal *signal)
{
	/* Sequential consistency: either this sees the sleeper, or it sees the count. */
	__atomic_add_fetch(&signal->count, 1, __ATOMIC_SEQ_CST);
	if (__atomic_load_n(&signal->sleepers, __ATOMIC_SEQ_CST))
		platform_wake(&signal->count);
}

bool signal_wait(struct ferry_signal *signal, __u32 seen, __u64 timeout_ns)
{
	__u64 give_up = platform_time_ns() + ARCH_SPIN_NS;

	do {
		if (signal_read(signal) != seen)
			return true;
		arch_spin();
	} while (platform_time_ns() < give_up);

	__atomic_add_fetch(&signal->sleepers, 1, __ATOMIC_SEQ_CST);
	platform_sleep(&signal->count, seen, timeout_ns);
	__atomic_sub_fetch(&signal->sleepers, 1, __ATOMIC_SEQ_CST);
	return signal_read(signal) != seen;
}

void sleep_for(__u64 ns)
{
	static __u32 never;

	platform_sleep(&never, 0, ns);
}
