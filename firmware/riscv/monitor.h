/* SPDX-License-Identifier: MIT */
/*
 * The monitor is the part of the firmware that runs in machine mode. It owns the page tables, the
 * interrupts and the board's devices, and no other mode can reach its memory. The portable firmware
 * runs in supervisor mode, and asks the monitor with an ecall. Kernels run in user mode, and reach
 * only the pages that are marked for them.
 *
 * The two call each other as plain functions. Neither mode may run the other's code, so the jump
 * traps, and the monitor lets it go on in the mode that the code belongs to. The C library serves
 * both: kernels call it at an alias, which is a second mapping of the firmware, for user mode.
 *
 * The firmware can give up that protection for good, and then runs in user mode too.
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

/*
 * Where the firmware sees the cores' own memory, and how much of it the checker may take to track
 * races. Its end is left alone: QEMU may put a device tree there, and small negative numbers are
 * common among stray pointers.
 */
#define UNUSED_END_BYTES (16UL << 20)
#if __riscv_xlen == 32
#define OWN_ADDRESS (FERRY_HARTS_RAM + FERRY_HARTS_TABLES)
#define OWN_BYTES(chip) ((void)(chip), (1ULL << 32) - OWN_ADDRESS - UNUSED_END_BYTES)
#define OPTIONAL_BYTES (192UL << 20)
/* The stacks have the addresses between the largest window and the firmware. */
#define STACKS_ADDRESS \
	(FERRY_HARTS32_DEVICE_WINDOW + FERRY_HARTS32_MAX_WINDOW_BYTES + UNUSED_END_BYTES)
#define STACKS_BYTES (FERRY_HARTS_RAM - STACKS_ADDRESS)
#else
#define OWN_ADDRESS (1ULL << 33)
#define OWN_BYTES(chip)                                                                      \
	(FERRY_HARTS_RAM_BYTES_OF(chip) - FERRY_HARTS_WINDOW - (chip)->device_window_bytes - \
	 UNUSED_END_BYTES)
#define OPTIONAL_BYTES FERRY_HARTS_OPTIONAL_BYTES
#define STACKS_ADDRESS 0
#define STACKS_BYTES 0
_Static_assert(FERRY_HARTS_OWN_BYTES(FERRY_MAX_HART_CORES) +
			       FERRY_HARTS_SCRATCHPAD_ROOM(FERRY_HARTS_MAX_SCRATCHPADS) <=
		       FERRY_HARTS_DEVICE_WINDOW - OWN_ADDRESS,
	       "the cores' own memory ends below the window");
#endif

#define MAILBOX ((struct ferry_mailbox *)to_pointer(FERRY_HARTS_RAM + FERRY_HARTS_MAILBOX))

/**
 * enum monitor_call - What the portable firmware may ask, with the arguments of each.
 * @CALL_START: Start a hart at firmware_start(), with a stack.
 * @CALL_TRAP_STACK: Give this hart the stack on which firmware_trap_entry() runs.
 * @CALL_SLEEP: Sleep until this hart is woken, or until a time, whose high half
 *	is a second argument.
 * @CALL_WAKE: Wake a hart, or end its next sleep at once.
 * @CALL_RING: Ring the model's doorbell.
 * @CALL_PROTECT: As platform_protect(), also for the device window.
 * @CALL_RESET: As platform_reset().
 * @CALL_REFRESH: Forget this hart's translations and cached instructions.
 * @CALL_TRUST: As platform_trust_kernels().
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
	CALL_TRUST,
	CALL_EXIT,
};

/* The values of mcause, and one more with which the model's request to halt is passed on. */
enum trap_cause {
	TRAP_ILLEGAL = 2,
	TRAP_BREAKPOINT = 3,
	TRAP_LOAD_MISALIGNED = 4,
	TRAP_LOAD_ACCESS = 5,
	TRAP_STORE_MISALIGNED = 6,
	TRAP_STORE_ACCESS = 7,
	TRAP_ECALL = 8,
	TRAP_SUPERVISOR_ECALL = 9,
	TRAP_FETCH_PAGE = 12,
	TRAP_LOAD_PAGE = 13,
	TRAP_STORE_PAGE = 15,
	TRAP_HALT = 64,
};

/*
 * link.ld: the parts of the firmware that are not the monitor's. Each starts on a page. The
 * variables of the mathematical library are apart from the others, since kernels use them.
 */
extern char firmware_text[], firmware_constants[], maths_data[], firmware_data[], firmware_end[];
extern char alias_text[], first_stack_top[];

/* How far the alias lies from the firmware. */
#define ALIAS_OFFSET (to_address(alias_text) - to_address(firmware_text))

/* In supervisor mode: where each hart starts, and where it goes after a trap. */
_Noreturn void firmware_start(unsigned long hart);
_Noreturn void firmware_trap_entry(void);
_Noreturn void firmware_trap(unsigned long cause, unsigned long address, unsigned long pc,
			     unsigned long stack_pointer);

/* monitor_entry.S calls these with the hart's frame, and then goes on from it. */
void monitor_boot(unsigned long *frame);
void monitor_trap(unsigned long *frame);

/* Whether kernels may do all that the portable firmware may. */
extern bool trusts_kernels;

/* monitor_pages.c. Addresses are virtual, and the calls check them. */
void pages_init(const struct ferry_chip_info *chip);
void pages_enable(void);
bool pages_protect(__u64 start, __u64 size, unsigned int access);
bool pages_reset(__u64 start, __u64 size);

/**
 * enum mending - What became of a page fault.
 * @MENDED: It came from a translation that was out of date, or a page that had no place yet.
 * @FORBIDDEN: The access is not allowed.
 * @OUT_OF_RAM: There is no place left for the page.
 */
enum mending {
	MENDED,
	FORBIDDEN,
	OUT_OF_RAM,
};

/* @access has ``PLATFORM_KERNELS`` if it was made in user mode. */
enum mending pages_mend(__u64 address, unsigned int access);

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
#define csr_set(name, bits) __asm__ volatile("csrs " #name ", %0" : : "r"(bits))
#define csr_clear(name, bits) __asm__ volatile("csrc " #name ", %0" : : "r"(bits))

#endif /* __ASSEMBLER__ */

#endif /* FIRMWARE_RISCV_MONITOR_H */
