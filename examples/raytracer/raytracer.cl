// SPDX-License-Identifier: MIT
/*
 * A ray tracer with persistent threads. Rays cost very different amounts, so a fixed share for
 * each work-group would leave cores idle. Instead a few groups stay alive, and each draws the
 * next batch of rays from a pool until that is empty.
 */

/* With no fused operation, every device and mode rounds alike and gives the same picture. */
#pragma OPENCL FP_CONTRACT OFF

#define RAYS_PER_ITEM 8
#define BOUNCES 5
#define NEAR 0.001f
#define FAR 1000.0f
#define AMBIENT 0.25f
#define SUN ((float3)(-0.48f, 0.8f, -0.36f))

/* What a ray can hit, besides a sphere. */
#define SKY (-2)
#define FLOOR (-1)

struct sphere {
	float3 centre;
	float3 colour;
	float radius;
	float mirror;
};

#define SPHERES 6
__constant struct sphere spheres[SPHERES] = {
	{ (float3)(0.0f, 1.0f, 5.0f), (float3)(0.9f, 0.9f, 0.9f), 1.0f, 0.8f },
	{ (float3)(-1.9f, 0.7f, 4.4f), (float3)(0.9f, 0.2f, 0.15f), 0.7f, 0.25f },
	{ (float3)(1.8f, 0.6f, 4.0f), (float3)(0.15f, 0.4f, 0.9f), 0.6f, 0.25f },
	{ (float3)(-0.6f, 0.3f, 3.1f), (float3)(0.95f, 0.75f, 0.1f), 0.3f, 0.1f },
	{ (float3)(0.7f, 0.25f, 3.0f), (float3)(0.2f, 0.75f, 0.3f), 0.25f, 0.0f },
	{ (float3)(3.4f, 1.6f, 9.0f), (float3)(0.7f, 0.5f, 0.8f), 1.6f, 0.5f },
};

/* The built-in dot() may be fused. */
static float inner(float3 a, float3 b)
{
	return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* What a ray hits first, and how far away. */
static int intersect(float3 from, float3 towards, float *distance)
{
	float nearest = towards.y < 0.0f ? -from.y / towards.y : FAR;
	int hit = nearest < FAR ? FLOOR : SKY;

	for (int i = 0; i < SPHERES; i++) {
		float3 offset = spheres[i].centre - from;
		float along = inner(offset, towards);
		float inside = spheres[i].radius * spheres[i].radius + along * along -
			       inner(offset, offset);

		if (inside > 0.0f) {
			float entry = along - sqrt(inside);

			if (entry > NEAR && entry < nearest) {
				nearest = entry;
				hit = i;
			}
		}
	}
	*distance = nearest;
	return hit;
}

static float3 follow(float3 from, float3 towards)
{
	float3 light = 0.0f;
	float share = 1.0f;

	for (int bounce = 0; bounce < BOUNCES && share > 0.0f; bounce++) {
		float3 normal = (float3)(0.0f, 1.0f, 0.0f), colour;
		float distance, sunlight, mirror = 0.2f;
		int hit = intersect(from, towards, &distance);

		if (hit == SKY)
			return light + share * ((float3)(0.8f, 0.88f, 1.0f) -
						towards.y * (float3)(0.6f, 0.45f, 0.1f));

		from += distance * towards;
		if (hit == FLOOR) {
			colour = ((int)(from.x + FAR) ^ (int)(from.z + FAR)) & 1 ? 0.9f : 0.3f;
		} else {
			normal = (from - spheres[hit].centre) / spheres[hit].radius;
			colour = spheres[hit].colour;
			mirror = spheres[hit].mirror;
		}
		from += NEAR * normal;

		sunlight = inner(normal, SUN);
		if (sunlight < 0.0f || intersect(from, SUN, &distance) != SKY)
			sunlight = 0.0f;
		light += share * (1.0f - mirror) * (AMBIENT + (1.0f - AMBIENT) * sunlight) * colour;
		share *= mirror;
		towards -= 2.0f * inner(towards, normal) * normal;
	}
	return light;
}

static uchar4 shade(uint x, uint y, uint width, uint height)
{
	float3 towards = (float3)(x - 0.5f * width, 0.4f * height - y, 1.2f * height);
	float3 light = follow((float3)(0.0f, 1.4f, -0.5f), towards / sqrt(inner(towards, towards)));

	return (uchar4)(convert_uchar3(clamp(light, 0.0f, 1.0f) * 255.0f), 255);
}

__kernel void render(__global uchar4 *picture, uint width, uint height, __global uint *pool)
{
	uint rays = width * height, batch = get_local_size(0) * RAYS_PER_ITEM;
	__local uint drawn;

	for (;;) {
		if (get_local_id(0) == 0)
			drawn = atomic_add(pool, batch);
		barrier(CLK_LOCAL_MEM_FENCE);
		uint first = drawn;

		/* All have read this batch's number before the next one replaces it. */
		barrier(CLK_LOCAL_MEM_FENCE);
		if (first >= rays)
			return;

		for (uint turn = 0; turn < RAYS_PER_ITEM; turn++) {
			uint ray = first + turn * get_local_size(0) + get_local_id(0);

			if (ray < rays)
				picture[ray] = shade(ray % width, ray / width, width, height);
		}
	}
}
