/* SPDX-License-Identifier: MIT */
/* A template for what the portable firmware knows about an instruction set. See platform.c. */
#ifndef FIRMWARE_TEMPLATE_ARCH_H
#define FIRMWARE_TEMPLATE_ARCH_H

#include <elf.h>
#include <stdbool.h>

/* What a port has yet to write stops the core. */
#define unported() __builtin_trap()

/* From the ELF ABI: the machine, and the relocations "base + addend" and "symbol + addend". */
#define ARCH_ELF_MACHINE EM_NONE
#define ARCH_RELOC_RELATIVE 1
#define ARCH_RELOC_IS_SYMBOLIC(type) ((type) == 2)

/* The most stack that a launch may need on one core. A larger launch is refused. */
#define ARCH_STACK_BYTES (1ULL << 20)

/* How long a core spins before it sleeps. Take about what sleeping and waking cost. */
#define ARCH_SPIN_NS 10000

/* One turn of a busy wait: a pause instruction, if there is one. */
static inline void arch_relax(void)
{
}

/* One turn of the spin before a sleep. Only cores that share a CPU have to give way here. */
static inline void arch_spin(void)
{
}

/* Round to nearest and trap on nothing. Flushing denormals is allowed, and never required. */
static inline void arch_reset_floats(bool flush_denormals)
{
	unported();
}

#endif /* FIRMWARE_TEMPLATE_ARCH_H */
