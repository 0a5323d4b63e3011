// SPDX-License-Identifier: MIT
int triple(int value)
{
	int result = 3 * value;

	return result; // in triple
}

int neighbour(local int *tile)
{
	int next = (get_local_id(0) + 1) % 16;

	return tile[next]; // in neighbour
}

kernel void k(global int *in, global int *out)
{
	local int tile[16], copied[16];
	int i = get_global_id(0); // first
	int mine = triple(in[i]) + 1;
	float4 vector = (float4)(i, 1, 2, 3);
	event_t e = async_work_group_copy(copied, in + 8, 16, 0);

	tile[get_local_id(0)] = mine; // stores
	barrier(CLK_LOCAL_MEM_FENCE);
	mine += neighbour(tile); // adds
	wait_group_events(1, &e);
	out[i] = mine + copied[0] + vector.y; // last
}
