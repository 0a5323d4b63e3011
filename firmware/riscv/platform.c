// SPDX-License-Identifier: MIT
/* The platform functions on RISC-V harts. This runs in supervisor mode, and calls the monitor. */
#include "platform.h"

#include "arena.h"
#include "core.h"
#include "dispatch.h"
#include "fault.h"
#include "monitor.h"

/* Kernels run on stacks of their own. */
#define HART_STACK_BYTES (256UL << 10)
#define TRAP_STACK_BYTES (64UL << 10)

/* link.ld checks that the thread-local variables fit, and that all start as zero. */
#define THREAD_LOCAL_BYTES 256

/* How long a hart sleeps to let another run, which may have to share its host CPU. */
#define YIELD_NS 20000

/**
 * struct hart - A hart, as the portable firmware knows it.
 * @thread_locals: Its thread-local variables.
 * @run: What it is to do.
 * @data: The argument of @run.
 * @trap_stack: The end of the stack for its traps.
 * @sleeps_on: The word that it sleeps on, or NULL.
 * @generation: The value of the variable below when it last refreshed its view of memory.
 */
static struct hart {
	_Alignas(FERRY_CACHE_LINE) char thread_locals[THREAD_LOCAL_BYTES];
	void (*run)(void *data);
	void *data;
	__u64 trap_stack;
	const __u32 *sleeps_on;
	unsigned int generation;
} harts[MAX_HARTS];

/* Counts the times that pages lost an access, or got new code. */
static unsigned int generation;

/* What to add to the board's clock to get the chip's. */
static __u64 clock_offset_ns;

/* With no dynamic linker, libgcc's unwinder is told of the firmware's section .eh_frame. */
void register_frames(const void *section, void *object) __asm__("__register_frame_info");
extern const char frame_descriptions[];
static void *frames_object[16];

static struct hart *this_hart(void)
{
	return __builtin_thread_pointer();
}

static unsigned long call(enum monitor_call which, unsigned long first, unsigned long second,
			  unsigned long third)
{
	register unsigned long a0 __asm__("a0") = first, a1 __asm__("a1") = second;
	register unsigned long a2 __asm__("a2") = third, a7 __asm__("a7") = which;

	__asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
	return a0;
}

static __u64 read_ticks(void)
{
#if __riscv_xlen == 32
	__u32 high, low;

	do {
		high = csr_read(timeh);
		low = csr_read(time);
	} while (high != csr_read(timeh));
	return (__u64)high << 32 | low;
#else
	return csr_read(time);
#endif
}

__u64 platform_time_ns(void)
{
	return read_ticks() * BOARD_NS_PER_TICK + clock_offset_ns;
}

void platform_sleep(const __u32 *word, __u32 seen, __u64 timeout_ns)
{
	__u64 tick = timeout_ns == PLATFORM_FOR_EVER ?
			     PLATFORM_FOR_EVER :
			     read_ticks() + timeout_ns / BOARD_NS_PER_TICK;

	__atomic_store_n(&this_hart()->sleeps_on, word, __ATOMIC_SEQ_CST);
	if (__atomic_load_n(word, __ATOMIC_SEQ_CST) == seen)
		call(CALL_SLEEP, (__u32)tick, tick >> 32, 0);
	__atomic_store_n(&this_hart()->sleeps_on, NULL, __ATOMIC_SEQ_CST);
}

void platform_wake(const __u32 *word)
{
	/* Of the mailbox's signals, cores post only those that the model waits on. */
	if (range_holds((struct range){ to_address(MAILBOX), sizeof(*MAILBOX) }, to_address(word),
			1)) {
		call(CALL_RING, 0, 0, 0);
		return;
	}
	for (unsigned int hart = 0; hart <= chip.cores; hart++) {
		if (__atomic_load_n(&harts[hart].sleeps_on, __ATOMIC_SEQ_CST) == word)
			call(CALL_WAKE, hart, 0, 0);
	}
}

void platform_yield(void)
{
	sleep_for(YIELD_NS);
}

__u64 platform_reserve(__u64 size)
{
	static __u64 used;

	if (size > OWN_BYTES(&chip) - used)
		return 0;
	used += size;
	return OWN_ADDRESS + used - size;
}

__u64 platform_reserve_stacks(__u64 size)
{
	return size <= STACKS_BYTES ? STACKS_ADDRESS : platform_reserve(size);
}

