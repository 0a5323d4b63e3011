// SPDX-License-Identifier: MIT
/* The kernels of language.py. */

kernel void ids(global ulong *out)
{
	out += get_global_linear_id() * 22;
	*out++ = get_work_dim();
	*out++ = get_local_linear_id();
	for (uint d = 0; d < 4; d++) {
		*out++ = get_global_id(d);
		*out++ = get_local_id(d);
		*out++ = get_group_id(d);
		*out++ = get_local_size(d);
		*out++ = get_global_size(d);
	}
}

/* The widest type that has atomic functions, and a shift that takes a count well into it. */
#ifdef cl_khr_int64_base_atomics
typedef long wide_t;
#define atomic_wide atomic_long
#define SHIFT 32
#else
typedef int wide_t;
#define atomic_wide atomic_int
#define SHIFT 8
#endif

kernel void old_atomics(global int *narrow, global wide_t *wide)
{
	int i = get_global_id(0);
	local wide_t wide_sum;
	local int sum;

	if (!get_local_id(0))
		sum = wide_sum = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
	atomic_inc(&sum);
	atom_add(&wide_sum, (wide_t)1 << SHIFT);
	atomic_max(narrow + 1, i);
	atomic_xor(narrow + 2, i + 1);
	atomic_sub(narrow + 3, 2);
	atom_min(wide + 1, -((wide_t)i << SHIFT));
	for (wide_t seen = 0, was; (was = atom_cmpxchg(wide + 2, seen, seen + 3)) != seen;)
		seen = was;
	barrier(CLK_LOCAL_MEM_FENCE);
	if (!get_local_id(0)) {
		atomic_add(narrow, sum);
		atom_add(wide, wide_sum);
	}
}

kernel void c11_atomics(global atomic_int *narrow, global atomic_wide *wide)
{
	int i = get_global_id(0);
	local atomic_wide wide_sum;
	local atomic_int sum;
	wide_t seen = 0;

	if (!get_local_id(0)) {
		atomic_init(&sum, 0);
		atomic_store(&wide_sum, 0);
	}
	work_group_barrier(CLK_LOCAL_MEM_FENCE);
	atomic_fetch_add_explicit(&sum, 1, memory_order_relaxed, memory_scope_work_group);
	atomic_fetch_add(&wide_sum, (wide_t)1 << SHIFT);
	atomic_fetch_max(narrow + 1, i);
	atomic_fetch_xor_explicit(narrow + 2, i + 1, memory_order_acq_rel);
	atomic_fetch_sub(narrow + 3, 2);
	atomic_fetch_min(wide + 1, -((wide_t)i << SHIFT));
	while (!atomic_compare_exchange_weak(wide + 2, &seen, seen + 3))
		;
	atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
	work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
	if (!get_local_id(0)) {
		atomic_fetch_add(narrow, atomic_load(&sum));
		atomic_fetch_add(wide, atomic_exchange(&wide_sum, 0));
	}
}

/* Each group draws a ticket, and waits for the holder of the one before. */
kernel void chain(volatile global int *state)
{
	if (!get_local_id(0)) {
		int ticket = atomic_inc(state);

		while (atomic_add(state + 1, 0) != ticket)
			;
		state[2] = (state[2] * 3 + ticket) % 1000003;
		mem_fence(CLK_GLOBAL_MEM_FENCE);
		atomic_inc(state + 1);
	}
	barrier(CLK_GLOBAL_MEM_FENCE);
}

kernel void divide(global const int *a, global const int *b, global int *out)
{
	size_t i = get_global_id(0);
	int4 lanes = (int4)a[i] / (int4)(b[i], 0, -1, 1);

	out[4 * i] = a[i] / b[i];
	out[4 * i + 1] = (long)a[i] % b[i];
	out[4 * i + 2] = i % 5 ? (uint)a[i] / (uint)(i % 5) : 0;
	out[4 * i + 3] = lanes.x + lanes.w + (lanes.y + lanes.z == 12345);
}

kernel void large_private(global const int *in, global int *out)
{
	int own[8192];

	for (int i = 0; i < 8192; i++)
		own[i] = i + get_global_id(0);
	barrier(CLK_LOCAL_MEM_FENCE);
	out[get_global_id(0)] = own[in[get_global_id(0)]];
}

kernel void restricted(global const int *restrict in, global int *restrict out)
{
	size_t i = get_global_id(0);

	out[i] = 1;
	barrier(CLK_GLOBAL_MEM_FENCE);
	out[63 - i] = in[i];
	barrier(CLK_GLOBAL_MEM_FENCE);
	out[i]++;
}

struct mixed {
	char small;
	long wide;
	short list[3];
};

constant int primes[] = { 2, 3, 5, 7 };
constant int *constant last_prime = primes + 3;

kernel void arguments(char c, struct mixed m, float3 v, local char *odd, long16 w, local long4 *even,
		      global const int *none, global long *out)
{
	size_t i = get_local_id(0);

	m.list[i % 3] += 100;
	odd[i] = c;
	even[i] = w.sf;
	barrier(CLK_LOCAL_MEM_FENCE);
	out[i] = odd[3 - i] + m.small + m.wide + m.list[0] + v.z + even[3 - i].w + !none + primes[i] +
		 *last_prime + (size_t)even % sizeof(*even);
}

int space(int *p)
{
	return !!to_global(p) + 2 * !!to_local(p) + 4 * !!to_private(p);
}

kernel void spaces(global const int *in, global int *out)
{
	local int shared[2];
	int own;

	out[0] = space(out + 9);
	out[1] = space(shared + 1);
	out[2] = space(&own);
	out[3] = get_fence((int *)shared) == CLK_LOCAL_MEM_FENCE;
}

/* It has the name of an import, which the copy of a large structure needs. */
__attribute__((noinline)) int memcpy(int value)
{
	return value + 1;
}

kernel void own_memcpy(global const int *in, global int *out)
{
	struct block {
		int words[1024];
	};

	*(global struct block *)out = *(global const struct block *)in;
	out[0] = memcpy(in[1]);
}

kernel void columns(global const int *in, global int *out)
{
	int i = get_global_id(0), up = in[33 * i], down = in[1000 - 7 * i];

	/* Enough arithmetic to be worth widening. */
	for (int turn = 0; turn < in[5]; turn++)
		up ^= down * down + 3 * down;
	out[i] = up - down;
}
