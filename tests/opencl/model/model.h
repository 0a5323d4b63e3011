/* SPDX-License-Identifier: MIT */
/*
 * A test of the host API against a model: one array that says what each byte of each memory object
 * must be. objects.c makes the objects, order.c orders commands and keeps the array, steps.c makes
 * random calls, and main.c runs a sequence of them for each seed.
 */
#ifndef FERRY_MODEL_H
#define FERRY_MODEL_H

#include <stdint.h>

#include "../fixture.h"

/* Objects with storage of their own. Each has OBJECT_BYTES of the array. */
#define BUFFERS 2
#define IMAGES 2
#define ROOTS (BUFFERS + IMAGES)
#define OBJECT_BYTES 1024
#define MODEL_BYTES (ROOTS * OBJECT_BYTES)

/* Beside those: sub-buffers, and last an image of a buffer or of a sub-buffer. */
#define SUB_BUFFERS 4
#define OBJECTS (ROOTS + SUB_BUFFERS + 1)

/* Every image has four channels of an unsigned byte. */
#define PIXEL_BYTES 4

/* Room for any region on the host, with the widest pitches. */
#define HOST_BYTES (4 * OBJECT_BYTES)

/* A set of commands is a uint64_t. */
#define MAX_COMMANDS 64
#define GATES 3

/* In the array, a byte that OpenCL leaves undefined. */
#define UNDEFINED (-1)

/**
 * struct object - A buffer, sub-buffer or image.
 * @mem: Its handle.
 * @type: Its CL_MEM_TYPE.
 * @start: Its first byte in the array.
 * @size: Its size in bytes, or an image's in pixels.
 * @pitch: An image's bytes from one y to the next, and from one z to the next.
 * @host: The memory behind a CL_MEM_USE_HOST_PTR object, or NULL.
 */
struct object {
	cl_mem mem;
	cl_mem_object_type type;
	size_t start;
	size_t size[3];
	size_t pitch[2];
	unsigned char *host;
};

/* What a command does for each i below its count. */
enum effect {
	EFFECT_NONE, /* It needs array[from[i]], and changes nothing. */
	EFFECT_READ, /* host[to[i]] = array[from[i]] */
	EFFECT_WRITE, /* array[to[i]] = host[from[i]] */
	EFFECT_COPY, /* array[to[i]] = array[from[i]] + term */
	EFFECT_DISCARD, /* array[to[i]] = UNDEFINED */
};

enum role {
	ROLE_PLAIN,
	ROLE_MAP,
	ROLE_UNMAP,
	ROLE_MARKER,
	ROLE_BARRIER,
};

/**
 * struct command - A command. A step fills in the first part, and command_plan() the second.
 * @effect: What it does.
 * @role: What more there is to its order.
 * @count: The length of @from and @to.
 * @from: See &enum effect.
 * @to: Likewise.
 * @term: Likewise.
 * @host: The host memory that it reads or writes; random at first.
 * @map_flags: A map's flags.
 * @map: The map that an unmap ends.
 * @queue: Where to enqueue it.
 * @blocking: Whether to block, if the call can.
 * @wait_count: The length of @waits.
 * @waits: Its wait list.
 * @event: Takes its event.
 * @expected: What @host must be once it has ended.
 */
struct command {
	enum effect effect;
	enum role role;
	size_t count;
	uint16_t from[OBJECT_BYTES];
	uint16_t to[OBJECT_BYTES];
	unsigned char term;
	unsigned char host[HOST_BYTES];
	cl_map_flags map_flags;
	struct command *map;

	cl_command_queue queue;
	cl_bool blocking;
	cl_uint wait_count;
	cl_event waits[MAX_COMMANDS + 1];
	cl_event event;
	int16_t expected[HOST_BYTES];
};

/* The last three arguments of an enqueue call. */
#define EVENTS(c) (c)->wait_count, (c)->wait_count ? (c)->waits : NULL, &(c)->event

extern struct ocl ocl;
extern int16_t model[MODEL_BYTES];
extern struct object objects[OBJECTS];

/* main.c: a line of the story that a failure prints, and the failure. */
void note(const char *format, ...) TAP_PRINTF(1, 2);
void disagree(const char *format, ...) TAP_PRINTF(1, 2);

/* objects.c */
void objects_create(void);
void objects_replace_part(struct object *part);
void objects_release(void);

/* order.c */
void order_begin(const cl_device_id *devices, unsigned int count);
unsigned int order_room(void);
struct command *command_new(enum effect effect, enum role role);
bool command_overlaps_itself(const struct command *command);
bool command_plan(struct command *command);
void command_enqueued(struct command *command, cl_int error, const char *call);
bool command_wait(const struct command *command);
void order_open_gate(unsigned int gate);
void order_wait_at_random(void);
void order_end(void);

/* steps.c */
void steps_build_kernels(void);
void steps_take_one(void);
bool steps_are_over(void);
void steps_finish(void);

#endif /* FERRY_MODEL_H */
