// SPDX-License-Identifier: MIT
#include "kernels.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "ferry_core.h"

#define KERNEL(name) void kernel_##name(const struct test_args *args, const struct ferry_item *item)

static const struct ferry_abi_note note
	__attribute__((used, section(FERRY_NOTE_SECTION), aligned(4))) = FERRY_ABI_NOTE_INIT;

static __u32 *words(__u64 address)
{
	return (__u32 *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

static __u64 group_size(const struct ferry_item *item)
{
	return item->local_size[0] * item->local_size[1] * item->local_size[2];
}

static __u64 linear(const __u64 *id, const __u64 *size)
{
	return id[0] + size[0] * (id[1] + size[1] * id[2]);
}

static __u64 group_number(const struct ferry_item *item)
{
	return linear(item->group_id, item->groups);
}

static __u64 local_number(const struct ferry_item *item)
{
	return linear(item->local_id, item->local_size);
}

static __u64 global_number(const struct ferry_item *item)
{
	return group_number(item) * group_size(item) + local_number(item);
}

static void compute(__u64 turns)
{
	/* A chain of multiplications takes the same time wherever it is placed. */
	for (__u64 value = 3; turns; turns--) {
		value *= value;
		__asm__ volatile("" : "+r"(value));
	}
}

static __u32 load(const __u32 *word)
{
	return __atomic_load_n(word, __ATOMIC_ACQUIRE);
}

static void increment(__u32 *word)
{
	__atomic_add_fetch(word, 1, __ATOMIC_RELEASE);
}

static __u64 start(__u64 dst, __u64 src, __u64 bytes)
{
	struct ferry_descriptor copy = {
		.src = src, .dst = dst, .line_bytes = bytes, .lines = 1, .planes = 1
	};

	return ferry_dma_start(&copy, 0, 1, 0);
}

static void finish(__u64 event)
{
	ferry_dma_wait(1, &event, 0);
}

KERNEL(empty)
{
}

KERNEL(add)
{
	__u64 first = global_number(item);

	for (__u64 i = first; i < first + group_size(item) && i < args->n; i++)
		words(args->out)[i] = words(args->a)[i] + words(args->b)[i];
}

KERNEL(spin)
{
	for (;;)
		compute(1);
}

KERNEL(delay)
{
	compute(args->n);
	increment(words(args->out));
}

KERNEL(await)
{
	if (args->out)
		increment(words(args->out));
	while (!load(words(args->a)))
		;
}

KERNEL(wild_store)
{
	*words(args->out) = 1;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static __attribute__((noinline)) void recurse(__u64 depth, const char *outer)
{
	char frame[256] = { 0 };

	if (depth)
		recurse(depth - 1, frame);
	__asm__ volatile("" : : "r"(frame), "r"(outer) : "memory");
}

KERNEL(stack_overflow)
{
	recurse(UINT64_MAX, NULL);
}

KERNEL(system_call)
{
	__u64 number = args->n;

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(args->a), "S"(args->b), "d"(0)
			 : "rcx", "r11", "memory");
}

KERNEL(bad_descriptor)
{
	finish(start(item->scratchpad, UINT64_MAX - 7, 64));
}

KERNEL(trap)
{
	__builtin_trap();
}

KERNEL(stream)
{
	__u64 at = group_number(item) * args->n * args->m;

	for (__u64 tile = 0; tile < args->n; tile++, at += args->m) {
		finish(start(item->scratchpad, args->a + at, args->m));
		compute(args->b);
		memcpy(words(args->out + at), words(item->scratchpad), args->m);
	}
}

KERNEL(stream_double)
{
	__u64 at = group_number(item) * args->n * args->m;
	__u64 event = start(item->scratchpad, args->a + at, args->m);

	for (__u64 tile = 0; tile < args->n; tile++, at += args->m) {
		__u64 next = 0;

		if (tile + 1 < args->n)
			next = start(item->scratchpad + (tile + 1) % 2 * args->m,
				     args->a + at + args->m, args->m);
		finish(event);
		compute(args->b);
		memcpy(words(args->out + at), words(item->scratchpad + tile % 2 * args->m),
		       args->m);
		event = next;
	}
}

KERNEL(rendezvous)
{
	increment(words(args->out));
	while (load(words(args->out)) < item->groups[0])
		;
}

KERNEL(chain)
{
	__u32 *mine = words(args->out) + group_number(item);
	__u32 before = 0;

	while (group_number(item) && !before)
		before = load(mine - 1);
	__atomic_store_n(mine, before + 1, __ATOMIC_RELEASE);
}

KERNEL(paced)
{
	__u32 *mine = words(args->out) + group_number(item);

	while (args->m && group_number(item) && !load(mine - 1))
		;
	if (!load(words(args->a)))
		compute(args->n);
	increment(mine);
}

KERNEL(count)
{
	static __u32 count;

	*words(args->out) = ++count;
}

KERNEL(math)
{
	const float *in = (const float *)words(args->a);

	*(float *)words(args->out) = powf(in[0], in[1]);
}

KERNEL(copy_loop)
{
	for (__u64 i = 0; i < args->n; i++)
		finish(start(item->scratchpad, args->a, args->m));
}

KERNEL(memcpy_loop)
{
	for (__u64 i = 0; i < args->n; i++) {
		memcpy(words(item->scratchpad), words(args->a), args->m);
		__asm__ volatile("" : : : "memory");
	}
}

KERNEL(ids)
{
	if (!memcmp(item, ferry_self(), sizeof(*item)))
		increment(words(args->out) + global_number(item));
}

static __u64 place(const struct ferry_item *item, __u64 address)
{
	return address < TEST_SCRATCHPAD_LIMIT ? item->scratchpad + address : address;
}

KERNEL(script)
{
	const struct test_step *steps = (const struct test_step *)words(args->a);
	__u64 events[TEST_SCRIPT_EVENTS] = { 0 };

	for (const struct test_step *step = steps; step < steps + args->n; step++) {
		struct ferry_descriptor copy = step->descriptor;
		__u64 *event = &events[step->slot];

		copy.src = place(item, copy.src);
		copy.dst = place(item, copy.dst);
		switch (step->action) {
		case TEST_START:
			*event = ferry_dma_start(&copy, *event, 1, 0);
			break;
		case TEST_WAIT:
			finish(*event);
			*event = 0;
			break;
		case TEST_WAIT_HANDLE:
			finish(step->descriptor.src);
			break;
		case TEST_FENCE:
			ferry_dma_fence(FERRY_FENCE_LOCAL | FERRY_FENCE_GLOBAL, 0);
			break;
		case TEST_BARRIER:
			ferry_barrier(FERRY_FENCE_LOCAL | FERRY_FENCE_GLOBAL, 0);
			break;
		default:
			if (!local_number(item))
				memcpy(words(copy.dst), words(copy.src), copy.line_bytes);
		}
	}
}

KERNEL(print)
{
	for (__u64 i = 0; i < args->n; i++) {
		__u32 *record = ferry_print_reserve(global_number(item), args->m);

		for (__u64 word = 0; record && word < args->m / sizeof(*record); word++)
			record[word] = global_number(item);
	}
}

KERNEL(rotate)
{
	__u32 *ring = words(item->scratchpad);
	__u32 self = local_number(item), value = self;

	for (__u64 turn = 0; turn < args->n; turn++) {
		ring[(self + 1) % group_size(item)] = value;
		ferry_barrier(FERRY_FENCE_LOCAL, 1);
		value = ring[self];
		ferry_barrier(FERRY_FENCE_LOCAL, 2);
	}
	words(args->out)[global_number(item)] = value;
}

KERNEL(barriers)
{
	for (__u64 left = args->n; left; left--)
		ferry_barrier(FERRY_FENCE_LOCAL, 1);
}

KERNEL(diverge)
{
	if (local_number(item) != args->n)
		ferry_barrier(FERRY_FENCE_LOCAL, 1);
	else if (args->m)
		ferry_barrier(FERRY_FENCE_LOCAL, 2);
}

KERNEL(private)
{
	__u32 array[TEST_PRIVATE_WORDS], sum = 0;

	for (int i = 0; i < TEST_PRIVATE_WORDS; i++)
		array[i] = global_number(item);
	__asm__ volatile("" : : "r"(array) : "memory");
	ferry_barrier(FERRY_FENCE_LOCAL, 1);
	for (int i = 0; i < TEST_PRIVATE_WORDS; i++)
		sum += array[i];
	words(args->out)[global_number(item)] = sum;
}
