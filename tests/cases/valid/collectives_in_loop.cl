// Work-group functions in a loop, a branch and a helper, with types of two sizes back to back.
// launch: 48 12
// out: sum(sum(3 * j + 1 + t for j in range(i // 12 * 12, i + 1)) for t in range(i // 12 + 1)) + (1000 * (3 * (i // 12 * 12 + 11) + 1) if i // 12 % 2 else 0) + (i >= 24) * 100000 + (i >= 36) * 1000000
long largest(long x)
{
	return work_group_reduce_max(x << 32) >> 32;
}

kernel void k(global const int *in, global int *out)
{
	size_t i = get_global_id(0);
	int total = 0, turns;

	/* Only the work-item that is named need have a value. */
	if (get_local_id(0) == 5)
		turns = get_group_id(0) + 1;
	turns = work_group_broadcast(turns, 5);
	for (int t = 0; t < turns; t++)
		total += work_group_scan_inclusive_add(in[i] + t);
	if (get_group_id(0) % 2)
		total += 1000 * largest(in[i]);
	out[i] = total + 100000 * work_group_any(i > 30) + 1000000 * work_group_all(i > 30);
}
// SPDX-License-Identifier: MIT
