/* SPDX-License-Identifier: MIT */
/*
 * A suspended fiber is its stack pointer, with the six callee-saved registers
 * and a return address above it. swapcontext() would add a system call.
 */
	.text

	.globl fiber_switch
	.type fiber_switch, @function
	.p2align 6
fiber_switch:
	push %rbp
	push %rbx
	push %r12
	push %r13
	push %r14
	push %r15
	mov %rsp, (%rdi)
	mov %rsi, %rsp
	pop %r15
	pop %r14
	pop %r13
	pop %r12
	pop %rbx
	pop %rbp
	ret
	.size fiber_switch, . - fiber_switch

	.globl fiber_make
	.type fiber_make, @function
fiber_make:
	lea .Lstart(%rip), %rax
	mov %rax, -8(%rdi)
	movq $0, -16(%rdi)	/* %rbp: ends a backtrace */
	mov %rsi, -24(%rdi)	/* %rbx */
	mov %rdx, -32(%rdi)	/* %r12 */
	lea -56(%rdi), %rax
	ret
.Lstart:
	mov %r12, %rdi
	call *%rbx
	ud2
	.size fiber_make, . - fiber_make

	.section .note.GNU-stack, "", @progbits
