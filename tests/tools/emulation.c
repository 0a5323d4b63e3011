// SPDX-License-Identifier: MIT
/* The guest's CPU has the correction in scripts/qemu/cmpxchg.sed. */
#include <stdint.h>

#include "tap.h"

/* Whether @instruction keeps the carry flag that comparing @a with @b has set or cleared. */
#define keeps_carry(instruction, a, b)                                                            \
	({                                                                                        \
		unsigned __int128 memory = 0;                                                     \
		uint64_t low = 0, high = 0;                                                       \
		bool carry;                                                                       \
		__asm__ volatile("cmp %[right], %[left]; " instruction " %[memory]"               \
				 : "=@ccc"(carry), [memory] "+m"(memory), "+&a"(low), "+&d"(high) \
				 : [left] "r"(a), [right] "r"(b), "b"(1ULL), "c"(1ULL));          \
		carry == ((a) < (b));                                                             \
	})

int main(void)
{
	for (uint64_t a = 1, b = 2; a <= 3; a += 2) {
		const char *state = a < b ? "set" : "clear";

		tap_ok(keeps_carry("cmpxchg8b", a, b), "cmpxchg8b leaves the carry %s", state);
		tap_ok(keeps_carry("cmpxchg16b", a, b), "cmpxchg16b leaves it %s", state);
		tap_ok(keeps_carry("lock cmpxchg8b", a, b), "lock cmpxchg8b leaves it %s", state);
		tap_ok(keeps_carry("lock cmpxchg16b", a, b), "lock cmpxchg16b leaves it %s", state);
	}
	return tap_done();
}
