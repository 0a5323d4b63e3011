/* SPDX-License-Identifier: MIT */
/*
 * The monitor is the part of the firmware that runs in machine mode. It owns the page tables, the
 * interrupts and the board's devices, and user mode can reach none of its memory. The rest of the
 * firmware runs in user mode with the kernels, and asks the monitor with an ecall. One that comes
 * from a kernel's own code is a fault.
 */
#ifndef FIRMWARE_RISCV_MONITOR_H
#define FIRMWARE_RISCV_MONITOR_H

/* Each core, and the one that makes copies. */
#define MAX_HARTS 65
#define MONITOR_STACK_BYTES 4096

/* A trap's frame has each register at its number, and the program counter in place of x0. */
#define FRAME_WORDS 32

#ifndef __ASSEMBLER__

#include "ferry_harts.h"
#include "ferry_mailbox.h"
#include "util.h"

_Static_assert(MAX_HARTS - FERRY_MAX_HART_CORES == 1, "there is room for every hart");

/* Where user mode sees the cores' own memory: far from the firmware, and from the window. */
#define OWN_ADDRESS (1ULL << 34)
_Static_assert(FERRY_HARTS_OWN_BYTES(FERRY_MAX_HART_CORES) <=
		       FERRY_HARTS_DEVICE_WINDOW - OWN_ADDRESS,
	       "the cores' own memory ends below the window");

#define MAILBOX ((struct ferry_mailbox *)to_pointer(FERRY_HARTS_RAM + FERRY_HARTS_MAILBOX))

/**
 * enum monitor_call - What user mode may ask, with the arguments of each.
 * @CALL_START: Start a hart at user_start(), with a stack.
 * @CALL_TRAP_STACK: Give this hart the stack on which user_trap_entry() runs.
 * @CALL_SLEEP: Sleep until this hart is woken, or until a time.
 * @CALL_WAKE: Wake a hart, or end its next sleep at once.
 * @CALL_RING: Ring the model's doorbell.
 * @CALL_PROTECT: As platform_protect(), also for the device window.
 * @CALL_RESET: As platform_reset().
 * @CALL_REFRESH: Forget this hart's translations and cached instructions.
 * @CALL_EXIT: Switch the board off.
 */
enum monitor_call {
	CALL_START,
	CALL_TRAP_STACK,
	CALL_SLEEP,
	CALL_WAKE,
	CALL_RING,
	CALL_PROTECT,
	CALL_RESET,
	CALL_REFRESH,
	CALL_EXIT,
};

/* The values of mcause, and one more with which the model's request to halt reaches user mode. */
enum trap_cause {
	TRAP_ILLEGAL = 2,
	TRAP_BREAKPOINT = 3,
	TRAP_LOAD_MISALIGNED = 4,
	TRAP_LOAD_ACCESS = 5,
	TRAP_STORE_MISALIGNED = 6,
	TRAP_STORE_ACCESS = 7,
	TRAP_ECALL = 8,
	TRAP_FETCH_PAGE = 12,
	TRAP_LOAD_PAGE = 13,
	TRAP_STORE_PAGE = 15,
	TRAP_HALT = 64,
};

/* link.ld: the parts of the firmware that user mode sees. Each starts on a page. */
extern char user_text[], user_constants[], user_data[], user_end[];
extern char first_stack_top[];

/* In user mode: where each hart starts, and where it goes after a trap. */
_Noreturn void user_start(unsigned long hart);
_Noreturn void user_trap_entry(void);
_Noreturn void user_trap(unsigned long cause, unsigned long address, unsigned long pc,
			 unsigned long stack_pointer);

/* monitor_entry.S calls these with the hart's frame, and then returns to user mode from it. */
void monitor_boot(unsigned long *frame);
void monitor_trap(unsigned long *frame);

/* monitor_pages.c. Addresses are those of user mode, and the calls check them. */
void pages_init(const struct ferry_chip_info *chip);
void pages_enable(void);
bool pages_protect(__u64 start, __u64 size, unsigned int access);
bool pages_reset(__u64 start, __u64 size);

/* Whether a page fault came only from a translation that was out of date. */
bool pages_mend(__u64 address, unsigned int access);

/* monitor_board.c: the devices of QEMU's virt board. */
#define BOARD_NS_PER_TICK 100

void board_init(void);
void board_signal_hart(unsigned long hart, bool raised);
void board_set_alarm(unsigned long hart, __u64 tick);
void board_ring(void);
_Noreturn void board_off(void);

/* On the first hart: a bit for each &enum ferry_doorbell that has rung. */
unsigned int board_take_doorbells(void);

#define csr_read(name)                                             \
	({                                                         \
		unsigned long value;                               \
		__asm__ volatile("csrr %0, " #name : "=r"(value)); \
		value;                                             \
	})
#define csr_write(name, value) __asm__ volatile("csrw " #name ", %0" : : "r"(value) : "memory")

#endif /* __ASSEMBLER__ */

#endif /* FIRMWARE_RISCV_MONITOR_H */
