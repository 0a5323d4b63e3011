// SPDX-License-Identifier: MIT
/* The kernels of kernels.c. */

typedef struct {
	char tag;
	long big;
	short small;
} record;

kernel void values(global long *out, char c, long l, float3 v, record r, constant int *table,
		   global int *maybe)
{
	out[0] = c;
	out[1] = l;
	out[2] = v.x + 10 * v.y + 100 * v.z;
	out[3] = r.tag + r.big + r.small;
	out[4] = table[1];
	out[5] = !maybe;
}

kernel void add(global int *data, int term)
{
	data[get_global_id(0)] += term;
}

/* Each work-item notes its ids, and keeps a private array across a barrier. Groups may differ. */
kernel void ids(global int *out)
{
	size_t x = get_global_id(0) - get_global_offset(0);
	size_t y = get_global_id(1) - get_global_offset(1);
	volatile int kept[256];

	for (int i = 0; i < 256; i++)
		kept[i] = 1000 * get_global_id(1) + get_global_id(0);
	barrier(CLK_LOCAL_MEM_FENCE);
	out[y * get_global_size(0) + x] = kept[(x + y) % 256];
}

kernel __attribute__((reqd_work_group_size(4, 2, 1))) void fixed(global int *out)
{
	out[0] = 10 * get_local_size(0) + get_local_size(1);
}

/* Fill three parts of the scratchpad, and count the bytes that are still right afterwards. */
kernel void locals(global int *out, local char *bytes, int byte_count, local int4 *vectors,
		   int vector_count)
{
	volatile local int own[4];
	int right = 0;

	for (int i = 0; i < 4; i++)
		own[i] = -1;
	for (int i = 0; i < byte_count; i++)
		bytes[i] = 7;
	for (int i = 0; i < vector_count; i++)
		vectors[i] = i;
	barrier(CLK_LOCAL_MEM_FENCE);
	for (int i = 0; i < 4; i++)
		right += own[i] == -1 ? sizeof(int) : 0;
	for (int i = 0; i < byte_count; i++)
		right += bytes[i] == 7;
	for (int i = 0; i < vector_count; i++)
		right += all(vectors[i] == i) ? sizeof(int4) : 0;
	out[0] = right;
}

kernel void prints(global int *out)
{
	printf("%d\n", 5);
	out[0] = 5;
}

typedef struct {
	int words[4096];
} large;

kernel void large_argument(global int *out, large value)
{
	out[0] = value.words[out[0]];
}

kernel void large_stack(global int *out)
{
	volatile int kept[1 << 20];

	kept[out[0]] = 1;
	barrier(CLK_LOCAL_MEM_FENCE);
	out[get_global_id(0)] = kept[out[1]];
}
