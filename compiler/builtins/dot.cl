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

/*
 * The translator leaves SPIR-V's instructions as calls of these, with signed types for all. A packed
 * form's last argument names its format, of which there is only one.
 */
#define INSTRUCTION(name, result, first, second)                                              \
	result BUILTIN __spirv_##name##KHR_R##result(char4 a, char4 b)                        \
	{                                                                                     \
		return dot(as_##first##4(a), as_##second##4(b));                              \
	}                                                                                     \
	result BUILTIN __spirv_##name##KHR_R##result(int a, int b, int format)                \
	{                                                                                     \
		return dot(as_##first##4(a), as_##second##4(b));                              \
	}                                                                                     \
	result BUILTIN __spirv_##name##AccSatKHR_R##result(char4 a, char4 b, int sum)         \
	{                                                                                     \
		return dot_acc_sat(as_##first##4(a), as_##second##4(b), (result)sum);         \
	}                                                                                     \
	result BUILTIN __spirv_##name##AccSatKHR_R##result(int a, int b, int sum, int format) \
	{                                                                                     \
		return dot_acc_sat(as_##first##4(a), as_##second##4(b), (result)sum);         \
	}

INSTRUCTION(UDot, uint, uchar, uchar)
INSTRUCTION(SDot, int, char, char)
INSTRUCTION(SUDot, int, char, uchar)
