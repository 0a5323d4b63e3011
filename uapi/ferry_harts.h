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

/*
 * The cores' own memory is mostly room for stacks and for the checker, which is never touched.
 * The checker needs a hundred times the size of each scratchpad, besides the part of a fixed size.
 */
#define FERRY_HARTS_OPTIONAL_BYTES (4ULL << 30)
#define FERRY_HARTS_OWN_BYTES(cores) \
	(FERRY_HARTS_OPTIONAL_BYTES + (2ULL << 30) + (cores) * (1568ULL << 20))
#define FERRY_HARTS_SCRATCHPAD_ROOM(bytes) ((100ULL << 20) * (((bytes) >> 20) + 1))
#define FERRY_HARTS_RAM_BYTES(cores, window_bytes) \
	(FERRY_HARTS_WINDOW + (window_bytes) + FERRY_HARTS_OWN_BYTES(cores))

/* What fits in their addresses: the size of all scratchpads together, and the number of cores. */
#define FERRY_HARTS_MAX_SCRATCHPADS (128U << 20)
#define FERRY_MAX_HART_CORES 64

/* The model starts ferry-harts as it does ferry-firmware, but with the UART in place of a mailbox. */
#define FERRY_FD_DOORBELL FERRY_FD_MAILBOX
#define FERRY_HARTS_EMULATOR "/usr/bin/qemu-system-riscv64"

/* Where kernels see the device window: the upper half of what Sv39 gives to user mode. */
#define FERRY_HARTS_DEVICE_WINDOW (1ULL << 37)

/*
 * 32-bit harts have at most 2 GiB of RAM, which ends with the window. Their own memory has no fixed
 * place: each page is taken from the tables' part when it is first used. Kernels see the window
 * just clear of null pointers.
 */
#define FERRY_HARTS32_DEVICE_WINDOW (256ULL << 20)
#define FERRY_HARTS32_MAX_WINDOW_BYTES (1ULL << 30)
#define FERRY_HARTS32_RAM_BYTES(window_bytes) (FERRY_HARTS_WINDOW + (window_bytes))
#define FERRY_HARTS32_EMULATOR "/usr/bin/qemu-system-riscv32"

/* What fits in their addresses. */
#define FERRY_HARTS32_MAX_MEMORY (768ULL << 20)
#define FERRY_HARTS32_MAX_CORES 32
#define FERRY_HARTS32_MAX_SCRATCHPADS (4U << 20)

/* For harts of either size, from a &struct ferry_chip_info. */
#define FERRY_HAS_HARTS32(chip) ((chip)->device_window == FERRY_HARTS32_DEVICE_WINDOW)
#define FERRY_HARTS_RAM_BYTES_OF(chip)                                               \
	(FERRY_HAS_HARTS32(chip) ?                                                   \
		 FERRY_HARTS32_RAM_BYTES((chip)->device_window_bytes) :              \
		 FERRY_HARTS_RAM_BYTES((chip)->cores, (chip)->device_window_bytes) + \
			 FERRY_HARTS_SCRATCHPAD_ROOM((chip)->cores * (chip)->scratchpad_bytes))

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
