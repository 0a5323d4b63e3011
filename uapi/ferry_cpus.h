/* SPDX-License-Identifier: MIT */
#ifndef FERRY_CPUS_H
#define FERRY_CPUS_H

/* LLVM's names of the x86-64 cores. Each runs the code of those after it. */
#define FERRY_X86_64_CPUS "skylake-avx512", "haswell", "nehalem", "x86-64"

#endif /* FERRY_CPUS_H */
