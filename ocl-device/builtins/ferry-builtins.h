/* SPDX-License-Identifier: MIT */
/*
 * Included before every program: the built-ins that Clang does not declare. Parameters have no
 * names, because a program may define any name as a macro in its build options.
 */
#ifndef __FERRY_BUILTINS_H
#define __FERRY_BUILTINS_H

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

#endif /* __FERRY_BUILTINS_H */
