// SPDX-License-Identifier: MIT
/* Kernels of ten kinds, for harts.py. Each has 4,096 work-items in groups of 64. */
#define KERNEL(name) kernel void name(global const int *in, global int *out)
#define SIDE 64

/* What this costs is the dispatcher's and the trace's, and is taken off the others. */
kernel void empty(global const int *in, global int *out)
{
}

KERNEL(matrix_product)
{
	int x = get_global_id(0) % SIDE, y = get_global_id(0) / SIDE;
	float sum = 0;

	for (int k = 0; k < SIDE; k++)
		sum += as_float(in[y * SIDE + k]) * as_float(in[k * SIDE + x]);
	out[y * SIDE + x] = as_int(sum);
}

KERNEL(stencil)
{
	int i = get_global_id(0) + SIDE + 1, sum = 0;

	for (int dy = -1; dy <= 1; dy++)
		for (int dx = -1; dx <= 1; dx++)
			sum += in[i + dy * SIDE + dx] * (2 - dx * dx) * (2 - dy * dy);
	out[i] = sum >> 4;
}

KERNEL(reduction)
{
	local int sums[SIDE];
	int l = get_local_id(0);

	sums[l] = in[get_global_id(0)];
	for (int step = SIDE / 2; step; step /= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		if (l < step)
			sums[l] += sums[l + step];
	}
	if (!l)
		out[get_group_id(0)] = sums[0];
}

KERNEL(mandelbrot)
{
	float cx = get_global_id(0) % SIDE / 32.0f - 1.5f, cy = get_global_id(0) / SIDE / 32.0f - 1;
	float x = 0, y = 0;
	int n = 0;

	for (; n < 200 && x * x + y * y < 4; n++) {
		float next = x * x - y * y + cx;

		y = 2 * x * y + cy;
		x = next;
	}
	out[get_global_id(0)] = n;
}

KERNEL(hash)
{
	uint h = get_global_id(0);

	for (int t = 0; t < 100; t++)
		h = (h ^ h >> 13 ^ in[t]) * 0x9e3779b1;
	out[get_global_id(0)] = h;
}

KERNEL(search)
{
	int wanted = get_global_id(0) * 7, low = 0, high = 1 << 15;

	while (low < high) {
		int middle = (low + high) / 2;

		if (in[middle] < wanted)
			low = middle + 1;
		else
			high = middle;
	}
	out[get_global_id(0)] = low;
}

KERNEL(divisors)
{
	uint a = in[get_global_id(0)] + 1000003, b = get_global_id(0) + 777;

	while (b) {
		uint rest = a % b;

		a = b;
		b = rest;
	}
	out[get_global_id(0)] = a;
}

KERNEL(bodies)
{
	global const float4 *places = (global const float4 *)in;
	float4 own = places[get_global_id(0)], force = 0;

	for (int j = 0; j < SIDE; j++) {
		float4 d = places[j] - own;

		force += d / sqrt(d.x * d.x + d.y * d.y + d.z * d.z + 1);
	}
	((global float4 *)out)[get_global_id(0)] = force;
}

KERNEL(sparse_rows)
{
	int i = get_global_id(0), sum = 0;

	for (int j = 0; j < i % 37; j++)
		sum += in[in[i + j] & 4095] * in[j];
	out[i] = sum;
}

KERNEL(sort)
{
	int own[16];

	for (int n = 0; n < 16; n++) {
		int value = in[get_global_id(0) + n] * 40503 & 255, at = n;

		for (; at && own[at - 1] > value; at--)
			own[at] = own[at - 1];
		own[at] = value;
	}
	out[get_global_id(0)] = own[get_local_id(0) % 16];
}
