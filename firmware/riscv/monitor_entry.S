/* SPDX-License-Identifier: MIT */
/*
 * Where each hart starts, and where it comes after any trap. A hart's frame is at the top of its
 * machine-mode stack. While it is in another mode, mscratch points there.
 *
 * It leaves with sret. To choose the mode for mret would make QEMU drop all its translations.
 */
#include "monitor.h"
#include "word.h"

/* All but x0, and the stack pointer. */
.macro each_register operation
.irp n, 1,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
	\operation x\n, WORD * \n(sp)
.endr
.endm

	.section .start, "ax"
	.globl _start
_start:
	csrr t0, mhartid
	addi t0, t0, 1
	li t1, MONITOR_STACK_BYTES
	mul t0, t0, t1
	lla sp, stacks - WORD * FRAME_WORDS
	add sp, sp, t0
	lla t0, trap
	csrw mtvec, t0
	mv a0, sp
	call monitor_boot
	j leave

	.p2align 2
trap:
	csrrw sp, mscratch, sp
	each_register STORE
	csrr t0, mscratch
	STORE t0, WORD * 2(sp)
	csrr t0, mepc
	STORE t0, 0(sp)
	mv a0, sp
	call monitor_trap
leave:
	LOAD t0, 0(sp)
	csrw sepc, t0
	csrw mscratch, sp
	each_register LOAD
	LOAD sp, WORD * 2(sp)
	sret

	.bss
	.p2align 4
stacks:
	.space MAX_HARTS * MONITOR_STACK_BYTES
