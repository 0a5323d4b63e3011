/* SPDX-License-Identifier: MIT */
/*
 * Included before every program: the built-ins that Clang does not declare. Parameters have no
 * names, because a program may define any name as a macro in its build options.
 */
#ifndef __FERRY_BUILTINS_H
#define __FERRY_BUILTINS_H

/* Clang's header, which comes next, and its table then declare nothing of these; see language.c. */
#ifdef __FERRY_NO_HALVES
#undef cl_khr_fp16
#endif
#ifdef __FERRY_NO_SUB_GROUPS
#undef __opencl_c_subgroups
#undef cl_khr_subgroups
#undef cl_khr_subgroup_ballot
#undef cl_khr_subgroup_extended_types
#undef cl_khr_subgroup_non_uniform_vote
#undef cl_khr_subgroup_shuffle
#undef cl_khr_subgroup_shuffle_relative
#endif
#ifdef __FERRY_NO_COLLECTIVES
#undef __opencl_c_work_group_collective_functions
#endif

/*
 * Clang 16 crashes on an array of its own event_t that is initialised with zeros. So a program's
 * event_t is a pointer, and the built-ins that take one are declared here. The compiler's "names"
 * pass gives them the symbols of Clang's, which are the ones that copies.cl defines.
 */
#ifndef __FERRY_CLANG_EVENTS
typedef __private struct __ferry_event *__ferry_event_t;
#define event_t __ferry_event_t

/* clang-format off */
#define __FERRY_END(__declaration) __declaration;
#define __FERRY_COPY(__name, __to, __from, __size)						\
	event_t __attribute__((overloadable)) __name(__to *, const __from *, __size, event_t);
#define __FERRY_STRIDED(__name, __to, __from, __size)						\
	event_t __attribute__((overloadable)) __name(__to *, const __from *, __size, __size, event_t);
#define __FERRY_BOTH_WAYS(__declare, __name, __type)						\
	__declare(__name, __local __type, __global __type, __SIZE_TYPE__)			\
	__declare(__name, __global __type, __local __type, __SIZE_TYPE__)
#define __FERRY_TYPE(__type)									\
	__FERRY_BOTH_WAYS(__FERRY_COPY, async_work_group_copy, __type)				\
	__FERRY_BOTH_WAYS(__FERRY_STRIDED, async_work_group_strided_copy, __type)
#define __FERRY_VECTOR(__type, __name, __width)							\
	__FERRY_END(typedef __type __name##__width __attribute__((__ext_vector_type__(__width))))	\
	__FERRY_TYPE(__name##__width)
#define __FERRY_WIDTHS(__type, __name)								\
	__FERRY_TYPE(__type)									\
	__FERRY_VECTOR(__type, __name, 2)							\
	__FERRY_VECTOR(__type, __name, 3)							\
	__FERRY_VECTOR(__type, __name, 4)							\
	__FERRY_VECTOR(__type, __name, 8)							\
	__FERRY_VECTOR(__type, __name, 16)
/* clang-format on */

/* These 240 declarations are a quarter of a small program's build, so a front end may omit them. */
#ifndef __FERRY_NO_TYPED_COPIES
__FERRY_WIDTHS(char, __ferry_char)
__FERRY_WIDTHS(unsigned char, __ferry_uchar)
__FERRY_WIDTHS(short, __ferry_short)
__FERRY_WIDTHS(unsigned short, __ferry_ushort)
__FERRY_WIDTHS(int, __ferry_int)
__FERRY_WIDTHS(unsigned int, __ferry_uint)
__FERRY_WIDTHS(long, __ferry_long)
__FERRY_WIDTHS(unsigned long, __ferry_ulong)
__FERRY_WIDTHS(float, __ferry_float)
#ifdef cl_khr_fp64
__FERRY_WIDTHS(double, __ferry_double)
#endif
#ifdef cl_khr_fp16
__FERRY_WIDTHS(__fp16, __ferry_half)
#endif
#endif

void __attribute__((overloadable)) wait_group_events(int, event_t *);
#endif

#define __FERRY_EXTENDED_COPIES(__to, __from, __size)                                        \
	event_t __attribute__((overloadable))                                                \
	async_work_group_copy_2D2D(__to void *, __size, const __from void *, __size, __size, \
				   __size, __size, __size, __size, event_t);                 \
	event_t __attribute__((overloadable))                                                \
	async_work_group_copy_3D3D(__to void *, __size, const __from void *, __size, __size, \
				   __size, __size, __size, __size, __size, __size, __size,   \
				   event_t);

__FERRY_EXTENDED_COPIES(__local, __global, __SIZE_TYPE__)
__FERRY_EXTENDED_COPIES(__global, __local, __SIZE_TYPE__)

void __attribute__((overloadable)) async_work_group_copy_fence(unsigned int);

/* Clang declares the integer dot products if it finds these, in any version of the language. */
#ifdef __FERRY_NO_DOT
#undef cl_khr_integer_dot_product
#else
#define __opencl_c_integer_dot_product_input_4x8bit 1
#define __opencl_c_integer_dot_product_input_4x8bit_packed 1
#endif

#endif /* __FERRY_BUILTINS_H */
