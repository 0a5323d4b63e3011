/* SPDX-License-Identifier: MIT */
#ifndef FERRY_HARTS_H
#define FERRY_HARTS_H

/**
 * DOC: Cores with interrupts
 *
 * RISC-V cores have no Linux and no descriptors. They are the harts of QEMU's
 * ``virt`` board: one for each core, and one more that makes copies. All of the
 * board's RAM is one file, which the model maps too. It holds the firmware, the
 * mailbox, page tables, the device window, and then the cores' own memory.
 *
 * The board's UART is the doorbell, in both directions. Whoever posts a signal
 * of the mailbox that has sleepers sends one byte, an &enum ferry_doorbell. The
 * other side wakes, and looks at the mailbox.
 */
#define FERRY_HARTS_RAM 0x80000000ULL

/* Offsets in RAM. QEMU puts a device tree just below 1 GiB, or at the very end. */
#define FERRY_HARTS_MAILBOX (16ULL << 20)
#define FERRY_HARTS_TABLES (32ULL << 20)
#define FERRY_HARTS_TABLES_END (992ULL << 20)
#define FERRY_HARTS_WINDOW (1ULL << 30)

/* The cores' own memory is mostly room for stacks and for the checker, which is never touched. */
#define FERRY_HARTS_OPTIONAL_BYTES (4ULL << 30)
#define FERRY_HARTS_OWN_BYTES(cores) \
	(FERRY_HARTS_OPTIONAL_BYTES + (2ULL << 30) + (cores) * (1664ULL << 20))
#define FERRY_HARTS_RAM_BYTES(cores, window_bytes) \
	(FERRY_HARTS_WINDOW + (window_bytes) + FERRY_HARTS_OWN_BYTES(cores))

#define FERRY_MAX_HART_CORES 64

/* The model starts ferry-harts as it does ferry-firmware, but with the UART in place of a mailbox. */
#define FERRY_FD_DOORBELL FERRY_FD_MAILBOX
#define FERRY_HARTS_EMULATOR "/usr/bin/qemu-system-riscv64"

/* Where kernels see the device window: the upper half of what Sv39 gives to user mode. */
#define FERRY_HARTS_DEVICE_WINDOW (1ULL << 37)

/**
 * enum ferry_doorbell - Why a doorbell rings.
 * @FERRY_DOORBELL_FIRST: For the first core or for the model, as after ``request``.
 * @FERRY_DOORBELL_ALL: For any core, as after ``released``.
 * @FERRY_DOORBELL_HALT: Each core is to fill in its stop, and post ``halted``.
 */
enum ferry_doorbell {
	FERRY_DOORBELL_FIRST = 1,
	FERRY_DOORBELL_ALL,
	FERRY_DOORBELL_HALT,
};

#endif /* FERRY_HARTS_H */
