/* SPDX-License-Identifier: MIT */
#ifndef MODEL_HOST_CPU_H
#define MODEL_HOST_CPU_H

#include <stddef.h>

/* By its path, because scripts/build-pocl compiles this file with no include directory. */
#include "../uapi/ferry_cpus.h"

#define HOST_TRIPLE "x86_64-pc-linux-gnu"

/*
 * The CPUs whose code this host runs, best first, by LLVM's names; NULL after the last. They are
 * few, so that hosts of one generation share their compiled kernels, and they go by features, so
 * that a host which is newer than LLVM has one too. Any other host than x86-64 has none.
 */
#ifdef __x86_64__
static inline const char *host_cpu(size_t index)
{
	static const char *const names[] = { FERRY_X86_64_CPUS };
	size_t lacks = 0;

	if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("popcnt"))
		lacks = 3;
	else if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
		 !__builtin_cpu_supports("bmi2"))
		lacks = 2;
	else if (!__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("avx512bw") ||
		 !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512cd"))
		lacks = 1;

	return lacks + index < sizeof(names) / sizeof(*names) ? names[lacks + index] : NULL;
}
#else
static inline const char *host_cpu(size_t index)
{
	return NULL;
}
#endif

#endif /* MODEL_HOST_CPU_H */
