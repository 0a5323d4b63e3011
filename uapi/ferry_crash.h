/* SPDX-License-Identifier: MIT */
#ifndef FERRY_CRASH_H
#define FERRY_CRASH_H

#include <linux/types.h>

/**
 * DOC: The crash record
 *
 * When a launch faults or is killed, its cores say where they stood. The record
 * is one &struct ferry_crash, followed by a &struct ferry_stop for each of the
 * chip's cores. ``FERRY_ADMIN_READ_CRASH`` reads it.
 *
 * It names no register, and gives code by its address in the image's ELF file,
 * so it is the same for every instruction set. The chip vouches for the first
 * four fields. A kernel could have written any of the rest.
 *
 * Reserved fields and new flags may get a meaning. Any other change raises
 * ``FERRY_CRASH_VERSION``.
 */
#define FERRY_CRASH_VERSION 1

/* The kernel read the address at fault. */
#define FERRY_CRASH_READ (1U << 0)
/* It wrote there. With neither flag, the cores do not know. */
#define FERRY_CRASH_WRITE (1U << 1)
/* A copy of the core's DMA unit would have made the access. */
#define FERRY_CRASH_COPY (1U << 2)
/* The address is not a multiple of &ferry_crash.bytes, as the instruction needs. */
#define FERRY_CRASH_MISALIGNED (1U << 3)
/* The cores could not find out the address. */
#define FERRY_CRASH_NO_ADDRESS (1U << 4)

/**
 * struct ferry_crash - The start of the crash record.
 * @version: ``FERRY_CRASH_VERSION``. If no launch has failed, the whole record is zero.
 * @cores: The number of stops that follow.
 * @image_id: That field of the launch.
 * @entry: That field of the launch.
 * @bytes: The size of the access at fault, or 0 if that is unknown.
 * @flags: ``FERRY_CRASH_*``, about that access.
 * @reserved: Zero.
 */
struct ferry_crash {
	__le32 version;
	__le32 cores;
	__le64 image_id;
	__le64 entry;
	__le64 bytes;
	__le32 flags;
	__le32 reserved;
};

/* This core had the fault. */
#define FERRY_STOP_GUILTY (1U << 0)
/* It ran a work-group, which &ferry_stop.group_id names. */
#define FERRY_STOP_GROUP (1U << 1)
/* It ran one work-item of that group, which &ferry_stop.local_id names. */
#define FERRY_STOP_ITEM (1U << 2)

#define FERRY_STOP_FRAMES 16

/**
 * struct ferry_stop - Where one core stood. It is zero if the core was idle, or did not say.
 * @group_id: Its work-group.
 * @scratchpad: The address of its scratchpad.
 * @local_id: Its work-item.
 * @flags: ``FERRY_STOP_*``.
 * @frames: Its calls in the image, innermost first, up to the first 0. Each is
 *	an ELF address within the instruction that the core was at, or within a
 *	call that had not returned. The firmware's own functions are left out.
 */
struct ferry_stop {
	__le64 group_id[3];
	__le64 scratchpad;
	__le32 local_id[3];
	__le32 flags;
	__le32 frames[FERRY_STOP_FRAMES];
};

#define FERRY_CRASH_BYTES(cores) (sizeof(struct ferry_crash) + (cores) * sizeof(struct ferry_stop))

#endif /* FERRY_CRASH_H */
