/* SPDX-License-Identifier: MIT */
/*
 * A suspended fiber is its stack pointer, with the return address and the 24 callee-saved
 * registers above it. Also here is the first code that runs after a trap that the monitor passes on.
 */
#include "word.h"

/* Each register has 8 bytes, whatever its size. */
#define FRAME_BYTES 208
#define SAVED(n) (8 + 8 * n)
#define SAVED_FLOAT(n) (104 + 8 * n)

	.text

.macro restore_all
.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
	LOAD s\n, SAVED(\n)(sp)
	.cfi_restore s\n
	LOAD_FLOAT fs\n, SAVED_FLOAT(\n)(sp)
.endr
	LOAD ra, 0(sp)
	.cfi_restore ra
	addi sp, sp, FRAME_BYTES
	.cfi_def_cfa_offset 0
.endm

/* The two stacks look alike at the switch, so one description serves an unwinder on either. */
	.globl fiber_switch
	.type fiber_switch, @function
fiber_switch:
	.cfi_startproc
	addi sp, sp, -FRAME_BYTES
	.cfi_def_cfa_offset FRAME_BYTES
	STORE ra, 0(sp)
	.cfi_rel_offset ra, 0
.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
	STORE s\n, SAVED(\n)(sp)
	.cfi_rel_offset s\n, SAVED(\n)
	STORE_FLOAT fs\n, SAVED_FLOAT(\n)(sp)
.endr
	STORE sp, 0(a0)
	mv sp, a1
fiber_waits:	/* gdb shows a suspended fiber as standing here */
	restore_all
	ret
	.cfi_endproc
	.size fiber_switch, . - fiber_switch

	.globl fiber_call
	.type fiber_call, @function
fiber_call:
	.cfi_startproc
	mv sp, a0
	restore_all
	jr a1
	.cfi_endproc
	.size fiber_call, . - fiber_call

	.globl fiber_make
	.type fiber_make, @function
fiber_make:
	addi a0, a0, -FRAME_BYTES
	lla t0, fiber_start
	STORE t0, 0(a0)
	STORE a1, SAVED(1)(a0)
	STORE a2, SAVED(2)(a0)
	ret
	.size fiber_make, . - fiber_make

	.type fiber_start, @function
fiber_start:
	.cfi_startproc
	.cfi_undefined ra	/* ends a backtrace */
	mv a0, s2
	jalr s1
	unimp
	.cfi_endproc
	.size fiber_start, . - fiber_start

/* DWARF's codes for "the frame is at *(sp + offset)" and "a register is saved at sp + offset". */
#define FRAME_IS_AT(offset) 0x0f, 3, 0x72, offset, 0x06
#define SAVED_AT(register, offset) 0x10, register, 2, 0x72, offset

/* The column in which libgcc's unwinder expects the place at which code was interrupted. */
#define INTERRUPTED_AT 64

/*
 * The monitor comes here on the trap stack, with the arguments of firmware_trap(). The description
 * lets a backtrace go on into the code that trapped. The C library has no descriptions, but what
 * kernels call of it mostly calls nothing itself, so there the caller stands in for it.
 */
	.globl firmware_trap_entry
	.type firmware_trap_entry, @function
firmware_trap_entry:
	.cfi_startproc
	.cfi_signal_frame
	.cfi_return_column INTERRUPTED_AT
	.cfi_def_cfa a3, 0
	.cfi_register INTERRUPTED_AT, a2
	addi sp, sp, -32
	STORE a2, 0(sp)
	STORE a3, 8(sp)
	STORE ra, 16(sp)
	lla t0, library_text
	lla t1, firmware_constants
	bltu a2, t0, 1f
	bgeu a2, t1, 1f
	addi t0, ra, -1
	STORE t0, 0(sp)
1:
	.cfi_escape FRAME_IS_AT(8)
	.cfi_escape SAVED_AT(INTERRUPTED_AT, 0)
	.cfi_escape SAVED_AT(1, 16)
	call firmware_trap
	unimp
	.cfi_endproc
	.size firmware_trap_entry, . - firmware_trap_entry
