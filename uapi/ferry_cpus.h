/* SPDX-License-Identifier: MIT */
#ifndef FERRY_CPUS_H
#define FERRY_CPUS_H

/* LLVM's names of the x86-64 cores. Each runs the code of those after it. */
#define FERRY_X86_64_CPUS "skylake-avx512", "haswell", "nehalem", "x86-64"

#define FERRY_RISCV64_TRIPLE "riscv64-unknown-elf"
#define FERRY_RISCV32_TRIPLE "riscv32-unknown-elf"

/* RISC-V cores go by the names of their instruction sets. The first runs the code of the second. */
#define FERRY_RV64GCV "rv64gcv"
#define FERRY_RV64GC "rv64gc"
#define FERRY_RISCV64_CPUS FERRY_RV64GCV, FERRY_RV64GC

#define FERRY_RV32IMAFC "rv32imafc"

/* What to do if the parts for them are missing. */
#define FERRY_RISCV_ADVICE "run 'make riscv', or install the package ferry-riscv"

#endif /* FERRY_CPUS_H */
