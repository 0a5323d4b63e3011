// SPDX-License-Identifier: MIT
// Kernels whose addresses or branches depend on their data.

kernel void sparse_rows(global float *y, global const int *starts, global const int *columns,
			global const float *values, global const float *x)
{
	int row = get_global_id(0);
	float sum = 0;

	for (int k = starts[row]; k < starts[row + 1]; k++)
		sum += values[k] * x[columns[k]];
	y[row] = sum;
}

// One level of a breadth-first search.
kernel void frontier(global int *next, global const int *starts, global const int *edges,
		     global const char *active, global const char *visited)
{
	int node = get_global_id(0);

	if (!active[node])
		return;
	for (int k = starts[node]; k < starts[node + 1]; k++)
		if (!visited[edges[k]])
			next[edges[k]] = 1;
}

kernel void histogram(global int *out, global const float *in, int each)
{
	local int counts[256];
	int l = get_local_id(0);

	counts[l] = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
	for (int k = 0; k < each; k++)
		atomic_inc(&counts[(int)(in[k * get_global_size(0) + get_global_id(0)] * 256)]);
	barrier(CLK_LOCAL_MEM_FENCE);
	out[get_global_id(0)] = counts[l];
}

// Counts the pairs of stars in each range of angles.
kernel void star_pairs(global int *out, global const int4 *stars, constant int *limits, int count)
{
	local int counts[64];
	int4 own = stars[get_global_id(0)];

	counts[get_local_id(0)] = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
	for (int k = 0; k < count; k++) {
		int cosine = own.x * stars[k].x + own.y * stars[k].y + own.z * stars[k].z;
		int low = 0, high = 64;

		while (high > low + 1) {
			int middle = (low + high) / 2;

			if (cosine >= limits[middle])
				low = middle;
			else
				high = middle;
		}
		atomic_inc(&counts[low]);
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	out[get_global_id(0)] = counts[get_local_id(0)];
}

// Draws particles by their cumulative weights.
kernel void resample(global int *out, global const float *cumulative, global const float *draws, int n)
{
	float draw = draws[get_global_id(0)];
	int low = 0, high = n;

	while (low < high) {
		int middle = low + (high - low) / 2;

		if (cumulative[middle] < draw)
			low = middle + 1;
		else
			high = middle;
	}
	out[get_global_id(0)] = low;
}

// Counts the hashes that start with ten zero bits, by their last six.
kernel void rare_hashes(global int *counts, int rounds)
{
	uint hash = get_global_id(0);

	for (int round = 0; round < rounds; round++)
		hash = (hash ^ hash >> 15) * 2246822519U + round;
	if (hash >> 22 == 0)
		atomic_inc(&counts[hash % 64]);
}

kernel void bitonic_sort(global int *out, global const int *in)
{
	local int keys[512];
	int l = get_local_id(0), base = get_group_id(0) * 512;

	keys[l] = in[base + l];
	keys[l + 256] = in[base + l + 256];
	for (int size = 2; size <= 512; size *= 2) {
		for (int apart = size / 2; apart > 0; apart /= 2) {
			int first = 2 * l - (l & (apart - 1));

			barrier(CLK_LOCAL_MEM_FENCE);
			int a = keys[first], b = keys[first + apart];

			if ((a > b) == ((first & size) == 0)) {
				keys[first] = b;
				keys[first + apart] = a;
			}
		}
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	out[base + l] = keys[l];
	out[base + l + 256] = keys[l + 256];
}
