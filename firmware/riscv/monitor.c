// SPDX-License-Identifier: MIT
/* Machine mode: starting the harts, their calls and interrupts, and passing their traps on. */
#include "monitor.h"

#include "platform.h"

/* Registers in a frame. */
enum {
	PC = 0,
	RA,
	SP = 2,
	A0 = 10,
	A1,
	A2,
	A3,
	A7 = 17
};

#define ECALL_BYTES 4

/* The bits of mie and mip. */
#define INTERRUPT_SOFTWARE (1UL << 3)
#define INTERRUPT_TIMER (1UL << 7)
#define INTERRUPT_EXTERNAL (1UL << 11)
#define INTERRUPTS (INTERRUPT_SOFTWARE | INTERRUPT_EXTERNAL)

/* The bits of mstatus. */
#define STATUS_RETURN_TO_SUPERVISOR (1UL << 8)
#define STATUS_UNITS_ON (3UL << 13 | 3UL << 9)
#define STATUS_TRAPPED_IN_SUPERVISOR (1UL << 11)
#define STATUS_REACH_USER_PAGES (1UL << 18)

/* Any mode may read the time, and the count of instructions. */
#define COUNTERS (1U << 1 | 1U << 2)

/* The second PMP entry allows all from the first's address up to its own. */
#define PMP_RAM_ONLY 0x0f00
#define PMP_END (__riscv_xlen == 32 ? 1UL << 30 : ~0UL >> 10)

/**
 * struct hart - What the monitor knows of a hart.
 * @start_stack: The stack to start it with, or 0 until it is to start.
 * @trap_stack: The stack for its traps.
 * @is_woken: It has been woken since it last slept.
 * @must_halt: The model has asked where it stands.
 */
static struct hart {
	unsigned long start_stack;
	unsigned long trap_stack;
	bool is_woken;
	bool must_halt;
} harts[MAX_HARTS];

/* The cores are the harts below this, and the mover is the next. */
static unsigned int core_count;

static struct hart *this_hart(void)
{
	return &harts[csr_read(mhartid)];
}

static bool is_firmware_code(unsigned long address)
{
	return address - to_address(firmware_text) < (__u64)(firmware_constants - firmware_text);
}

static bool is_supervisor_code(unsigned long address)
{
	return is_firmware_code(address) && !__atomic_load_n(&trusts_kernels, __ATOMIC_RELAXED);
}

static void choose_mode(const unsigned long *frame)
{
	if (is_supervisor_code(frame[PC]))
		csr_set(sstatus, STATUS_RETURN_TO_SUPERVISOR);
	else
		csr_clear(sstatus, STATUS_RETURN_TO_SUPERVISOR);
}

static void answer_doorbells(unsigned int rung)
{
	if (rung)
		this_hart()->is_woken = true;
	for (unsigned int hart = 0; rung & ~(1U << FERRY_DOORBELL_FIRST) && hart < core_count;
	     hart++) {
		if (rung & 1U << FERRY_DOORBELL_HALT)
			__atomic_store_n(&harts[hart].must_halt, true, __ATOMIC_SEQ_CST);
		board_signal_hart(hart, true);
	}
}

static void take_interrupts(void)
{
	unsigned long pending = csr_read(mip);

	if (pending & INTERRUPT_SOFTWARE) {
		board_signal_hart(csr_read(mhartid), false);
		this_hart()->is_woken = true;
	}
	if (pending & INTERRUPT_EXTERNAL)
		answer_doorbells(board_take_doorbells());
}

/* Machine mode takes no interrupt, but one that is enabled still ends a wfi. */
static void sleep_until(__u64 tick)
{
	if (!this_hart()->is_woken) {
		if (tick != PLATFORM_FOR_EVER) {
			board_set_alarm(csr_read(mhartid), tick);
			csr_write(mie, INTERRUPTS | INTERRUPT_TIMER);
		}
		__asm__ volatile("wfi");
		csr_write(mie, INTERRUPTS);
		take_interrupts();
	}
	this_hart()->is_woken = false;
}

void monitor_boot(unsigned long *frame)
{
	unsigned long hart = csr_read(mhartid);

	csr_write(mie, INTERRUPTS);
	if (!hart) {
		core_count = MIN(MAILBOX->chip.cores, FERRY_MAX_HART_CORES);
		/* QEMU shows a debugger only what the stopped hart's mode can reach. */
		trusts_kernels = MAILBOX->debugged;
		pages_init(&MAILBOX->chip);
		board_init();
		harts[0].start_stack = to_address(first_stack_top);
	}
	while (!__atomic_load_n(&harts[hart].start_stack, __ATOMIC_ACQUIRE))
		sleep_until(PLATFORM_FOR_EVER);

	csr_write(pmpaddr0, (unsigned long)(FERRY_HARTS_RAM >> 2));
	csr_write(pmpaddr1, PMP_END);
	csr_write(pmpcfg0, PMP_RAM_ONLY);
	csr_write(mcounteren, COUNTERS);
	csr_write(scounteren, COUNTERS);
	csr_write(mstatus, STATUS_UNITS_ON | STATUS_REACH_USER_PAGES);
	pages_enable();

	frame[PC] = (unsigned long)firmware_start;
	frame[SP] = harts[hart].start_stack;
	frame[A0] = hart;
	choose_mode(frame);
}

