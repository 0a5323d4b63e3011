// SPDX-License-Identifier: MIT
/* Each group makes a different number of divisions, so no two groups' steps are alike. */
kernel void divide(global uint *out, uint rounds)
{
	uint x = get_global_id(0) + 1000003;

	for (uint i = 0; i < rounds + get_group_id(0) % 7; i++)
		x += x / (i + rounds + 3);
	out[get_global_id(0) % 256] = x;
}

kernel void stray(global uint *out, uint rounds)
{
	out[(size_t)rounds << 32] = 1;
}
