// Only the leader sets what all pass to a helper, which ignores the others' values.
// launch: 32 32
// out: 0
int broadcast(int value, local int *box)
{
	if (get_local_id(0) == 0)
		*box = value;
	barrier(CLK_LOCAL_MEM_FENCE);
	return *box;
}

kernel void k(global const int *in, global int *out)
{
	local int box;
	int ticket;
	if (get_local_id(0) == 0)
		ticket = atomic_inc(out + 100);
	ticket = broadcast(ticket, &box);
	barrier(CLK_GLOBAL_MEM_FENCE);
	out[get_global_id(0)] = ticket + out[100] - 1;
}
// SPDX-License-Identifier: MIT
