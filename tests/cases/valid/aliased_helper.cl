// A helper that reads its ids has two names.
// launch: 16 16
// out: 2 * (3 * i + 1)
void work(global const int *in, global int *out)
{
	out[get_global_id(0)] = 2 * in[get_global_id(0)];
}
void other(global const int *in, global int *out) __attribute__((alias("work")));
kernel void k(global const int *in, global int *out)
{
	other(in, out);
}
// SPDX-License-Identifier: MIT
