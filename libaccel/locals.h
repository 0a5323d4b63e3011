/* SPDX-License-Identifier: MIT */
#ifndef ACCEL_LOCALS_H
#define ACCEL_LOCALS_H

#include <stdbool.h>
#include <stdint.h>

/**
 * struct local_arg - A local argument's part of the scratchpad.
 * @bytes: Its size, or 0 to leave it out.
 * @type_alignment: The alignment of the type that it points at, a power of two.
 * @offset: Takes its place.
 * @alignment: Scratch for locals_place().
 * @below: Likewise.
 */
struct local_arg {
	uint64_t bytes;
	uint32_t type_alignment;
	uint64_t offset;
	uint32_t alignment;
	bool below;
};

/*
 * Place @count arguments after the first @own_bytes of a scratchpad that has @room bytes. Return
 * how much of it a group then needs, which is more than @room if they do not fit.
 */
uint64_t locals_place(struct local_arg *args, unsigned int count, uint32_t own_bytes,
		      uint32_t room);

#endif /* ACCEL_LOCALS_H */
