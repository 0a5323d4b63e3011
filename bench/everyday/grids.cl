// SPDX-License-Identifier: MIT
// Stencils and other sweeps over regular grids.

kernel void heat(global float *next, global const float *now, global const float *power, int n)
{
	int x = get_global_id(0), y = get_global_id(1);
	int north = max(y - 1, 0), south = min(y + 1, n - 1);
	int west = max(x - 1, 0), east = min(x + 1, n - 1);
	float t = now[y * n + x];

	next[y * n + x] = t + 0.1f * (power[y * n + x] + now[north * n + x] + now[south * n + x] +
				      now[y * n + west] + now[y * n + east] - 4 * t);
}

kernel void despeckle(global float *out, global const float *in, int n, float noise)
{
	int x = get_global_id(0), y = get_global_id(1), i = y * n + x;
	float here = in[i];
	float north = (y > 0 ? in[i - n] : here) - here, south = (y < n - 1 ? in[i + n] : here) - here;
	float west = (x > 0 ? in[i - 1] : here) - here, east = (x < n - 1 ? in[i + 1] : here) - here;
	float slope = (north * north + south * south + west * west + east * east) / (here * here);
	float bend = (north + south + west + east) / here, scale = 1 + 0.25f * bend;
	float variation = (0.5f * slope - bend * bend / 16) / (scale * scale);
	float rate = 1 / (1 + (variation - noise) / (noise * (1 + noise)));

	if (rate < 0)
		out[i] = 0;
	else if (rate > 1)
		out[i] = 1;
	else
		out[i] = rate;
}

kernel void laplace(global float *out, global const float *in, int n)
{
	int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
	int i = (z * n + y) * n + x;

	if (x > 0 && x < n - 1 && y > 0 && y < n - 1 && z > 0 && z < n - 1)
		out[i] = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] +
			 in[i + n * n] - 6 * in[i];
}

kernel void convolve(global float *out, global const float *in, constant float *weights, int n,
		     int width)
{
	int x = get_global_id(0), y = get_global_id(1);
	float sum = 0;

	for (int row = 0; row < width; row++)
		for (int column = 0; column < width; column++)
			sum += weights[row * width + column] * in[(y + row) * (n + width - 1) + x + column];
	out[y * n + x] = sum;
}

constant int flow_x[9] = { 0, 1, 0, -1, 0, 1, -1, -1, 1 }, flow_y[9] = { 0, 0, 1, 0, -1, 1, 1, -1, -1 };

// One step of a lattice Boltzmann fluid on a torus.
kernel void fluid(global float *out, global const float *in, int n, float rate)
{
	int x = get_global_id(0), y = get_global_id(1);
	float f[9], mass = 0, u = 0, v = 0;

	for (int k = 0; k < 9; k++) {
		f[k] = in[(k * n + (y - flow_y[k] + n) % n) * n + (x - flow_x[k] + n) % n];
		mass += f[k];
		u += flow_x[k] * f[k];
		v += flow_y[k] * f[k];
	}
	u /= mass;
	v /= mass;
	for (int k = 0; k < 9; k++) {
		float weight = k == 0 ? 4.0f / 9 : k < 5 ? 1.0f / 9 : 1.0f / 36;
		float along = 3 * (flow_x[k] * u + flow_y[k] * v);
		float rest = weight * mass * (1 + along + 0.5f * along * along - 1.5f * (u * u + v * v));

		out[(k * n + y) * n + x] = f[k] + rate * (rest - f[k]);
	}
}

// The cheapest way down through the rows, within each group's columns.
kernel void cheapest_path(global int *out, global const int *costs, int columns, int rows)
{
	local int above[256];
	int x = get_global_id(0), l = get_local_id(0), best = 0;

	for (int row = 0; row < rows; row++) {
		above[l] = best;
		barrier(CLK_LOCAL_MEM_FENCE);
		best = min(above[l], min(above[max(l - 1, 0)], above[min(l + 1, 255)]));
		best += costs[row * columns + x];
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	out[x] = best;
}

// How well each 8x8 block of a frame matches the frame before, at 16x16 displacements.
kernel void block_match(global int *out, global const uchar *now, global const uchar *before, int n)
{
	int x = get_group_id(0) * 8, y = get_group_id(1) * 8, sum = 0;

	for (int row = 0; row < 8; row++)
		for (int column = 0; column < 8; column++)
			sum += abs(now[(y + row) * n + x + column] -
				   before[(y + row + get_local_id(1)) * n + x + column + get_local_id(0)]);
	out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = sum;
}
