// SPDX-License-Identifier: MIT
/* For library.cl: the work-group functions of halves, over those of ../collectives.cl. */

/* A sum is made in floats, and rounded once. */
#define COLLECTIVE(name)                         \
	float BUILTIN name(float value);         \
	half BUILTIN name(half value)            \
	{                                        \
		return (half)name((float)value); \
	}
#define COLLECTIVES(operation)                            \
	COLLECTIVE(work_group_reduce_##operation)         \
	COLLECTIVE(work_group_scan_inclusive_##operation) \
	COLLECTIVE(work_group_scan_exclusive_##operation)

COLLECTIVES(add)
COLLECTIVES(min)
COLLECTIVES(max)

uint BUILTIN work_group_broadcast(uint value, size_t x);
uint BUILTIN work_group_broadcast(uint value, size_t x, size_t y);
uint BUILTIN work_group_broadcast(uint value, size_t x, size_t y, size_t z);

#define BROADCAST(value, ...) \
	as_half((ushort)work_group_broadcast((uint)as_ushort(value), __VA_ARGS__))

half BUILTIN work_group_broadcast(half value, size_t x)
{
	return BROADCAST(value, x);
}

half BUILTIN work_group_broadcast(half value, size_t x, size_t y)
{
	return BROADCAST(value, x, y);
}

half BUILTIN work_group_broadcast(half value, size_t x, size_t y, size_t z)
{
	return BROADCAST(value, x, y, z);
}
