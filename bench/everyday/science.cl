// SPDX-License-Identifier: MIT
// Kernels that spend their time in arithmetic and in the mathematical built-ins.

float normal_below(float d)
{
	float k = 1 / (1 + 0.2316419f * fabs(d));
	float tail = 0.39894228f * exp(-0.5f * d * d) * k *
		     (0.31938153f + k * (-0.356563782f + k * (1.781477937f +
		      k * (-1.821255978f + k * 1.330274429f))));

	return d > 0 ? 1 - tail : tail;
}

kernel void option_prices(global float *call, global const float *price, global const float *strike,
			  global const float *years, float rate, float volatility)
{
	int i = get_global_id(0);
	float spread = volatility * sqrt(years[i]);
	float d = (log(price[i] / strike[i]) + (rate + volatility * volatility / 2) * years[i]) / spread;

	call[i] = price[i] * normal_below(d) -
		  strike[i] * exp(-rate * years[i]) * normal_below(d - spread);
}

// Normal deviates from uniform ones, and their density.
kernel void deviates(global double *out, global const double *u, global const double *v)
{
	int i = get_global_id(0);
	double x = sqrt(-2 * log(u[i])) * cos(2 * M_PI * v[i]);

	out[i] = x * exp(-x * x / 2);
}

kernel void activations(global float *out, global const float *in)
{
	int i = get_global_id(0);

	out[i] = tanh(in[i]) + pow(in[i] + 3, 0.75f);
}

// The sum that reconstructs a magnetic resonance image.
kernel void resonance(global float2 *out, global const float4 *voxels, constant float4 *samples,
		      int count)
{
	float4 at = voxels[get_global_id(0)];
	float2 sum = 0;

	for (int k = 0; k < count; k++) {
		float phase = 2 * M_PI_F * (samples[k].x * at.x + samples[k].y * at.y + samples[k].z * at.z);

		sum.x += samples[k].w * cos(phase);
		sum.y += samples[k].w * sin(phase);
	}
	out[get_global_id(0)] = sum;
}

kernel void potential(global float *out, global const float4 *atoms, int count, float reach)
{
	float x = get_global_id(0), y = get_global_id(1), sum = 0;

	for (int k = 0; k < count; k++) {
		float4 atom = atoms[k];
		float square = (atom.x - x) * (atom.x - x) + (atom.y - y) * (atom.y - y) + atom.z * atom.z;

		if (square < reach * reach) {
			float fade = 1 - square / (reach * reach);

			sum += atom.w * rsqrt(square) * fade * fade;
		}
	}
	out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = sum;
}

kernel void gravity(global float4 *pull, global const float4 *bodies, int count)
{
	float3 own = bodies[get_global_id(0)].xyz, sum = 0;

	for (int k = 0; k < count; k++) {
		float3 way = bodies[k].xyz - own;
		float inverse = rsqrt(dot(way, way) + 0.01f);

		sum += way * (bodies[k].w * inverse * inverse * inverse);
	}
	pull[get_global_id(0)] = (float4)(sum, 0);
}

typedef struct {
	float latitude, longitude;
} place;

kernel void distances(global float *out, global const place *places, int count, float latitude,
		      float longitude)
{
	int i = get_global_id(0);

	if (i < count)
		out[i] = sqrt((places[i].latitude - latitude) * (places[i].latitude - latitude) +
			      (places[i].longitude - longitude) * (places[i].longitude - longitude));
}

// In fixed point, so that every device counts the same turns.
kernel void mandelbrot(global int *out, int most)
{
	int re = get_global_id(0) * 24 - 8192, im = get_global_id(1) * 24 - 6144, x = 0, y = 0, turn;

	for (turn = 0; turn < most && abs(x) < 8192 && abs(y) < 8192; turn++) {
		int next = ((x * x - y * y) >> 12) + re;

		y = (x * y >> 11) + im;
		x = next;
	}
	out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = turn;
}
