// SPDX-License-Identifier: MIT
// Alignment, buffers' flags and null pointers. A kernel with no mark is correct.

#define G get_global_id(0)

constant int primes[4] = { 2, 3, 5, 7 };

struct __attribute__((packed)) tight {
	char tag;
	int count;
};

kernel void misaligned_vector(global const float *in, global float4 *out)
{
	out[G] = *(global const float4 *)(in + 4 * G + 1); // misaligned-access
}

kernel void misaligned_local_store(global const int *in, global int *out, local char *extra)
{
	if (G == 0)
		*(local int *)(extra + 2) = 1; // misaligned-access
}

kernel void misaligned_vector_of_three(global const float *in, global float3 *out)
{
	out[G] = *(global const float3 *)(in + 2); // misaligned-access
}

kernel void misaligned_private_vector(global const float *in, global float4 *out)
{
	float own[8] = { 0 };
	out[G] = *(float4 *)(own + 1); // misaligned-access
}

kernel void misaligned_atomic(global const int *in, global char *out)
{
	atomic_inc((global int *)(out + 62)); // misaligned-access
}

kernel void unaligned_on_purpose(global const float *in, global float *out, global struct tight *fresh)
{
	global half *halves = (global half *)(out + 2048) + 1;
	vstore4(vload4(G, in + 1), G, out + 1);
	vstore_half8(vload_half8(G, (global const half *)in + 1), G, halves);
	vstore3(vload3(G, in + 1), G, out + 3201);
	fresh[G].count = 1;
}

kernel void read_only_written(global const int *in, global int *out, global int *read_only_)
{
	out[G] = read_only_[G];
	read_only_[G] = 1; // read-only-write
}

kernel void read_only_copied_to(global const int *in, global int *out, global int *read_only_,
				local int *extra)
{
	event_t e = async_work_group_copy(read_only_ + 32 * get_group_id(0), extra, 32, 0); // read-only-write
	wait_group_events(1, &e);
}

kernel void constant_written(global const int *in, global int *out)
{
	*(global int *)(size_t)&primes[1] = 4; // read-only-write
}

kernel void write_only_read(global const int *in, global int *out, global int4 *write_only_)
{
	write_only_[G].y = 1;
	write_only_[G].x += 1; // write-only-read
}

kernel void write_only_counted(global const int *in, global int *out, global int *write_only_)
{
	atomic_inc(write_only_); // write-only-read
}

kernel void null_argument(global const int *in, global int *out, global int *absent)
{
	out[G] = absent[G + (1 << 24)]; // null-pointer
}

kernel void null_argument_tested(global const int *in, global int *out, global int *absent)
{
	out[G] = absent ? absent[G] : 0;
}

kernel void null_on_one_path(global const int *in, global int *out)
{
	global int *p = G == 77 ? 0 : out;
	p[G] = 1; // null-pointer
}

kernel void null_copied(global const int *in, global int *out, global int *absent, local int *extra)
{
	event_t e = async_work_group_copy(extra, absent, 32, 0); // null-pointer
	wait_group_events(1, &e);
	out[G] = extra[0];
}
