/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_HOST_ARCH_H
#define FIRMWARE_HOST_ARCH_H

/* All that the firmware knows about its instruction set is in this directory. */

#include <elf.h>
#include <pmmintrin.h>
#include <sched.h>
#include <stdbool.h>

#include "ferry_mailbox.h"

#define ARCH_ELF_MACHINE EM_X86_64
#define ARCH_RELOC_RELATIVE R_X86_64_RELATIVE
#define ARCH_RELOC_IS_SYMBOLIC(type) \
	((type) == R_X86_64_64 || (type) == R_X86_64_GLOB_DAT || (type) == R_X86_64_JUMP_SLOT)

#define ARCH_STACK_BYTES FERRY_MAX_STACK_BYTES
#define ARCH_SPIN_NS FERRY_SPIN_NS

/* One turn of a busy wait. */
static inline void arch_relax(void)
{
	__builtin_ia32_pause();
}

/* One turn of the spin before a sleep. The other side may need this very CPU. */
static inline void arch_spin(void)
{
	sched_yield();
}

/* Make this thread round to nearest and trap on nothing, whatever the last kernel left. */
static inline void arch_reset_floats(bool flush_denormals)
{
	_mm_setcsr(_MM_MASK_MASK |
		   (flush_denormals ? _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON : 0));
}

#endif /* FIRMWARE_HOST_ARCH_H */
