// SPDX-License-Identifier: MIT
// A kernel with no mark only moves what is uninitialised, or uses the part that is set.

#define G get_global_id(0)
#define L get_local_id(0)

struct padded {
	char tag;
	int count;
	float3 at;
	union {
		char small;
		long large;
	} either;
};

kernel void histogram_never_zeroed(global const int *in, global int *out)
{
	local int bins[8];
	atomic_inc(&bins[in[G] % 8]); // uninitialised-read, related
}

kernel void exchange_sets(global const int *in, global int *out, local int *extra)
{
	atomic_xchg(&extra[L], 1);
	out[G] = atomic_inc(&extra[L]);
}

kernel void left_by_an_earlier_group(global const int *in, global int *out, local int *extra)
{
	if (get_group_id(0) < 7)
		extra[L] = 1;
	out[G] = extra[L]; // uninitialised-read, related
}

kernel void sum_without_a_start(global const int *in, global int *out)
{
	float sum; // related
	for (int i = 0; i < 4; i++)
		sum += in[i];
	out[G] = sqrt(exp(sum)); // uninitialised-read
}

kernel void maximum_without_a_start(global const int *in, global int *out)
{
	int best; // related
	for (int i = 0; i < 4; i++)
		best = max(best, in[i]);
	out[G] = best; // uninitialised-read
}

kernel void only_given_to_a_built_in(global const int *in, global int *out, local int *extra)
{
	int x; // related
	x = popcount(x) + popcount(extra[L]); // uninitialised-read
}

kernel void set_on_one_path(global const int *in, global int *out)
{
	int x; // related
	if (G != 200)
		x = 1;
	if (x) // uninitialised-read
		out[G] = 1;
}

kernel void unset_again_in_each_turn(global const int *in, global int *out)
{
	for (int t = 0; t < 2; t++) {
		int x; // related
		if (t == 0)
			x = 1;
		out[G] = x; // uninitialised-read
	}
}

kernel void as_an_index(global const int *in, global int *out)
{
	int at[4];
	at[0] = at[1] = at[2] = 0;
	int chosen = at[L % 4]; // related
	out[G] = in[chosen]; // uninitialised-read
}

kernel void as_a_pointer(global const int *in, global int *out)
{
	global int *p; // related
	if (G)
		p = out + G;
	*p = 1; // uninitialised-read
}

kernel void printed(global const int *in, global int *out)
{
	int x; // related
	if (G == 0)
		printf("%d\n", x); // uninitialised-read
}

kernel void as_a_count(global const int *in, global int *out, local int *extra)
{
	int count; // related
	event_t e = async_work_group_copy(extra, in, count, 0); // uninitialised-read
	wait_group_events(1, &e);
}

kernel void new_buffer(global const int *in, global int *out, global int *fresh)
{
	fresh[G] += 1; // uninitialised-read, related
}

kernel void through_copies(global const int *in, global int *out, global int *fresh, local int *extra)
{
	event_t e = async_work_group_copy(extra, fresh, 32, 0);
	async_work_group_copy_fence(CLK_LOCAL_MEM_FENCE);
	e = async_work_group_strided_copy(out + 64 * get_group_id(0), extra, 32, 2, e);
	wait_group_events(1, &e);
	out[1024 + G] = out[2 * G + 1];
	int x = out[2 * G]; // related
	out[2048 + G] = x * 2; // uninitialised-read
}

kernel void moved_within_local_memory(global const int *in, global int *out, local int *extra)
{
	local int tile[32];
	if (L < 20)
		extra[L] = 1;
	int sum = extra[L];
	if (L < 20)
		sum += in[G];
	tile[L] = sum;
	if (L < 20)
		out[G] = tile[L];
	out[G] = tile[L]; // uninitialised-read, related
}

kernel void computed_into_local_memory(global const int *in, global int *out, local int *extra)
{
	int sum = extra[L]; // related
	if (G == 99)
		sum += in[G];
	extra[L] = sum; // uninitialised-read
}

kernel void loaded_and_dropped(global const int *in, global int *out, global int *fresh)
{
	fresh[4 * G] = 1;
	int4 v = vload4(G, fresh);
	int4 w = select(v, (int4)2, (int4)(0, -1, -1, -1));
	out[G] = (v * 3).x + w.y + (v.y & 0) + shuffle(v, (uint4)0).z + min(v, 5).x;
}

kernel void one_byte_of_a_word(global const int *in, global int *out)
{
	union {
		uint word;
		uchar bytes[4];
	} u;
	u.bytes[1] = 5;
	out[G] = u.word >> 8 & 0xff;
	uint next = u.word >> 16 & 0xff; // related
	out[G] += next; // uninitialised-read
}

kernel void components(global const int *in, global float4 *out)
{
	float4 v; // related
	v.xyz = 1;
	out[G].xyz = sin(v).xyz + dot(v.xyz, v.xyz);
	out[G] = v; // uninitialised-read
}

kernel void vectors_of_three(global const int *in, global short3 *out)
{
	local short3 tile[32];
	short3 v;
	char3 c;
	v.x = v.y = v.z = in[G];
	c.x = c.y = c.z = 2;
	tile[L] = rhadd(v, v) + convert_short3(mul_hi(c, c));
	out[G] = tile[L];
}

struct padded make(int count)
{
	struct padded p;
	p.tag = 1;
	p.count = count;
	p.at = 0;
	p.either.small = 2;
	return p;
}

struct padded pass_on(struct padded p)
{
	return p;
}

kernel void padding_is_moved(global const int *in, global struct padded *out)
{
	local struct padded tile[32];
	tile[L] = pass_on(make(in[G]));
	out[G] = tile[L];
	out[G].count += out[G].either.small;
}

kernel void field_left_out(global const int *in, global struct padded *out)
{
	struct padded p;
	p.tag = 1;
	p.at = 0;
	out[G] = p; // uninitialised-read, related
}

kernel void set_by_a_built_in(global const int *in, global float *out)
{
	float whole, cosine;
	int exponent, quotient;
	float4 many;
	out[G] = fract(1.5f * G, &whole) + sincos((float)G, &cosine) + frexp(3.0f * G, &exponent);
	out[G] += remquo(7.0f, G + 1.0f, &quotient) + modf((float4)G, &many).x;
	out[G] += whole + cosine + exponent + quotient + many.w;
}

kernel void through_a_stored_pointer(global const int *in, global int *out)
{
	int a[2], b[2];
	int *both[2] = { a, b };
	both[in[0]][0] = 1;
	out[G] = b[0];
	out[G] = both[in[0]][1]; // uninitialised-read, related
}

kernel void colour(global const int *in, global int *out, write_only image2d_t red,
		   write_only image2d_t picture)
{
	float4 c; // related
	c.x = 1;
	write_imagef(red, (int2)(L, get_group_id(0)), c);
	write_imagef(picture, (int2)(L, get_group_id(0)), c); // uninitialised-read
}
