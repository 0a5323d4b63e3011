// SPDX-License-Identifier: MIT
// Races in global memory. A kernel with no mark is a correct one, a hair's breadth from a race.

#define G get_global_id(0)
#define L get_local_id(0)
#define GROUP get_group_id(0)
#define MINE (out + 32 * GROUP)
#define FLAG(at) ((volatile global atomic_int *)out + 1000 + (at))

kernel void all_add_to_one(global const int *in, global int *out)
{
	out[0] += 1; // data-race, related
}

kernel void neighbour_read(global const int *in, global int *out)
{
	MINE[L] = 1; // related
	out[512 + G] = MINE[(L + 1) % 32]; // data-race
}

kernel void barrier_on_the_wrong_memory(global const int *in, global int *out)
{
	MINE[L] = 1; // related
	barrier(CLK_LOCAL_MEM_FENCE);
	out[512 + G] = MINE[31 - L]; // data-race
}

kernel void barrier_on_the_right_memory(global const int *in, global int *out)
{
	MINE[L] = 1;
	barrier(CLK_GLOBAL_MEM_FENCE);
	out[512 + G] = MINE[31 - L];
}

kernel void barrier_between_groups(global const int *in, global int *out)
{
	for (int t = 0; t < 2; t++) {
		out[(G + 32 * t) % 256] = G + 1; // data-race, related
		barrier(CLK_GLOBAL_MEM_FENCE);
	}
}

kernel void copies_of_two_groups(global const int *in, global int *out)
{
	local int tile[33];
	event_t e = async_work_group_copy(tile, in + 100 * GROUP, 33, 0);
	wait_group_events(1, &e);
	e = async_work_group_copy(MINE, tile, 33, 0); // data-race, related
	wait_group_events(1, &e);
}

kernel void copies_of_the_same_halo(global const int *in, global int *out)
{
	local int tile[33];
	event_t e = async_work_group_copy(tile, in + 32 * GROUP, 33, 0);
	async_work_group_copy_fence(CLK_LOCAL_MEM_FENCE);
	e = async_work_group_copy(MINE, tile, 33, e);
	wait_group_events(1, &e);
}

kernel void same_value(global const int *in, global int *out)
{
	local int found;
	out[0] = in[7];
	found = in[3];
	barrier(CLK_LOCAL_MEM_FENCE);
	out[1 + G] = found;
}

kernel void same_last_value(global const int *in, global int *out)
{
	for (int t = L == 0; t >= 0; t--)
		*MINE = t; // data-race, related
}

kernel void same_value_then_read(global const int *in, global int *out)
{
	*MINE = 5; // related
	if (L == 31)
		MINE[1] = *MINE; // data-race
}

kernel void bytes_of_one_word(global const int *in, global char *out)
{
	out[G] = G;
	out[G] += 1;
}

kernel void word_over_bytes(global const int *in, global char *out)
{
	out[G] = 1; // related
	if (G == 255)
		out[999] = ((global int *)out)[63]; // data-race
}

kernel void atomics_alone(global const int *in, global int *out)
{
	int old;
	atomic_inc(out);
	do
		old = *(volatile global int *)(out + 1);
	while (atomic_cmpxchg(out + 1, old, old + 2) != old);
}

kernel void volatile_for_atomic(global const int *in, volatile global int *out)
{
	out[0] += 1; // data-race, related
}

kernel void zeroed_while_counted(global const int *in, global int *out)
{
	if (L == 0)
		*MINE = 0; // related
	atomic_inc(MINE); // data-race
}

kernel void old_atomics_order_nothing(global const int *in, global int *out)
{
	if (L == 0) {
		MINE[1] = 7; // related
		atomic_xchg(MINE, 1);
	}
	if (L == 1 && atomic_or(MINE, 0))
		MINE[2] = MINE[1]; // data-race
}

kernel void old_atomics_with_fences(global const int *in, global int *out)
{
	while (L == 0 && atomic_cmpxchg(out, 0, 1))
		;
	if (L == 0) {
		mem_fence(CLK_GLOBAL_MEM_FENCE);
		out[1] += 1;
		mem_fence(CLK_GLOBAL_MEM_FENCE);
		atomic_xchg(out, 0);
	}
}

kernel void released_and_acquired(global const int *in, global int *out)
{
	if (L == 0 && GROUP)
		while (!atomic_load_explicit(FLAG(GROUP - 1), memory_order_acquire))
			;
	barrier(CLK_GLOBAL_MEM_FENCE);
	MINE[L] = GROUP ? out[31 - L] + MINE[(int)L - 32] : 1;
	barrier(CLK_GLOBAL_MEM_FENCE);
	if (L == 0)
		atomic_store_explicit(FLAG(GROUP), 1, memory_order_release);
}

kernel void last_group_sums(global const int *in, global int *out)
{
	out[G] = in[G];
	if (atomic_fetch_add_explicit(FLAG(0), 1, memory_order_acq_rel) == 255)
		for (int i = 0; i < 256; i++)
			out[999] += out[i];
}

kernel void last_group_resets_the_count(global const int *in, global int *out)
{
	if (L)
		return;
	out[1 + GROUP] = in[G];
	mem_fence(CLK_GLOBAL_MEM_FENCE);
	if (atomic_inc(out) == get_num_groups(0) - 1) {
		mem_fence(CLK_GLOBAL_MEM_FENCE);
		out[100] = out[1] + out[8];
		out[0] = 0;
	}
}

kernel void never_acquired(global const int *in, global int *out)
{
	if (L == 0) {
		MINE[0] = 1; // related
		atomic_store_explicit(FLAG(GROUP), 1, memory_order_release);
	}
	if (L == 1 && atomic_load_explicit(FLAG(GROUP), memory_order_relaxed))
		MINE[1] = MINE[0]; // data-race
}

kernel void released_too_soon(global const int *in, global int *out)
{
	if (L == 0) {
		atomic_store_explicit(FLAG(GROUP), 1, memory_order_release);
		MINE[0] = 1; // related
	}
	if (L == 1 && atomic_load_explicit(FLAG(GROUP), memory_order_acquire))
		MINE[1] = MINE[0]; // data-race
}

kernel void released_by_another(global const int *in, global int *out)
{
	if (L == 0)
		MINE[0] = 1; // related
	if (L == 1)
		atomic_store_explicit(FLAG(GROUP), 1, memory_order_release);
	if (L == 2 && atomic_load_explicit(FLAG(GROUP), memory_order_acquire))
		MINE[1] = MINE[0]; // data-race
}

kernel void lock_in_local_memory(global const int *in, global int *out)
{
	local atomic_int lock;
	local int sum;
	if (L == 0) {
		atomic_init(&lock, 0);
		sum = 0;
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	while (atomic_exchange_explicit(&lock, 1, memory_order_acquire, memory_scope_work_group))
		;
	sum += in[G];
	atomic_store_explicit(&lock, 0, memory_order_release, memory_scope_work_group);
	barrier(CLK_LOCAL_MEM_FENCE);
	out[G] = sum;
}

kernel void relaxed_lock_in_local_memory(global const int *in, global int *out)
{
	local atomic_int lock;
	local int sum;
	if (L == 0) {
		atomic_init(&lock, 0);
		sum = 0;
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	while (atomic_exchange_explicit(&lock, 1, memory_order_acquire, memory_scope_work_group))
		;
	sum += in[G]; // missing-barrier, related
	atomic_store_explicit(&lock, 0, memory_order_relaxed, memory_scope_work_group);
}
