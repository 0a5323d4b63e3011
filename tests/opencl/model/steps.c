// SPDX-License-Identifier: MIT
/* Random calls. A step that does not fit its objects, or meets a mapping, does nothing. */

#include <string.h>

#include "model.h"

#define MAX_MAPPINGS 3
#define MAX_PATTERN_LOG 5

/* Plan a command, and if that can be done, call @function with its queue first. */
#define ENQUEUE(c, function, ...)                                                         \
	do {                                                                              \
		if (command_plan(c))                                                      \
			command_enqueued(c, function((c)->queue, __VA_ARGS__, EVENTS(c)), \
					 #function);                                      \
	} while (0)

/**
 * struct place - One end of a transfer.
 * @start: Its object's first byte in the array, or 0 on the host.
 * @unit: The bytes that one step of x takes.
 * @origin: The region's corner.
 * @pitch: The bytes from one y to the next, and from one z to the next.
 */
struct place {
	size_t start, unit;
	size_t origin[3];
	size_t pitch[2];
};

/**
 * struct mapping - A region that is mapped, or is about to be.
 * @map: The command, or NULL for a free slot.
 * @object: What it maps.
 * @pointer: What the call returned.
 * @offsets: Where each of the command's bytes lies from there.
 * @touched: The host has checked it, and written to it if it may.
 */
static struct mapping {
	struct command *map;
	struct object *object;
	unsigned char *pointer;
	uint16_t offsets[OBJECT_BYTES];
	bool touched;
} mappings[MAX_MAPPINGS];

static const char source[] =
#include "model.cl.h"
	;

static struct {
	cl_mem_object_type type;
	const char *name;
	cl_kernel load, store;
} image_kernels[] = {
	{ .type = CL_MEM_OBJECT_IMAGE1D, .name = "image1d" },
	{ .type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .name = "image1d_buffer" },
	{ .type = CL_MEM_OBJECT_IMAGE1D_ARRAY, .name = "image1d_array" },
	{ .type = CL_MEM_OBJECT_IMAGE2D, .name = "image2d" },
	{ .type = CL_MEM_OBJECT_IMAGE2D_ARRAY, .name = "image2d_array" },
	{ .type = CL_MEM_OBJECT_IMAGE3D, .name = "image3d" },
};

static cl_kernel add;

/* One local size, so that each kernel is compiled once. */
static const size_t local[3] = { 1, 1, 1 };

void steps_build_kernels(void)
{
	cl_program program = ocl_build(&ocl, source, "-cl-std=CL3.0");
	char name[32];

	add = ocl_kernel(program, "add");
	for (size_t i = 0; i < ARRAY_SIZE(image_kernels); i++) {
		snprintf(name, sizeof(name), "load_%s", image_kernels[i].name);
		image_kernels[i].load = ocl_kernel(program, name);
		snprintf(name, sizeof(name), "store_%s", image_kernels[i].name);
		image_kernels[i].store = ocl_kernel(program, name);
	}
	OCL_CHECK(clReleaseProgram(program));
}

static bool is_image(const struct object *object)
{
	return object->type != CL_MEM_OBJECT_BUFFER;
}

static struct object *pick_object(void)
{
	return &objects[fixture_random(OBJECTS)];
}

static size_t unit_of(const struct object *object)
{
	return is_image(object) ? PIXEL_BYTES : 1;
}

static size_t volume(const size_t region[3])
{
	return region[0] * region[1] * region[2];
}

/* A region that fits both: a box of pixels, or a line of bytes. */
static void pick_region(const struct object *a, const struct object *b, size_t region[3])
{
	for (int i = 0; i < 3; i++)
		region[i] = 1 + fixture_random(a->size[i] < b->size[i] ? a->size[i] : b->size[i]);
}

static struct place corner_of(const struct object *object)
{
	return (struct place){ .start = object->start,
			       .unit = unit_of(object),
			       .pitch = { object->pitch[0], object->pitch[1] } };
}

static struct place pick_place(const struct object *object, const size_t region[3])
{
	struct place place = corner_of(object);

	for (int i = 0; i < 3; i++)
		place.origin[i] = fixture_random(object->size[i] - region[i] + 1);
	return place;
}

/* With random gaps between its lines and slices. */
static struct place spread(size_t unit, const size_t region[3])
{
	struct place place = { .unit = unit };

	place.pitch[0] = (region[0] + fixture_random(3)) * unit;
	place.pitch[1] = place.pitch[0] * (region[1] + fixture_random(2));
	return place;
}

static struct place packed(size_t start, size_t unit, const size_t region[3])
{
	return (struct place){ .start = start,
			       .unit = unit,
			       .pitch = { region[0] * unit, region[0] * unit * region[1] } };
}

static size_t byte_at(const struct place *place, size_t x, size_t y, size_t z)
{
	return place->start + place->origin[0] * place->unit + x +
	       (place->origin[1] + y) * place->pitch[0] + (place->origin[2] + z) * place->pitch[1];
}

/* List a region's bytes, and return how many there are. */
static size_t list(uint16_t *bytes, struct place place, const size_t region[3])
{
	size_t count = 0;

	for (size_t z = 0; z < region[2]; z++) {
		for (size_t y = 0; y < region[1]; y++) {
			for (size_t x = 0; x < region[0] * place.unit; x++)
				bytes[count++] = byte_at(&place, x, y, z);
		}
	}
	return count;
}

static struct command *transfer(enum effect effect, struct place from, struct place to,
				const size_t region[3])
{
	struct command *c = command_new(effect, ROLE_PLAIN);

	c->count = list(c->from, from, region);
	list(c->to, to, region);
	return c;
}

static void pick_rect_region(size_t region[3])
{
	region[0] = 1 + fixture_random(12);
	region[1] = 1 + fixture_random(4);
	region[2] = 1 + fixture_random(3);
}

/* Give a place in @buffer a random corner. Returns false if the rectangle then leaves it. */
static bool place_rect(struct place *place, const struct object *buffer, const size_t region[3])
{
	place->start = buffer->start;
	place->origin[0] = fixture_random(buffer->size[0] / 2);
	place->origin[1] = fixture_random(3);
	place->origin[2] = fixture_random(2);
	return byte_at(place, region[0], region[1] - 1, region[2] - 1) <=
	       buffer->start + buffer->size[0];
}

static void move_region(const struct object *object, struct place at, const size_t region[3],
			bool write)
{
	struct place host = spread(at.unit, region);
	struct command *c = write ? transfer(EFFECT_WRITE, host, at, region) :
				    transfer(EFFECT_READ, at, host, region);
	size_t row = host.pitch[0], slice = object->size[2] > 1 ? host.pitch[1] : 0;

	/* The images of a 1D array lie a slice pitch apart. */
	if (object->type == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
		slice = row;
		row = region[0] * PIXEL_BYTES;
	}

	if (is_image(object) && write)
		ENQUEUE(c, clEnqueueWriteImage, object->mem, c->blocking, at.origin, region, row,
			slice, c->host);
	else if (is_image(object))
		ENQUEUE(c, clEnqueueReadImage, object->mem, c->blocking, at.origin, region, row,
			slice, c->host);
	else if (write)
		ENQUEUE(c, clEnqueueWriteBuffer, object->mem, c->blocking, at.origin[0], region[0],
			c->host);
	else
		ENQUEUE(c, clEnqueueReadBuffer, object->mem, c->blocking, at.origin[0], region[0],
			c->host);
}

static void step_read_or_write(void)
{
	const struct object *object = pick_object();
	bool write = fixture_random(2);
	size_t region[3];

	pick_region(object, object, region);
	move_region(object, pick_place(object, region), region, write);
}

static void step_read_or_write_rect(void)
{
	const struct object *buffer = pick_object();
	struct place at, host;
	struct command *c;
	size_t region[3];

	pick_rect_region(region);
	at = spread(1, region);
	host = spread(1, region);
	for (int i = 0; i < 3; i++)
		host.origin[i] = fixture_random(3);
	if (is_image(buffer) || !place_rect(&at, buffer, region))
		return;

	if (fixture_random(2)) {
		c = transfer(EFFECT_WRITE, host, at, region);
		ENQUEUE(c, clEnqueueWriteBufferRect, buffer->mem, c->blocking, at.origin,
			host.origin, region, at.pitch[0], at.pitch[1], host.pitch[0], host.pitch[1],
			c->host);
	} else {
		c = transfer(EFFECT_READ, at, host, region);
		ENQUEUE(c, clEnqueueReadBufferRect, buffer->mem, c->blocking, at.origin,
			host.origin, region, at.pitch[0], at.pitch[1], host.pitch[0], host.pitch[1],
			c->host);
	}
}

static void step_fill(void)
{
	const struct object *object = pick_object();
	size_t pattern = is_image(object) ? PIXEL_BYTES : 1 << fixture_random(MAX_PATTERN_LOG + 1);
	struct command *c = command_new(EFFECT_WRITE, ROLE_PLAIN);
	const cl_uint4 colour = { { c->host[0], c->host[1], c->host[2], c->host[3] } };
	size_t region[3];
	struct place at;

	pick_region(object, object, region);
	at = pick_place(object, region);
	if (!is_image(object)) {
		at.origin[0] -= at.origin[0] % pattern;
		region[0] -= region[0] % pattern;
	}
	c->count = list(c->to, at, region);
	for (size_t i = 0; i < c->count; i++)
		c->from[i] = i % pattern;

	if (is_image(object))
		ENQUEUE(c, clEnqueueFillImage, object->mem, &colour, at.origin, region);
	else if (c->count)
		ENQUEUE(c, clEnqueueFillBuffer, object->mem, c->host, pattern, at.origin[0],
			region[0]);
}

static void launch_add(const struct object *src, const struct object *dst, cl_uint from, cl_uint to,
		       struct command *c)
{
	c->term = fixture_random(256);
	OCL_ARG(add, 0, src->mem);
	OCL_ARG(add, 1, dst->mem);
	OCL_ARG(add, 2, from);
	OCL_ARG(add, 3, to);
	OCL_ARG(add, 4, c->term);
	ENQUEUE(c, clEnqueueNDRangeKernel, add, 1, NULL, &c->count, local);
}

/* Between two buffers, or two images. */
static void copy_alike(const struct object *src, const struct object *dst, bool by_kernel)
{
	struct place from, to;
	struct command *c;
	size_t region[3];

	pick_region(src, dst, region);
	from = pick_place(src, region);
	to = pick_place(dst, region);
	c = transfer(EFFECT_COPY, from, to, region);
	if (command_overlaps_itself(c))
		return;

	if (is_image(src))
		ENQUEUE(c, clEnqueueCopyImage, src->mem, dst->mem, from.origin, to.origin, region);
	else if (by_kernel)
		launch_add(src, dst, from.origin[0], to.origin[0], c);
	else
		ENQUEUE(c, clEnqueueCopyBuffer, src->mem, dst->mem, from.origin[0], to.origin[0],
			region[0]);
}

static cl_kernel image_kernel(const struct object *image, bool store)
{
	size_t i = 0;

	while (image_kernels[i].type != image->type)
		i++;
	return store ? image_kernels[i].store : image_kernels[i].load;
}

static void copy_pixels(const struct object *image, const struct object *buffer, bool store,
			bool by_kernel)
{
	cl_kernel kernel = image_kernel(image, store);
	struct place at, bytes;
	struct command *c;
	size_t region[3];
	cl_uint offset;

	pick_region(image, image, region);
	if (volume(region) * PIXEL_BYTES > buffer->size[0])
		return;
	at = pick_place(image, region);
	offset = fixture_random(buffer->size[0] - volume(region) * PIXEL_BYTES + 1);
	bytes = packed(buffer->start + offset, PIXEL_BYTES, region);
	c = transfer(EFFECT_COPY, store ? bytes : at, store ? at : bytes, region);
	if (command_overlaps_itself(c))
		return;

	if (by_kernel) {
		OCL_ARG(kernel, 0, image->mem);
		OCL_ARG(kernel, 1, buffer->mem);
		OCL_ARG(kernel, 2, offset);
		ENQUEUE(c, clEnqueueNDRangeKernel, kernel, 3, at.origin, region, local);
	} else if (store) {
		ENQUEUE(c, clEnqueueCopyBufferToImage, buffer->mem, image->mem, offset, at.origin,
			region);
	} else {
		ENQUEUE(c, clEnqueueCopyImageToBuffer, image->mem, buffer->mem, at.origin, region,
			offset);
	}
}

static void step_copy(void)
{
	const struct object *src = pick_object(), *dst = pick_object();
	bool by_kernel = fixture_random(2);

	if (is_image(src) == is_image(dst))
		copy_alike(src, dst, by_kernel);
	else if (is_image(src))
		copy_pixels(src, dst, false, by_kernel);
	else
		copy_pixels(dst, src, true, by_kernel);
}

static void step_copy_rect(void)
{
	const struct object *src = pick_object(), *dst = pick_object();
	struct place from, to;
	struct command *c;
	size_t region[3];

	pick_rect_region(region);
	from = spread(1, region);
	/* Within one object, both ends must have the same pitches. */
	to = src->mem == dst->mem ? from : spread(1, region);
	if (is_image(src) || is_image(dst) || !place_rect(&from, src, region) ||
	    !place_rect(&to, dst, region))
		return;

	c = transfer(EFFECT_COPY, from, to, region);
	if (!command_overlaps_itself(c))
		ENQUEUE(c, clEnqueueCopyBufferRect, src->mem, dst->mem, from.origin, to.origin,
			region, from.pitch[0], from.pitch[1], to.pitch[0], to.pitch[1]);
}

static void step_migrate(void)
{
	const struct object *object = pick_object();
	cl_mem_migration_flags flags = fixture_random(3) ? 0 : CL_MIGRATE_MEM_OBJECT_HOST;
	bool discard = !fixture_random(3);
	struct command *c = transfer(discard ? EFFECT_DISCARD : EFFECT_NONE, corner_of(object),
				     corner_of(object), object->size);

	if (discard)
		flags |= CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
	ENQUEUE(c, clEnqueueMigrateMemObjects, 1, &object->mem, flags);
}

static void step_marker_or_barrier(void)
{
	bool barrier = fixture_random(2);
	struct command *c = command_new(EFFECT_NONE, barrier ? ROLE_BARRIER : ROLE_MARKER);

	command_plan(c);
	if (barrier)
		command_enqueued(c, clEnqueueBarrierWithWaitList(c->queue, EVENTS(c)), "barrier");
	else
		command_enqueued(c, clEnqueueMarkerWithWaitList(c->queue, EVENTS(c)), "marker");
}

static void check_mapping(const struct mapping *m)
{
	for (size_t i = 0; i < m->map->count; i++) {
		int expected = m->map->expected[i], got = m->pointer[m->offsets[i]];

		if (expected != UNDEFINED && expected != got) {
			disagree("the mapping of byte %u holds %d, and not %d", m->map->from[i],
				 got, expected);
			return;
		}
	}
}

/* Returns false if the map is held. */
static bool touch(struct mapping *m)
{
	struct command *map = m->map;

	if (m->touched || !command_wait(map))
		return m->touched;
	if (map->map_flags != CL_MAP_WRITE_INVALIDATE_REGION)
		check_mapping(m);
	for (size_t i = 0; map->map_flags != CL_MAP_READ && i < map->count; i++) {
		m->pointer[m->offsets[i]] = map->host[i];
		map->expected[i] = map->host[i];
	}
	m->touched = true;
	return true;
}

/* An unmap could not tell two mappings with one pointer apart. */
static bool is_mapped_from(size_t byte)
{
	for (const struct mapping *m = mappings; m < mappings + MAX_MAPPINGS; m++) {
		if (m->map && m->map->from[0] == byte)
			return true;
	}
	return false;
}

static void map(struct mapping *m)
{
	static const cl_map_flags flags[] = { CL_MAP_READ, CL_MAP_WRITE, CL_MAP_READ | CL_MAP_WRITE,
					      CL_MAP_WRITE_INVALIDATE_REGION };
	struct object *object = pick_object();
	struct place at, host = { .unit = unit_of(object) };
	struct command *c;
	size_t region[3];
	cl_int error;

	pick_region(object, object, region);
	at = pick_place(object, region);
	c = transfer(EFFECT_READ, at, packed(0, at.unit, region), region);
	c->role = ROLE_MAP;
	c->map_flags = flags[fixture_random(ARRAY_SIZE(flags))];
	if (is_mapped_from(c->from[0]) || !command_plan(c))
		return;

	if (is_image(object))
		m->pointer = clEnqueueMapImage(c->queue, object->mem, c->blocking, c->map_flags,
					       at.origin, region, &host.pitch[0], &host.pitch[1],
					       EVENTS(c), &error);
	else
		m->pointer = clEnqueueMapBuffer(c->queue, object->mem, c->blocking, c->map_flags,
						at.origin[0], region[0], EVENTS(c), &error);
	command_enqueued(c, error, "map");
	if (error)
		return;
	if (object->host && m->pointer != object->host + (c->from[0] - object->start))
		disagree("the mapping is not at its place in the host's memory");

	if (object->type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
		host.pitch[0] = host.pitch[1];
	list(m->offsets, host, region);
	m->map = c;
	m->object = object;
	m->touched = false;
	if (fixture_random(2))
		touch(m);
}

static void unmap(struct mapping *m)
{
	bool wrote = m->map->map_flags != CL_MAP_READ;
	struct command *c;

	if (!touch(m))
		return;
	check_mapping(m);

	c = command_new(wrote ? EFFECT_WRITE : EFFECT_NONE, ROLE_UNMAP);
	c->map = m->map;
	c->count = m->map->count;
	memcpy(c->from, wrote ? m->map->to : m->map->from, sizeof(c->from));
	memcpy(c->to, m->map->from, sizeof(c->to));
	memcpy(c->host, m->map->host, sizeof(c->host));
	ENQUEUE(c, clEnqueueUnmapMemObject, m->object->mem, m->pointer);
	m->map = NULL;
}

static void step_map_or_unmap(void)
{
	struct mapping *m = &mappings[fixture_random(MAX_MAPPINGS)];

	if (m->map)
		unmap(m);
	else
		map(m);
}

static void step_replace_part(void)
{
	struct object *part = &objects[ROOTS + fixture_random(OBJECTS - ROOTS)];

	for (const struct mapping *m = mappings; m < mappings + MAX_MAPPINGS; m++) {
		if (m->map && m->object == part)
			return;
	}
	objects_replace_part(part);
}

static void step_open_gate(void)
{
	order_open_gate(fixture_random(GATES));
}

void steps_take_one(void)
{
	static const struct {
		void (*take)(void);
		unsigned int weight;
	} steps[] = {
		{ step_read_or_write, 6 },
		{ step_read_or_write_rect, 3 },
		{ step_fill, 2 },
		{ step_copy, 8 },
		{ step_copy_rect, 3 },
		{ step_migrate, 2 },
		{ step_marker_or_barrier, 2 },
		{ step_map_or_unmap, 5 },
		{ step_replace_part, 1 },
		{ step_open_gate, 5 },
		{ order_wait_at_random, 1 },
	};
	size_t total = 0, pick, i;

	for (i = 0; i < ARRAY_SIZE(steps); i++)
		total += steps[i].weight;
	pick = fixture_random(total);
	for (i = 0; pick >= steps[i].weight; i++)
		pick -= steps[i].weight;
	steps[i].take();
}

/* Whether the sequence has no room for more than steps_finish(). */
bool steps_are_over(void)
{
	return order_room() <= MAX_MAPPINGS + ROOTS;
}

static void open_all_gates(void)
{
	for (unsigned int gate = 0; gate < GATES; gate++)
		order_open_gate(gate);
}

/* Leave nothing mapped or held, and read every byte. */
void steps_finish(void)
{
	open_all_gates();
	for (struct mapping *m = mappings; m < mappings + MAX_MAPPINGS; m++) {
		if (m->map)
			unmap(m);
	}
	open_all_gates();
	for (const struct object *root = objects; root < objects + ROOTS; root++)
		move_region(root, corner_of(root), root->size, false);
	open_all_gates();
}
