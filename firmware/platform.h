/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_PLATFORM_H
#define FIRMWARE_PLATFORM_H

#include "arch.h"
#include "util.h"

/**
 * DOC: The platform functions
 *
 * These are all that the portable firmware asks of what it runs on. Besides
 * them, a platform has an ``arch.h`` with its ELF numbers and limits, and the
 * three functions for fibers below.
 *
 * A platform starts on one core. It calls dispatch_init() with the mailbox, and
 * then dispatch_serve(). From then on it turns each trap into fault_in_memory()
 * or fault_raise(), and the model's request to halt into fault_halt() on each
 * core. Those need a stack of their own, and never return.
 */

struct image;

#define PLATFORM_FOR_EVER UINT64_MAX

/**
 * platform_time_ns() - Read the clock.
 *
 * Return: The time that the chip's ``TIME`` register has.
 */
__u64 platform_time_ns(void);

/**
 * platform_sleep() - Sleep while a word has a value. It may return early.
 * @word: The word, which may be in the mailbox.
 * @seen: The value.
 * @timeout_ns: The longest to sleep, or ``PLATFORM_FOR_EVER``.
 */
void platform_sleep(const __u32 *word, __u32 seen, __u64 timeout_ns);

/**
 * platform_wake() - Wake all that sleep on a word, the model included.
 * @word: The word, which has just been changed.
 */
void platform_wake(const __u32 *word);

/**
 * platform_yield() - Take one turn of a busy wait for another core.
 */
void platform_yield(void);

/**
 * platform_reserve() - Set aside addresses, before the first launch.
 * @size: Whole pages. They are inaccessible, and read as zero once they are not.
 *
 * Return: The first address, or 0 if there are not so many.
 */
__u64 platform_reserve(__u64 size);

#define PLATFORM_READ (1U << 0)
#define PLATFORM_WRITE (1U << 1)
#define PLATFORM_EXECUTE (1U << 2)
/* Kernels have the access too. A platform that can tell them from the firmware allows no other. */
#define PLATFORM_KERNELS (1U << 3)

/**
 * platform_ration() - Limit a reservation that the firmware can do with less of.
 * @size: What it would like.
 *
 * Return: What it may reserve.
 */
__u64 platform_ration(__u64 size);

/**
 * platform_reserve_stacks() - As platform_reserve(), for pages that will be used sparsely.
 * @size: Whole pages. This is called once, for all cores.
 *
 * Return: The first address, or 0.
 */
__u64 platform_reserve_stacks(__u64 size);

/**
 * platform_protect() - Say how reserved pages may be used.
 * @start: The first page.
 * @size: Whole pages.
 * @access: ``PLATFORM_READ`` and the like. Other cores may lose an access only
 *	at their next platform_join_launch().
 *
 * Return: Whether it worked.
 */
bool platform_protect(__u64 start, __u64 size, unsigned int access);

/**
 * platform_reset() - Return pages to the state in which they were reserved.
 * @start: The first page.
 * @size: Whole pages.
 *
 * Return: Whether it worked.
 */
bool platform_reset(__u64 start, __u64 size);

/**
 * platform_start_core() - Start the next core, before the first launch.
 * @run: What it does, for good.
 * @data: The argument of @run.
 */
void platform_start_core(void (*run)(void *data), void *data);

/**
 * platform_movers() - Count what can make copies beside the cores.
 *
 * Return: How many movers may be started. With none, cores move their own bytes.
 */
unsigned int platform_movers(void);

/**
 * platform_start_mover() - Start a mover, before the first launch.
 * @run: What it does, for good.
 * @data: The argument of @run.
 */
void platform_start_mover(void (*run)(void *data), void *data);

/**
 * platform_mover_helps() - Decide whether to offer a copy to a mover.
 * @bytes: The copy's size.
 * @cores: The cores that the launch uses.
 *
 * Return: Whether that is worth waking one for.
 */
bool platform_mover_helps(__u64 bytes, unsigned int cores);

/**
 * platform_image_loaded() - Hear of a new image, whose code is about to run.
 * @image: The image.
 * @file: Its ELF file.
 */
void platform_image_loaded(const struct image *image, struct range file);

/**
 * platform_runtime_address() - Say where kernels are to call a function of the C library.
 * @address: Where the firmware calls it. It must not have the firmware's privilege for them.
 *
 * Return: The address for an image's import.
 */
__u64 platform_runtime_address(__u64 address);

/**
 * platform_trust_kernels() - Let kernels reach all that the portable firmware does, from now on.
 *
 * A checked kernel works on the checker's memory, and asks it before each access.
 */
void platform_trust_kernels(void);

/**
 * platform_begin_launch() - Prepare a launch, on the first core.
 * @memory: The part of the device window that its kernel must reach.
 */
void platform_begin_launch(struct range memory);

/**
 * platform_join_launch() - Let the calling core see the latest code and protections.
 */
void platform_join_launch(void);

/**
 * platform_exit() - Stop all cores, after a fault has been reported.
 */
_Noreturn void platform_exit(void);

/**
 * fiber_make() - Prepare a fiber.
 * @top: The end of its stack, aligned to 16 bytes.
 * @run: What it calls when it is first resumed. It must not return.
 * @data: The argument of @run.
 *
 * Return: The suspended fiber.
 */
void *fiber_make(void *top, void (*run)(void *data), void *data);

/**
 * fiber_switch() - Suspend the caller, and resume another fiber.
 * @save: Takes the caller's fiber.
 * @next: The one to resume.
 */
void fiber_switch(void **save, void *next);

/**
 * fiber_call() - Abandon the caller, and have a suspended fiber make a call.
 * @fiber: The fiber.
 * @run: What it calls, from where it stands.
 */
_Noreturn void fiber_call(void *fiber, void (*run)(void));

#endif /* FIRMWARE_PLATFORM_H */
