// SPDX-License-Identifier: MIT
/* Machine mode: starting the harts, their calls and interrupts, and passing their traps on. */
#include "monitor.h"

#include "platform.h"

/* Registers in a frame. */
enum {
	PC = 0,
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

/* The floating-point and vector units are on, and mret goes to user mode. */
#define STATUS_UNITS_ON (3UL << 13 | 3UL << 9)

/* User mode may read the time, and the count of instructions. */
#define COUNTERS (1U << 1 | 1U << 2)

/* The second PMP entry allows all from the first's address up to its own. */
#define PMP_RAM_ONLY 0x0f00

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
static unsigned int cores;

static struct hart *this_hart(void)
{
	return &harts[csr_read(mhartid)];
}

static void answer_doorbells(unsigned int rung)
{
	if (rung)
		this_hart()->is_woken = true;
	for (unsigned int hart = 0; rung & ~(1U << FERRY_DOORBELL_FIRST) && hart < cores; hart++) {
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
		cores = MIN(MAILBOX->chip.cores, FERRY_MAX_HART_CORES);
		pages_init(&MAILBOX->chip);
		board_init();
		harts[0].start_stack = to_address(first_stack_top);
	}
	while (!__atomic_load_n(&harts[hart].start_stack, __ATOMIC_ACQUIRE))
		sleep_until(PLATFORM_FOR_EVER);

	csr_write(pmpaddr0, FERRY_HARTS_RAM >> 2);
	csr_write(pmpaddr1, ~0UL >> 10);
	csr_write(pmpcfg0, PMP_RAM_ONLY);
	csr_write(mcounteren, COUNTERS);
	csr_write(scounteren, COUNTERS);
	csr_write(mstatus, STATUS_UNITS_ON);
	pages_enable();

	frame[PC] = (unsigned long)user_start;
	frame[SP] = harts[hart].start_stack;
	frame[A0] = hart;
}

static unsigned long serve(enum monitor_call call, const unsigned long *arguments)
{
	switch (call) {
	case CALL_START:
		if (arguments[0] > cores)
			return false;
		__atomic_store_n(&harts[arguments[0]].start_stack, arguments[1], __ATOMIC_RELEASE);
		board_signal_hart(arguments[0], true);
		break;
	case CALL_TRAP_STACK:
		this_hart()->trap_stack = arguments[0];
		break;
	case CALL_SLEEP:
		sleep_until(arguments[0]);
		break;
	case CALL_WAKE:
		board_signal_hart(MIN(arguments[0], cores), true);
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
	case CALL_EXIT:
		board_off();
	}
	return true;
}

/* The hart goes on in user_trap_entry(), with the registers that a backtrace needs intact. */
static void pass_on(unsigned long *frame, unsigned long cause, unsigned long address)
{
	frame[A0] = cause;
	frame[A1] = address;
	frame[A2] = frame[PC];
	frame[A3] = frame[SP];
	frame[PC] = (unsigned long)user_trap_entry;
	frame[SP] = this_hart()->trap_stack;
	if (!frame[SP])
		board_off();
}

static bool is_stale_translation(unsigned long cause, unsigned long address)
{
	return (cause == TRAP_FETCH_PAGE && pages_mend(address, PLATFORM_EXECUTE)) ||
	       (cause == TRAP_LOAD_PAGE && pages_mend(address, PLATFORM_READ)) ||
	       (cause == TRAP_STORE_PAGE && pages_mend(address, PLATFORM_WRITE));
}

void monitor_trap(unsigned long *frame)
{
	const struct range text = { to_address(user_text), user_constants - user_text };
	unsigned long cause = csr_read(mcause), address = csr_read(mtval);

	if ((long)cause < 0) {
		take_interrupts();
	} else if (cause == TRAP_ECALL && range_holds(text, frame[PC], ECALL_BYTES)) {
		frame[A0] = serve(frame[A7], &frame[A0]);
		frame[PC] += ECALL_BYTES;
	} else if (!is_stale_translation(cause, address)) {
		pass_on(frame, cause, address);
		return;
	}
	if (__atomic_load_n(&this_hart()->must_halt, __ATOMIC_SEQ_CST)) {
		this_hart()->must_halt = false;
		pass_on(frame, TRAP_HALT, 0);
	}
}
