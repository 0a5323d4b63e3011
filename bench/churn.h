/* SPDX-License-Identifier: MIT */
/* A loop that only computes, as OpenCL C for a hart and as C for qemu-user. */
static unsigned int churn(unsigned int turns)
{
	unsigned int x = turns;

	for (unsigned int t = 0; t < turns; t++)
		x = (x ^ x >> 13) * 0x9e3779b1 + t;
	return x;
}
