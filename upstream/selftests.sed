# SPDX-License-Identifier: MIT
# In Linux's tree the tests have Linux's macros, and are expected to use them.
/^#define/s,\(1ULL << ([0-9]+)\),BIT_ULL(\1),
/^#define/s,\(1UL? << ([0-9]+)\),BIT(\1),
s,__attribute__\(\(noreturn\)\)|_Noreturn,__noreturn,
s,__attribute__\(\(noinline\)\),noinline,
s/__attribute__\(\(format\(printf, ([0-9]+, [0-9]+)\)\)\)/__printf(\1)/
s/__attribute__\(\(used, section(\(\w+\)), aligned(\(\w+\))\)\)/__used __section\1 __aligned\2/

# ferry_core.h lists what an image may import. Only the loader and the compiler need that list.
/^\/\* Each of these is imported for double/,/^\tFERRY_RUNTIME_IMPORTS$/d
