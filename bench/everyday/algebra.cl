// SPDX-License-Identifier: MIT
// Dense linear algebra, without tiles.

kernel void scale(global float *out, global const float *in, float a, float b)
{
	size_t i = get_global_id(0);

	out[i] = a * in[i] + b;
}

// Its author has made the vectors already.
kernel void move_points(global float4 *out, global const float4 *places, global const float4 *speeds,
			float time)
{
	int i = get_global_id(0);

	out[i] = places[i] + time * speeds[i];
}

kernel void product(global float *c, global const float *a, global const float *b, int n)
{
	int column = get_global_id(0), row = get_global_id(1);
	float sum = 0;

	for (int k = 0; k < n; k++)
		sum += a[row * n + k] * b[k * n + column];
	c[row * n + column] = sum;
}

// It sums in the result itself, as the PolyBench kernels do.
kernel void rank_update(global float *c, global const float *a, int n, float alpha)
{
	int column = get_global_id(0), row = get_global_id(1);

	if (row < n && column < n) {
		c[row * n + column] = 0;
		for (int k = 0; k < n; k++)
			c[row * n + column] += alpha * a[row * n + k] * a[column * n + k];
	}
}

kernel void row_sums(global float *y, global const float *a, global const float *x, int n)
{
	int row = get_global_id(0);
	float sum = 0;

	if (row >= n)
		return;
	for (int k = 0; k < n; k++)
		sum += a[row * n + k] * x[k];
	y[row] = sum;
}

kernel void column_sums(global float *y, global const float *a, global const float *x, int n)
{
	int column = get_global_id(0);

	if (column < n) {
		y[column] = 0;
		for (int k = 0; k < n; k++)
			y[column] += a[k * n + column] * x[k];
	}
}

kernel void covariance(global float *out, global const float *data, int variables, int samples)
{
	int first = get_global_id(0);

	for (int second = first; second < variables; second++) {
		float sum = 0;

		for (int k = 0; k < samples; k++)
			sum += data[k * variables + first] * data[k * variables + second];
		out[first * variables + second] = out[second * variables + first] = sum;
	}
}

// One step of Gaussian elimination.
kernel void eliminate(global float *out, global const float *a, int n, int pivot)
{
	int column = get_global_id(0), row = get_global_id(1);

	if (row > pivot && column >= pivot)
		out[row * n + column] = a[row * n + column] - a[row * n + pivot] /
					a[pivot * n + pivot] * a[pivot * n + column];
}

// A layer of 16 neurons: each group sums what 16 of the inputs give to each.
kernel void layer(global float *sums, global const float *inputs, global const float *weights)
{
	local float terms[16][16];
	int x = get_local_id(0), y = get_local_id(1), input = get_global_id(1);

	terms[y][x] = weights[input * 16 + x] * inputs[input];
	barrier(CLK_LOCAL_MEM_FENCE);
	for (int apart = 1; apart < 16; apart *= 2) {
		if (y % (2 * apart) == 0)
			terms[y][x] += terms[y + apart][x];
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	if (y == 0)
		sums[get_group_id(1) * 16 + x] = terms[0][x];
}

kernel void nearest_centre(global int *out, global const float *points, global const float *centres,
			   int count, int clusters, int features)
{
	int i = get_global_id(0), nearest = 0;
	float least = FLT_MAX;

	for (int c = 0; c < clusters; c++) {
		float distance = 0;

		for (int f = 0; f < features; f++) {
			float step = points[f * count + i] - centres[c * features + f];

			distance += step * step;
		}
		if (distance < least) {
			least = distance;
			nearest = c;
		}
	}
	out[i] = nearest;
}
