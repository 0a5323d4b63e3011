/* SPDX-License-Identifier: MIT */
/*
 * A suspended fiber is its stack pointer, with the six callee-saved registers
 * and a return address above it. swapcontext() would add a system call.
 */
	.text

/* The two stacks look alike at the switch, so one description serves an unwinder on either. */
.macro save register
	push \register
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset \register, 0
.endm

.macro restore_all
.irp register, %r15, %r14, %r13, %r12, %rbx, %rbp
	pop \register
	.cfi_adjust_cfa_offset -8
	.cfi_restore \register
.endr
.endm

	.globl fiber_switch
	.type fiber_switch, @function
	.p2align 6
fiber_switch:
	.cfi_startproc
.irp register, %rbp, %rbx, %r12, %r13, %r14, %r15
	save \register
.endr
	mov %rsp, (%rdi)
	mov %rsi, %rsp
fiber_waits:	/* gdb shows a suspended fiber as standing here */
	restore_all
	ret
	.cfi_endproc
	.size fiber_switch, . - fiber_switch

	.globl fiber_call
	.type fiber_call, @function
fiber_call:
	.cfi_startproc
	.cfi_def_cfa %rdi, 56
	mov %rdi, %rsp
	.cfi_def_cfa_register %rsp
	restore_all
	jmp *%rsi
	.cfi_endproc
	.size fiber_call, . - fiber_call

	.globl fiber_make
	.type fiber_make, @function
fiber_make:
	lea fiber_start(%rip), %rax
	mov %rax, -8(%rdi)
	movq $0, -16(%rdi)	/* %rbp: ends a backtrace */
	mov %rsi, -24(%rdi)	/* %rbx */
	mov %rdx, -32(%rdi)	/* %r12 */
	lea -56(%rdi), %rax
	ret
	.size fiber_make, . - fiber_make

	.type fiber_start, @function
fiber_start:
	.cfi_startproc
	.cfi_undefined %rip	/* ends a backtrace */
	mov %r12, %rdi
	call *%rbx
	ud2
	.cfi_endproc
	.size fiber_start, . - fiber_start

	.section .note.GNU-stack, "", @progbits
