/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_RISCV_ARCH_H
#define FIRMWARE_RISCV_ARCH_H

#include <elf.h>
#include <stdbool.h>

/* picolibc's elf.h has none of these. They are from the ELF specification and the psABI. */
#define DT_RELR 36
#define ARCH_ELF_MACHINE 243
#define ARCH_RELOC_RELATIVE 3
#define ARCH_RELOC_ABSOLUTE (__riscv_xlen == 32 ? 1 : 2)
#define ARCH_RELOC_CALL 5
#define ARCH_RELOC_IS_SYMBOLIC(type) ((type) == ARCH_RELOC_ABSOLUTE || (type) == ARCH_RELOC_CALL)

/* The most stack that a launch may need. Every core has room for it in the board's RAM. */
#define ARCH_STACK_BYTES (128ULL << 20)

/* An emulated hart cannot give way to another without sleeping, so it spins only briefly. */
#define ARCH_SPIN_NS 20000

static inline void arch_relax(void)
{
}

static inline void arch_spin(void)
{
}

/* Round to nearest. RISC-V never flushes denormals, which OpenCL allows. */
static inline void arch_reset_floats(bool flush_denormals)
{
	__asm__ volatile("fscsr zero");
}

#endif /* FIRMWARE_RISCV_ARCH_H */
