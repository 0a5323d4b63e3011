// SPDX-License-Identifier: MIT
/* Buffers: seeded random commands against a plain array, for each host-pointer flag. */

#include <string.h>

#include "fixture.h"

#define SIZE 16384UL
#define STEPS 300
#define ALIGN 128UL

/* Copies go from one half to the other, so that they never overlap. */
#define HALF (SIZE / 2)

struct subject {
	cl_mem buffer;
	unsigned char expected[SIZE];
	unsigned char *host_ptr;
};

struct rect {
	size_t origin[3];
	size_t row;
	size_t slice;
};

static struct ocl ocl;
static cl_kernel affine;

static void pick_range(size_t limit, size_t *offset, size_t *size)
{
	*offset = fixture_random(limit);
	*size = 1 + fixture_random(limit - *offset);
}

/* It spans less than HALF for a region of up to 16 by 6 by 4. */
static struct rect pick_rect(const size_t region[3])
{
	struct rect rect = { .row = region[0] + 4 + fixture_random(16) };

	rect.slice = rect.row * (region[1] + 4);
	for (int i = 0; i < 3; i++)
		rect.origin[i] = fixture_random(4);
	return rect;
}

static void pick_region(size_t region[3])
{
	region[0] = 1 + fixture_random(16);
	region[1] = 1 + fixture_random(6);
	region[2] = 1 + fixture_random(4);
}

static size_t rect_offset(const struct rect *rect, size_t y, size_t z)
{
	return rect->origin[0] + (rect->origin[1] + y) * rect->row +
	       (rect->origin[2] + z) * rect->slice;
}

static void copy_rect(unsigned char *dst, const struct rect *to, const unsigned char *src,
		      const struct rect *from, const size_t region[3])
{
	for (size_t z = 0; z < region[2]; z++) {
		for (size_t y = 0; y < region[1]; y++)
			memcpy(dst + rect_offset(to, y, z), src + rect_offset(from, y, z),
			       region[0]);
	}
}

static bool step_write(struct subject *s)
{
	size_t offset, size;

	pick_range(SIZE, &offset, &size);
	fixture_scramble(s->expected + offset, size);
	return !clEnqueueWriteBuffer(ocl.queue, s->buffer, CL_TRUE, offset, size,
				     s->expected + offset, 0, NULL, NULL);
}

static bool step_read(struct subject *s)
{
	unsigned char got[SIZE];
	size_t offset, size;

	pick_range(SIZE, &offset, &size);
	return !clEnqueueReadBuffer(ocl.queue, s->buffer, CL_TRUE, offset, size, got, 0, NULL,
				    NULL) &&
	       !memcmp(got, s->expected + offset, size);
}

static bool step_copy(struct subject *s)
{
	size_t offset, size;

	pick_range(HALF, &offset, &size);
	memcpy(s->expected + SIZE - size, s->expected + offset, size);
	return !clEnqueueCopyBuffer(ocl.queue, s->buffer, s->buffer, offset, SIZE - size, size, 0,
				    NULL, NULL);
}

static bool step_fill(struct subject *s)
{
	size_t width = 1UL << fixture_random(8);
	unsigned char pattern[ALIGN];
	size_t first, count;

	pick_range(SIZE / width, &first, &count);
	fixture_scramble(pattern, width);
	for (size_t i = first; i < first + count; i++)
		memcpy(s->expected + i * width, pattern, width);
	return !clEnqueueFillBuffer(ocl.queue, s->buffer, pattern, width, first * width,
				    count * width, 0, NULL, NULL);
}

static bool step_write_rect(struct subject *s)
{
	unsigned char data[HALF];
	struct rect device, host;
	size_t region[3];

	pick_region(region);
	device = pick_rect(region);
	host = pick_rect(region);
	fixture_scramble(data, sizeof(data));
	copy_rect(s->expected, &device, data, &host, region);
	return !clEnqueueWriteBufferRect(ocl.queue, s->buffer, CL_TRUE, device.origin, host.origin,
					 region, device.row, device.slice, host.row, host.slice,
					 data, 0, NULL, NULL);
}

static bool step_read_rect(struct subject *s)
{
	unsigned char got[HALF], want[HALF];
	struct rect device, host;
	size_t region[3];

	pick_region(region);
	device = pick_rect(region);
	host = pick_rect(region);
	fixture_scramble(got, sizeof(got));
	memcpy(want, got, sizeof(want));
	copy_rect(want, &host, s->expected, &device, region);
	return !clEnqueueReadBufferRect(ocl.queue, s->buffer, CL_TRUE, device.origin, host.origin,
					region, device.row, device.slice, host.row, host.slice, got,
					0, NULL, NULL) &&
	       !memcmp(got, want, sizeof(want));
}

static bool step_copy_rect(struct subject *s)
{
	cl_mem other = ocl_buffer(&ocl, HALF, s->expected + HALF);
	struct rect from, to;
	size_t region[3];

	pick_region(region);
	from = pick_rect(region);
	to = pick_rect(region);
	copy_rect(s->expected, &to, s->expected + HALF, &from, region);
	return !clEnqueueCopyBufferRect(ocl.queue, other, s->buffer, from.origin, to.origin, region,
					from.row, from.slice, to.row, to.slice, 0, NULL, NULL) &&
	       !clReleaseMemObject(other);
}

