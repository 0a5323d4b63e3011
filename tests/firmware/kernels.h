/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_KERNELS_H
#define FIRMWARE_KERNELS_H

/*
 * An image of kernels written in C against the core ABI, for tests that need no
 * OpenCL. The generated "test_image.h" has its bytes, test_image[], and each
 * kernel's entry as TEST_ENTRY_<NAME>. None needs stack_bytes unless it says so.
 *
 * All take a struct test_args. "i" is a work-item's linear global id, and
 * arrays are of __u32. These run once for each group:
 *
 * EMPTY           Nothing.
 * ADD             out[i] = a[i] + b[i], for i below n.
 * SPIN            Never ends.
 * DELAY           Each group computes for n turns of a loop, then adds 1 to out[0].
 * AWAIT           Adds 1 to out[0] if out is not 0, then spins until a[0] is not 0.
 * WILD_STORE      Stores to the address out.
 * STACK_OVERFLOW  Recurses without end.
 * SYSTEM_CALL     Makes the system call n, with the arguments a and b.
 * BAD_DESCRIPTOR  Starts a copy whose addresses wrap.
 * TRAP            Runs an illegal instruction.
 * STREAM          Each group copies its n tiles of m bytes from a to out through
 *                 the scratchpad, and computes for b turns on each tile.
 * STREAM_DOUBLE   The same with two buffers, so with 2 * m of scratchpad.
 * RENDEZVOUS      Each group adds 1 to out[0] and waits until all have.
 * CHAIN           Group g waits for out[g - 1], and sets out[g] to one more.
 * PACED           Group g computes for n turns unless a[0] is set, and adds 1 to out[g].
 *                 If m is not 0, it first waits for out[g - 1].
 * COUNT           Adds 1 to a variable of the image, and stores that in out[0].
 * MATH            As floats, out[0] = powf(a[0], a[1]).
 * COPY_LOOP       Starts and waits for a copy of m bytes from a, n times.
 * MEMCPY_LOOP     The same with memcpy().
 *
 * These run in either mode, once for each call of the entry point:
 *
 * IDS             Adds 1 to out[i], with ids from both the argument and ferry_self().
 * SCRIPT          Follows the n struct test_step at a, with TEST_SCRIPT_EVENTS slots for events.
 * PRINT           Reserves n records of m bytes and fills them with their tag, i.
 *
 * These need FERRY_LAUNCH_SPMD:
 *
 * ROTATE          Passes each local id n places on through the scratchpad, which
 *                 needs 4 bytes for each work-item, and stores it in out[i].
 * BARRIERS        Reaches n barriers.
 * DIVERGE         Work-item n ends if m is 0, or else takes a barrier of its own.
 * PRIVATE         Fills TEST_PRIVATE_WORDS words on its stack with i, and after a
 *                 barrier stores their sum in out[i].
 */

#include <linux/types.h>

#include "ferry_hw.h"

#define TEST_PRIVATE_WORDS 65536
#define TEST_SCRIPT_EVENTS 4096

/* For SYSTEM_CALL. The cores are x86-64, even if the program that launches it is not. */
#define TEST_SYS_GETPPID 110
#define TEST_SYS_EXIT_GROUP 231

struct test_args {
	__u64 out;
	__u64 a;
	__u64 b;
	__u64 n;
	__u64 m;
};

enum test_action {
	/* Start the copy, extending the event in the slot, and keep the result there. */
	TEST_START,
	/* Wait for the event in the slot, and clear it. */
	TEST_WAIT,
	/* Wait for the handle in descriptor.src. */
	TEST_WAIT_HANDLE,
	TEST_FENCE,
	TEST_BARRIER,
	/* Copy descriptor.line_bytes with the core itself, in the first work-item. */
	TEST_MEMCPY,
};

/* In a step's descriptor, addresses below this are offsets in the scratchpad. */
#define TEST_SCRATCHPAD_LIMIT (1ULL << 32)

struct test_step {
	__u32 action;
	__u32 slot;
	struct ferry_descriptor descriptor;
};

#endif /* FIRMWARE_KERNELS_H */
