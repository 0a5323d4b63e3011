// SPDX-License-Identifier: MIT
/* cl_khr_integer_dot_product: the sum of the products of four 8-bit integers. */
#define BUILTIN __attribute__((overloadable))

/* @signs is two letters, u or s, for the types of the first and the second argument. */
#define DOT(result, first, second, signs)                                                   \
	result BUILTIN dot(first##4 a, second##4 b)                                         \
	{                                                                                   \
		return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;                       \
	}                                                                                   \
	result BUILTIN dot_acc_sat(first##4 a, second##4 b, result sum)                     \
	{                                                                                   \
		return __builtin_elementwise_add_sat(dot(a, b), sum);                       \
	}                                                                                   \
	result BUILTIN dot_4x8packed_##signs##_##result(uint a, uint b)                     \
	{                                                                                   \
		return dot(as_##first##4(a), as_##second##4(b));                            \
	}                                                                                   \
	result BUILTIN dot_acc_sat_4x8packed_##signs##_##result(uint a, uint b, result sum) \
	{                                                                                   \
		return dot_acc_sat(as_##first##4(a), as_##second##4(b), sum);               \
	}

DOT(uint, uchar, uchar, uu)
DOT(int, char, char, ss)
DOT(int, uchar, char, us)
DOT(int, char, uchar, su)
