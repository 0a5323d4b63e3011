// SPDX-License-Identifier: MIT
/*
 * ldexp() without a call or a branch, so that it can be widened. PoCL's library leaves it to the C
 * library, and uses it in powr(), pown() and rootn() too.
 */

/*
 * A power of two may be beyond the type's range, so it is applied in three steps. Those that go down
 * stop short by the number of digits. Then only the last can round a result that is not 0.
 */
#define DEFINE_LDEXP(name, real, integer, digits, most)                                     \
	static real name##_power(int n)                                                     \
	{                                                                                   \
		union {                                                                     \
			integer bits;                                                       \
			real value;                                                         \
		} power = { (integer)(n + (most)) << ((digits)-1) };                        \
                                                                                            \
		return power.value;                                                         \
	}                                                                                   \
                                                                                            \
	static int name##_step(int n)                                                       \
	{                                                                                   \
		return n > (most) ? (most) : n <= -(most) ? (digits) + 1 - (most) : 0;      \
	}                                                                                   \
                                                                                            \
	real name(real x, int n)                                                            \
	{                                                                                   \
		int first = name##_step(n), second = name##_step(n - first);                \
		int rest = n - first - second;                                              \
                                                                                            \
		rest = rest > (most) ? (most) : rest <= -(most) ? 1 - (most) : rest;        \
		return x * name##_power(first) * name##_power(second) * name##_power(rest); \
	}

DEFINE_LDEXP(ldexpf, float, int, 24, 127)
DEFINE_LDEXP(ldexp, double, long long, 53, 1023)
