// SPDX-License-Identifier: MIT
/* Where gdb learns of kernels and faults. It traces the process from outside the sandbox. */
#include "debugger.h"

/* The statement differs in each function, so none is merged with another, and it keeps arguments. */
#define QUOTE(words) #words
#define TEXT(macro) QUOTE(macro)
#define HOOK __attribute__((noinline))
#define KEEP(...) __asm__ volatile("/* " TEXT(__LINE__) " */" : : __VA_ARGS__ : "memory")

volatile struct debugger_choice debugger_choice;

HOOK void debugger_image_loaded(__u64 file, __u64 file_bytes, __u64 base, __u64 bytes)
{
	KEEP("r"(file), "r"(file_bytes), "r"(base), "r"(bytes));
}

HOOK void debugger_images_dropped(void)
{
	KEEP();
}

HOOK void debugger_fault(const char *cause)
{
	KEEP("r"(cause));
}

HOOK void debugger_needs_host(void)
{
	KEEP();
}

HOOK void debugger_group_begins(void)
{
	KEEP();
}

HOOK void debugger_group_ends(void)
{
	KEEP();
}