static unsigned long serve(enum monitor_call call, const unsigned long *arguments)
{
	switch (call) {
	case CALL_START:
		if (arguments[0] > core_count)
			return false;
		__atomic_store_n(&harts[arguments[0]].start_stack, arguments[1], __ATOMIC_RELEASE);
		board_signal_hart(arguments[0], true);
		break;
	case CALL_TRAP_STACK:
		this_hart()->trap_stack = arguments[0];
		break;
	case CALL_SLEEP:
		sleep_until((__u64)arguments[1] << 32 | arguments[0]);
		break;
	case CALL_WAKE:
		board_signal_hart(MIN(arguments[0], core_count), true);
		break;
	case CALL_RING:
		board_ring();
		break;
	case CALL_PROTECT:
		return pages_protect(arguments[0], arguments[1], arguments[2]);
	case CALL_RESET:
		return pages_reset(arguments[0], arguments[1]);
	case CALL_REFRESH:
		__asm__ volatile("sfence.vma; fence.i" : : : "memory");
		break;
	case CALL_TRUST:
		__atomic_store_n(&trusts_kernels, true, __ATOMIC_SEQ_CST);
		break;
	case CALL_EXIT:
		board_off();
	}
	return true;
}

/* Backtraces know the C library only at its own address. */
static unsigned long without_alias(unsigned long address)
{
	return is_firmware_code(address - ALIAS_OFFSET) ? address - ALIAS_OFFSET : address;
}

/* The hart goes on in firmware_trap_entry(), with the registers that a backtrace needs intact. */
static void pass_on(unsigned long *frame, unsigned long cause, unsigned long address)
{
	frame[A0] = cause;
	frame[A1] = address;
	frame[A2] = without_alias(frame[PC]);
	frame[RA] = without_alias(frame[RA]);
	frame[A3] = frame[SP];
	frame[PC] = (unsigned long)firmware_trap_entry;
	frame[SP] = this_hart()->trap_stack;
	if (!frame[SP])
		board_off();
}

/* The portable firmware cannot report this itself, since even its stack for traps may have no place. */
static _Noreturn void run_out_of_ram(void)
{
	MAILBOX->cause = FERRY_CAUSE_NO_MEMORY;
	__atomic_store_n(&MAILBOX->done.count, MAILBOX->request.count, __ATOMIC_SEQ_CST);
	board_ring();
	board_off();
}

/* Whether the trap was a page fault, after which the instruction can be tried again. */
static bool mend(unsigned long cause, unsigned long address, unsigned long pc)
{
	const bool in_supervisor = csr_read(mstatus) & STATUS_TRAPPED_IN_SUPERVISOR;
	unsigned int access = cause == TRAP_FETCH_PAGE ? PLATFORM_EXECUTE :
			      cause == TRAP_LOAD_PAGE  ? PLATFORM_READ :
			      cause == TRAP_STORE_PAGE ? PLATFORM_WRITE :
							 0;
	enum mending result;

	if (!access)
		return false;
	/* A call or a return, between a kernel and the firmware. */
	if (in_supervisor != is_supervisor_code(pc))
		return true;
	result = pages_mend(address, access | (in_supervisor ? 0 : PLATFORM_KERNELS));
	if (result == OUT_OF_RAM)
		run_out_of_ram();
	return result == MENDED;
}

static void handle(unsigned long *frame)
{
	unsigned long cause = csr_read(mcause), address = csr_read(mtval);

	if ((long)cause < 0) {
		take_interrupts();
	} else if ((cause == TRAP_SUPERVISOR_ECALL || cause == TRAP_ECALL) &&
		   is_firmware_code(frame[PC])) {
		frame[A0] = serve(frame[A7], &frame[A0]);
		frame[PC] += ECALL_BYTES;
	} else if (!mend(cause, address, frame[PC])) {
		pass_on(frame, cause, address);
		return;
	}
	if (__atomic_load_n(&this_hart()->must_halt, __ATOMIC_SEQ_CST)) {
		this_hart()->must_halt = false;
		pass_on(frame, TRAP_HALT, 0);
	}
}

void monitor_trap(unsigned long *frame)
{
	handle(frame);
	choose_mode(frame);
}
