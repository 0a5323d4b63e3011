// SPDX-License-Identifier: MIT
// Program-scope and static variables. A kernel with no mark is correct.

#define G get_global_id(0)

int first[256], second[256], total;
global int *middle = &second[128];
constant int primes[] = { 2, 3, 5, 7 };
constant int *chosen = primes;

kernel void starts_as_zeros(global const int *in, global int *out)
{
	if (!first[G])
		atomic_inc(&total);
	out[G] = middle[(int)G - 128]++ + chosen[G % 4];
}

kernel void into_the_next_variable(global const int *in, global int *out)
{
	global int *p = first;

	p[G + 1] = 1; // out-of-bounds
}

kernel void all_add_to_one(global const int *in, global int *out)
{
	total += 1; // data-race, related
}

kernel void static_of_a_kernel(global const int *in, global int *out)
{
	static int last;

	last = G; // data-race, related
}

kernel void by_name_and_by_pointer(global const int *in, global int *out)
{
	if (G == 0)
		second[128] = 1; // related
	if (G == 1)
		*middle = 2; // data-race
}

kernel void constant_written(global const int *in, global int *out)
{
	((global int *)(size_t)primes)[G % 4] = 1; // read-only-write
}
