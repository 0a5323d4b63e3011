// SPDX-License-Identifier: MIT
#include "faulty.h"

kernel void reads(global int *first, global int *second, long index)
{
	second[0] = fetch(first, get_group_id(0) == 2 ? index : 0); // the caller
}

kernel void floods(global int *first, global int *second, long index)
{
	first[0] = 77;
	for (volatile global int *at = second;; at++)
		*at = -1; // over the image too
}

kernel void hangs(volatile global int *first, global int *second, long index)
{
	while (!first[0]) {} // for ever
}
