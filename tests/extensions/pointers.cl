// SPDX-License-Identifier: MIT

/* The link has 64 bits on any cores. */
struct node {
	ulong next;
	int value;
};

/* Each work-item adds up its own list, and changes each value. */
kernel void walk(global const ulong *heads, global int *sums)
{
	global struct node *node = (global struct node *)(size_t)heads[get_global_id(0)];
	int sum = 0;

	for (; node; node = (global struct node *)(size_t)node->next)
		sum += node->value++;
	sums[get_global_id(0)] = sum;
}

/* Doubles the ints before a pointer, by way of local memory. */
kernel void double_before(global int *end)
{
	local int tile[32];
	event_t event = async_work_group_copy(tile, end - 32, 32, 0);

	wait_group_events(1, &event);
	barrier(CLK_GLOBAL_MEM_FENCE);
	end[(int)get_local_id(0) - 32] += tile[get_local_id(0)];
}

global int *kept;
int launches;

kernel void keep(global int *pointer)
{
	kept = pointer;
}

/* It has no argument at all. */
kernel void count(void)
{
	*kept += ++launches;
}
