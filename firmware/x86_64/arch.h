/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_X86_64_ARCH_H
#define FIRMWARE_X86_64_ARCH_H

/* All that the firmware knows about its instruction set is in this directory. */

#include <elf.h>
#include <pmmintrin.h>
#include <stdbool.h>

#define ARCH_ELF_MACHINE EM_X86_64
#define ARCH_RELOC_RELATIVE R_X86_64_RELATIVE
#define ARCH_RELOC_ABSOLUTE R_X86_64_64
#define ARCH_RELOC_DATA R_X86_64_GLOB_DAT
#define ARCH_RELOC_CALL R_X86_64_JUMP_SLOT

/* One turn of a busy wait. */
static inline void arch_relax(void)
{
	__builtin_ia32_pause();
}

/* Make this thread round to nearest and trap on nothing, whatever the last kernel left. */
static inline void arch_reset_floats(bool flush_denormals)
{
	_mm_setcsr(_MM_MASK_MASK |
		   (flush_denormals ? _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON : 0));
}

/*
 * Prepare a fiber that calls @run(@data) on the stack below @top, which is
 * aligned to 16 bytes. @run must not return. The result is for fiber_switch().
 */
void *fiber_make(void *top, void (*run)(void *data), void *data);

/* Suspend the caller as the fiber *@save, and resume the fiber @next. */
void fiber_switch(void **save, void *next);

/* Abandon the caller, and have the suspended @fiber call @run from where it stands. */
_Noreturn void fiber_call(void *fiber, void (*run)(void));

#endif /* FIRMWARE_X86_64_ARCH_H */
