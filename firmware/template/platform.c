// SPDX-License-Identifier: MIT
/*
 * A template to copy for a new platform. It runs on no hardware: it is built only so that it goes
 * on naming all that the portable firmware needs. platform.h has each function's contract.
 *
 * Replace each unported(). The other functions are right as they are for simple cores.
 */
#include "platform.h"

#include "dispatch.h"
#include "fault.h"

/* Call this on a stack of its own for each trap, and for the interrupt that asks a core to halt. */
_Noreturn void take_trap(bool is_halt, bool is_access, __u64 address, __u64 stack_pointer);

void take_trap(bool is_halt, bool is_access, __u64 address, __u64 stack_pointer)
{
	if (is_halt)
		fault_halt();
	if (is_access)
		fault_in_memory((struct fault_access){ .address = address }, stack_pointer);
	fault_raise(FERRY_CAUSE_ILLEGAL_INSTRUCTION, address);
}

/* Return the mailbox, in memory that is coherent among the cores and the chip's launcher. */
static struct ferry_mailbox *find_mailbox(void)
{
	unported();
}

/* The first core comes here with a stack, zeroed variables, thread-local storage and traps set up. */
int main(void)
{
	dispatch_init(find_mailbox());
	dispatch_serve();
}

/* Read the counter behind the chip's TIME register, and scale it to nanoseconds. */
__u64 platform_time_ns(void)
{
	unported();
}

/*
 * Returning at once is right, but makes idle cores spin. To sleep: publish @word, read it again,
 * set a timer, and wait for an interrupt. One that comes after that reading must not be lost.
 */
void platform_sleep(const __u32 *word, __u32 seen, __u64 timeout_ns)
{
}

/* Ring the launcher's doorbell for a word of the mailbox. For another, interrupt who sleeps on it. */
void platform_wake(const __u32 *word)
{
	unported();
}

/* A core that has a CPU to itself only pauses. */
void platform_yield(void)
{
	arch_relax();
}

/* Hand out the next addresses of the cores' own memory, outside the device window. None come back. */
__u64 platform_reserve(__u64 size)
{
	unported();
}

/* The same, unless stacks need another kind of memory, or smaller pages. */
__u64 platform_reserve_stacks(__u64 size)
{
	return platform_reserve(size);
}

/* Return as much of @size as the cores can spare. The checker tracks fewer races with less. */
__u64 platform_ration(__u64 size)
{
	unported();
}

/* Program the MMU or the protection unit. Without one, overflows and stray stores go unnoticed. */
bool platform_protect(__u64 start, __u64 size, unsigned int access)
{
	unported();
}

/* If kernels run with less privilege, give them a mapping of the C library that has none. */
__u64 platform_runtime_address(__u64 address)
{
	return address;
}

/* If kernels run with less privilege, open every page of the portable firmware to them. */
void platform_trust_kernels(void)
{
}

/* Zero the pages that have been written, and make them all inaccessible again. */
bool platform_reset(__u64 start, __u64 size)
{
	unported();
}

/* Give the next core a stack, thread-local storage and a trap handler, and release it from reset. */
void platform_start_core(void (*run)(void *data), void *data)
{
	unported();
}

/* With no mover the cores make their own copies. For a real DMA unit, replace dma.c. */
unsigned int platform_movers(void)
{
	return 0;
}

/* As platform_start_core(), for a core that only copies. With no mover it is never called. */
void platform_start_mover(void (*run)(void *data), void *data)
{
}

/* With a mover, weigh @bytes against the cost of waking it. */
bool platform_mover_helps(__u64 bytes, unsigned int cores)
{
	return false;
}

/* Write new code back from the data cache, if instructions are not fetched through that. */
void platform_image_loaded(const struct image *image, struct range file)
{
	unported();
}

/* Let kernels read and write @memory. It only grows. */
void platform_begin_launch(struct range memory)
{
	unported();
}

/* Drop this core's stale translations and cached instructions. */
void platform_join_launch(void)
{
	unported();
}

/* Hold all cores in reset. The context's next launch never comes. */
void platform_exit(void)
{
	unported();
}

/*
 * Fibers are written in assembly, as in riscv/fiber.S. A suspended one is its stack pointer, with
 * the callee-saved registers and a return address above it. Describe that frame to the unwinder.
 */

/* Lay such a frame below @top, with a return address whose code calls @run with @data. */
void *fiber_make(void *top, void (*run)(void *data), void *data)
{
	unported();
}

/* Push a frame, store the stack pointer in @save, take @next for it, pop that frame, and return. */
void fiber_switch(void **save, void *next)
{
	unported();
}

/* Take @fiber for the stack pointer, pop its frame, and jump to @run with its return address. */
void fiber_call(void *fiber, void (*run)(void))
{
	unported();
}