static bool step_map(struct subject *s)
{
	static const cl_map_flags kinds[] = { CL_MAP_READ, CL_MAP_WRITE, CL_MAP_READ | CL_MAP_WRITE,
					      CL_MAP_WRITE_INVALIDATE_REGION };
	cl_map_flags flags = kinds[fixture_random(ARRAY_SIZE(kinds))];
	unsigned char *mapped;
	size_t offset, size;

	pick_range(SIZE, &offset, &size);
	mapped = clEnqueueMapBuffer(ocl.queue, s->buffer, CL_TRUE, flags, offset, size, 0, NULL,
				    NULL, NULL);
	if (!mapped || (s->host_ptr && mapped != s->host_ptr + offset))
		return false;
	if (flags != CL_MAP_WRITE_INVALIDATE_REGION &&
	    memcmp(mapped, s->expected + offset, size) != 0)
		return false;
	if (flags != CL_MAP_READ) {
		fixture_scramble(s->expected + offset, size);
		memcpy(mapped, s->expected + offset, size);
	}
	return !clEnqueueUnmapMemObject(ocl.queue, s->buffer, mapped, 0, NULL, NULL);
}

static bool step_kernel_on_sub_buffer(struct subject *s)
{
	size_t first, count;
	cl_uint value;
	cl_mem sub;

	pick_range(SIZE / ALIGN, &first, &count);
	for (size_t at = first * ALIGN; at < (first + count) * ALIGN; at += sizeof(value)) {
		memcpy(&value, s->expected + at, sizeof(value));
		value = value * 3 + 1;
		memcpy(s->expected + at, &value, sizeof(value));
	}
	sub = fixture_sub_buffer(s->buffer, first * ALIGN, count * ALIGN);
	return !clReleaseEvent(fixture_affine(ocl.queue, affine, sub, 3, 1, NULL)) &&
	       !clReleaseMemObject(sub);
}

static bool step_read_sub_buffer(struct subject *s)
{
	unsigned char got[SIZE];
	size_t first, count;
	cl_mem sub;

	pick_range(SIZE / ALIGN, &first, &count);
	sub = fixture_sub_buffer(s->buffer, first * ALIGN, count * ALIGN);
	ocl_read(&ocl, sub, count * ALIGN, got);
	return !clReleaseMemObject(sub) && !memcmp(got, s->expected + first * ALIGN, count * ALIGN);
}

static bool step_migrate(struct subject *s)
{
	cl_mem_migration_flags flags = fixture_random(2) ? CL_MIGRATE_MEM_OBJECT_HOST : 0;

	return !clEnqueueMigrateMemObjects(ocl.queue, 1, &s->buffer, flags, 0, NULL, NULL);
}

static bool (*const steps[])(struct subject *) = {
	step_write,	      step_read,      step_copy, step_fill,    step_write_rect,
	step_read_rect,	      step_copy_rect, step_map,	 step_migrate, step_kernel_on_sub_buffer,
	step_read_sub_buffer,
};

/* With several devices, each step goes to any of them. */
static void test_flags(cl_mem_flags flags, const char *name, const cl_command_queue *queues,
		       unsigned int devices)
{
	bool has_data = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
	static unsigned char storage[SIZE + 1], got[SIZE];
	unsigned char *unaligned = storage + 1;
	struct subject s = { .host_ptr = flags & CL_MEM_USE_HOST_PTR ? unaligned : NULL };
	bool ok = true;
	cl_int error;

	if (has_data)
		fixture_scramble(s.expected, SIZE);
	memcpy(unaligned, s.expected, SIZE);
	s.buffer = clCreateBuffer(ocl.context, flags, SIZE, has_data ? unaligned : NULL, &error);
	OCL_CHECK(error);

	for (int i = 0; ok && i < STEPS; i++) {
		size_t kind = fixture_random(ARRAY_SIZE(steps));
		cl_command_queue next = queues[fixture_random(devices)];

		if (next != ocl.queue)
			OCL_CHECK(clFinish(ocl.queue));
		ocl.queue = next;
		ok = steps[kind](&s);
		if (!ok)
			tap_diag("step %d, of kind %zu, failed", i, kind);
	}
	ocl_read(&ocl, s.buffer, SIZE, got);
	tap_ok(ok && !memcmp(got, s.expected, SIZE), "%s, on %u device(s)", name, devices);
	OCL_CHECK(clReleaseMemObject(s.buffer));
}

/* Both queues need the initial contents, and only the first one starts their upload. */
static void test_shared_upload(void)
{
	const size_t ints = 8 << 20;
	cl_command_queue second = ocl_queue(&ocl, 0);
	cl_mem buffer = fixture_filled(&ocl, ints, 7);
	cl_int last[2] = { 0 };

	for (int i = 0; i < 2; i++)
		OCL_CHECK(clEnqueueReadBuffer(i ? second : ocl.queue, buffer, i,
					      (ints - 1) * sizeof(cl_int), sizeof(cl_int), &last[i],
					      0, NULL, NULL));
	OCL_CHECK(clFinish(ocl.queue));
	tap_ok(last[0] == 7 && last[1] == 7, "a second queue waits for a buffer's upload");
	OCL_CHECK(clReleaseMemObject(buffer));
	OCL_CHECK(clReleaseCommandQueue(second));
}

int main(void)
{
	cl_command_queue queues[2];
	unsigned int devices = fixture_open_all(&ocl, queues, ARRAY_SIZE(queues));

	affine = fixture_kernel(&ocl, "affine");
	test_shared_upload();
	test_flags(0, "no host pointer", queues, devices);
	test_flags(CL_MEM_USE_HOST_PTR, "CL_MEM_USE_HOST_PTR", queues, devices);
	test_flags(CL_MEM_COPY_HOST_PTR, "CL_MEM_COPY_HOST_PTR", queues, devices);
	test_flags(CL_MEM_ALLOC_HOST_PTR, "CL_MEM_ALLOC_HOST_PTR", queues, devices);
	test_flags(CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR, "both of the last two", queues,
		   devices);
	return tap_done();
}
