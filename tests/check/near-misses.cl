// SPDX-License-Identifier: MIT
// Correct kernels, each a hair's breadth from a finding.

#define MINE (out + 64 * get_group_id(0))

constant int primes[4] = { 2, 3, 5, 7 };

kernel void between_the_strides(global const int *in, global int *out)
{
	local int tile[32];
	tile[get_local_id(0)] = 1;
	barrier(CLK_LOCAL_MEM_FENCE);
	event_t e = async_work_group_strided_copy(MINE, tile, 32, 2, 0);
	MINE[2 * get_local_id(0) + 1] = tile[get_local_id(0)];
	wait_group_events(1, &e);
}

kernel void interleaved_copies(global const int *in, global int *out)
{
	local int tile[32];
	event_t e = async_work_group_strided_copy(MINE, tile, 32, 2, 0);
	e = async_work_group_strided_copy(MINE + 1, tile, 32, 2, e);
	wait_group_events(1, &e);
}

kernel void beside_a_box(global const int *in, global int *out)
{
	local char box[4][4][4];
	((local short *)box)[get_local_id(0)] = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
	event_t e = async_work_group_copy_3D3D(box, 0, in, 0, 1, 2, 2, 2, 8, 64, 4, 16, 0);
	MINE[get_local_id(0)] = box[0][0][2] + box[0][2][0] + box[0][3][3] + box[1][1][2];
	wait_group_events(1, &e);
}

kernel void fenced_copies(global const int *in, global int *out)
{
	local int tile[32];
	event_t e = async_work_group_copy(tile, in, 32, 0);
	async_work_group_copy_fence(CLK_LOCAL_MEM_FENCE);
	e = async_work_group_copy(MINE, tile, 32, e);
	wait_group_events(1, &e);
}

kernel void shared_and_zero_events(global const int *in, global int *out)
{
	local int a[32], b[32];
	event_t e[3], none = 0;
	e[0] = async_work_group_copy(a, in, 32, 0);
	e[1] = async_work_group_copy(b + 32, in, 0, e[0]);
	e[2] = none;
	wait_group_events(3, e);
}

kernel void bytes_of_one_word(global const int *in, global int *out)
{
	local char bytes[32];
	bytes[get_local_id(0)] = 1;
	MINE[get_local_id(0)] = bytes[get_local_id(0)];
}

kernel void atomic_and_volatile(global const int *in, global int *out)
{
	volatile local int count;
	count = 0;
	atomic_inc(&count);
	MINE[get_local_id(0)] = count;
}

kernel void read_then_copied_in_place(global const int *in, global int *out)
{
	local int tile[32];
	tile[get_local_id(0)] = MINE[get_local_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	event_t e = async_work_group_copy(MINE, tile, 32, 0);
	wait_group_events(1, &e);
}

kernel void pointers_of_every_kind(global const int *in, global int *out, local int *extra)
{
	local int tile[32];
	int own[2] = { 1, 2 };
	local int *shared[2] = { tile - 1, extra + 32 };
	private int *mine[2] = { own, own + 1 };
	constant int *fixed[2] = { primes, primes + 3 };
	size_t l = get_local_id(0);
	shared[in[0] - 1][l + 1] = *mine[in[0]] + *fixed[in[0]] + primes[l % 4];
	shared[in[0]][-1 - (int)l] = vload3(0, in + 4093).z + sin((float)l);
	if (get_global_id(0) == 0)
		printf("%d\n", tile[0]);
}

kernel void long_turns_between_calls(global const int *in, global int *out)
{
	local int tile[32];
	size_t l = get_local_id(0);
	for (int round = 0; round < 2; round++) {
		tile[l] = 0;
		for (int t = 0; t < (l % 16 ? 1 : 20000); t++)
			tile[l] += t;
		barrier(CLK_LOCAL_MEM_FENCE);
		event_t e = async_work_group_copy(MINE, tile, 32, 0);
		wait_group_events(1, &e);
	}
}
