// SPDX-License-Identifier: MIT
/* OpenCL C's work-item functions, barriers, fences and address space queries. */
#include <stddef.h>

#include "lowered.h"

#define ITEM __ferry_lowered_item()
#define PICK(function, d, beyond) \
	((d) == 0 ? function(0) : (d) == 1 ? function(1) : (d) == 2 ? function(2) : (beyond))

/* Only its name matters: it is part of work_group_barrier()'s symbol. */
enum memory_scope {
	MEMORY_SCOPE_WORK_ITEM
};

unsigned int BUILTIN get_work_dim(void)
{
	return ITEM->dimensions;
}

size_t BUILTIN get_local_id(unsigned int d)
{
	return PICK(__ferry_lowered_local_id, d, 0);
}

size_t BUILTIN get_local_size(unsigned int d)
{
	return PICK(__ferry_lowered_local_size, d, 1);
}

size_t BUILTIN get_enqueued_local_size(unsigned int d)
{
	return PICK(__ferry_lowered_enqueued_size, d, 1);
}

size_t BUILTIN get_group_id(unsigned int d)
{
	return d < 3 ? ITEM->group_id[d] : 0;
}

size_t BUILTIN get_num_groups(unsigned int d)
{
	return d < 3 ? ITEM->groups[d] : 1;
}

size_t BUILTIN get_global_offset(unsigned int d)
{
	return d < 3 ? ITEM->global_offset[d] : 0;
}

size_t BUILTIN get_global_size(unsigned int d)
{
	return PICK(__ferry_lowered_global_size, d, 1);
}

static size_t id_from_offset(unsigned int d)
{
	return get_group_id(d) * get_enqueued_local_size(d) + get_local_id(d);
}

size_t BUILTIN get_global_id(unsigned int d)
{
	return get_global_offset(d) + id_from_offset(d);
}

size_t BUILTIN get_local_linear_id(void)
{
	return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +
	       get_local_id(0);
}

size_t BUILTIN get_global_linear_id(void)
{
	return (id_from_offset(2) * get_global_size(1) + id_from_offset(1)) * get_global_size(0) +
	       id_from_offset(0);
}

void BUILTIN barrier(unsigned int flags)
{
	ferry_barrier(flags, 0);
}

void BUILTIN work_group_barrier(unsigned int flags)
{
	barrier(flags);
}

void BUILTIN work_group_barrier(unsigned int flags, enum memory_scope scope)
{
	barrier(flags);
}

/*
 * For collectives.cl. The field is read as a pointer, which tells the checker that this memory is
 * none of the kernel's.
 */
#define EXCHANGE (*(struct ferry_exchange *const *)&ITEM->exchange)

void *__ferry_exchange_values(void)
{
	return EXCHANGE->values;
}

void *__ferry_exchange_results(void)
{
	return EXCHANGE->results;
}

/* OpenCL's work-group functions are no fence for any memory. */
void __ferry_exchange_barrier(void)
{
	ferry_barrier(0, 0);
}

/* An id outside the group gives a value that OpenCL leaves undefined, but no stray access. */
size_t __ferry_exchange_index(size_t id)
{
	return id % FERRY_MAX_GROUP_SIZE;
}

/* A group never leaves its core, so only global memory needs more than the compiler's restraint. */
#define FENCE(name, order)                            \
	void BUILTIN name(unsigned int flags)         \
	{                                             \
		if (flags & FERRY_FENCE_GLOBAL)       \
			__atomic_thread_fence(order); \
		else                                  \
			__atomic_signal_fence(order); \
	}

FENCE(mem_fence, __ATOMIC_SEQ_CST)
FENCE(read_mem_fence, __ATOMIC_ACQUIRE)
FENCE(write_mem_fence, __ATOMIC_RELEASE)

void *__to_local(void *pointer)
{
	return __ferry_lowered_is_local(pointer) ? pointer : NULL;
}

void *__to_global(void *pointer)
{
	return (size_t)pointer - (size_t)ITEM->window <= (size_t)ITEM->window_bytes ? pointer :
										      NULL;
}

void *__to_private(void *pointer)
{
	return __to_local(pointer) || __to_global(pointer) ? NULL : pointer;
}

unsigned int get_fence(void *pointer) __asm__("_Z9get_fencePU9CLgenericv");
unsigned int get_fence(void *pointer)
{
	return __to_local(pointer) ? FERRY_FENCE_LOCAL : FERRY_FENCE_GLOBAL;
}

unsigned int get_const_fence(void *pointer) __asm__("_Z9get_fencePU9CLgenericKv");
unsigned int get_const_fence(void *pointer)
{
	return get_fence(pointer);
}

/* A sampler is its own bits, in the place of a pointer. */
void *__translate_sampler_initializer(unsigned int bits)
{
	return (void *)(size_t)bits;
}