__u64 platform_ration(__u64 size)
{
	return MIN(size, OPTIONAL_BYTES);
}

bool platform_protect(__u64 start, __u64 size, unsigned int access)
{
	if (!(access & PLATFORM_WRITE))
		__atomic_add_fetch(&generation, 1, __ATOMIC_RELAXED);
	return call(CALL_PROTECT, start, size, access);
}

bool platform_reset(__u64 start, __u64 size)
{
	__atomic_add_fetch(&generation, 1, __ATOMIC_RELAXED);
	return call(CALL_RESET, start, size, 0);
}

static __u64 make_stack(__u64 bytes)
{
	return to_address(arena_alloc(bytes)) + bytes;
}

static void start_hart(unsigned int hart, void (*run)(void *data), void *data)
{
	harts[hart].run = run;
	harts[hart].data = data;
	harts[hart].trap_stack = make_stack(TRAP_STACK_BYTES);
	call(CALL_START, hart, make_stack(HART_STACK_BYTES), 0);
}

void platform_start_core(void (*run)(void *data), void *data)
{
	static unsigned int started = 1;

	start_hart(started++, run, data);
}

unsigned int platform_movers(void)
{
	return 1;
}

void platform_start_mover(void (*run)(void *data), void *data)
{
	start_hart(chip.cores, run, data);
}

/* The hart stands for the chip's DMA engine, so it is offered every copy that has an event. */
bool platform_mover_helps(__u64 bytes, unsigned int cores)
{
	return true;
}

void platform_image_loaded(const struct image *image, struct range file)
{
}

__u64 platform_runtime_address(__u64 address)
{
	return mailbox->debugged ? address : address + ALIAS_OFFSET;
}

void platform_trust_kernels(void)
{
	call(CALL_TRUST, 0, 0, 0);
}

void platform_begin_launch(struct range memory)
{
	static __u64 mapped_bytes;
	__u64 posted_ns = mailbox->posted_ns, now_ns = platform_time_ns();

	/* The launch was posted no later than now, so each one can only make the offset better. */
	if (posted_ns > now_ns)
		clock_offset_ns += posted_ns - now_ns;
	if (memory.size <= mapped_bytes)
		return;
	if (!platform_protect(memory.start + mapped_bytes, memory.size - mapped_bytes,
			      PLATFORM_READ | PLATFORM_WRITE | PLATFORM_KERNELS))
		fault_raise(FERRY_CAUSE_NO_MEMORY, 0);
	mapped_bytes = memory.size;
}

void platform_join_launch(void)
{
	unsigned int latest = __atomic_load_n(&generation, __ATOMIC_RELAXED);

	if (this_hart()->generation != latest)
		call(CALL_REFRESH, 0, 0, 0);
	this_hart()->generation = latest;
}

void platform_exit(void)
{
	for (;;)
		call(CALL_EXIT, 0, 0, 0);
}

void firmware_trap(unsigned long cause, unsigned long address, unsigned long pc,
		   unsigned long stack_pointer)
{
	struct fault_access access = { .address = address };

	if (cause == TRAP_HALT)
		fault_halt();
	if (cause == TRAP_ECALL)
		fault_raise(FERRY_CAUSE_SYSTEM_CALL, pc);
	if (cause == TRAP_ILLEGAL || cause == TRAP_BREAKPOINT)
		fault_raise(FERRY_CAUSE_ILLEGAL_INSTRUCTION, pc);

	if (cause == TRAP_LOAD_MISALIGNED || cause == TRAP_LOAD_ACCESS || cause == TRAP_LOAD_PAGE)
		access.flags = FERRY_CRASH_READ;
	if (cause == TRAP_STORE_MISALIGNED || cause == TRAP_STORE_ACCESS ||
	    cause == TRAP_STORE_PAGE)
		access.flags = FERRY_CRASH_WRITE;
	fault_in_memory(access, stack_pointer);
}

void firmware_start(unsigned long number)
{
	struct hart *hart = &harts[number];

	__asm__ volatile("mv tp, %0" : : "r"(hart) : "memory");
	if (number) {
		call(CALL_TRAP_STACK, hart->trap_stack, 0, 0);
		hart->run(hart->data);
	}
	register_frames(frame_descriptions, frames_object);
	dispatch_init(MAILBOX);
	call(CALL_TRAP_STACK, make_stack(TRAP_STACK_BYTES), 0, 0);
	dispatch_serve();
}
