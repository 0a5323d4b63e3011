/* SPDX-License-Identifier: MIT */
#ifndef FERRY_MAILBOX_H
#define FERRY_MAILBOX_H

#include "ferry_crash.h"
#include "ferry_hw.h"

/**
 * DOC: The firmware process
 *
 * The model runs each context's cores as one process, with no argument and no
 * environment. It has two descriptors, both memfds sealed against shrinking.
 * ``FERRY_FD_MAILBOX`` holds a &struct ferry_mailbox. ``FERRY_FD_MEMORY`` is the
 * device window from its first byte, which the firmware maps at the window's
 * own address; an access beyond the file's end is a fault. The firmware closes
 * every descriptor before it runs a kernel, and dies with the thread that
 * spawned it.
 *
 * The model fills in the configuration before the spawn. For each launch it
 * writes the packet, posts ``request``, and waits until ``done`` has the same
 * count; it need not wait for the process to start first. After a fault, or if
 * it cannot start, the firmware sets ``cause``, posts ``done`` and exits.
 *
 * Before it reports a fault, the core that has it fills in ``crash`` and its own
 * element of ``stops``. To learn where a launch hangs, the model queues one
 * ``FERRY_HALT_SIGNAL`` for each core. A core that takes it fills in its stop,
 * posts ``halted``, and never runs again.
 *
 * Priorities act in two ways. While ``held`` is set, a core that would start a
 * group waits for ``released`` to be posted. Once ``yield`` is set, the cores
 * stop between groups, fill in ``rest`` and post ``done``; the model later posts
 * the same launch again, with that ``rest``.
 *
 * On the host's cores, kernels can write the whole mailbox, so the model trusts none of it.
 */
#define FERRY_MAILBOX_VERSION 3

#define FERRY_FD_MAILBOX 3
#define FERRY_FD_MEMORY 4

#define FERRY_HALT_SIGNAL SIGRTMIN

#define FERRY_MAX_CORES 256
#define FERRY_CACHE_LINE 64

/* Long enough to bridge back-to-back launches, and far below an idle period. */
#define FERRY_SPIN_NS 100000

/**
 * struct ferry_signal - A counter that one side raises and the other waits on.
 * @count: The times that it was posted.
 * @sleepers: The waiters that must be woken, with a futex or a doorbell.
 */
struct ferry_signal {
	_Alignas(FERRY_CACHE_LINE) __u32 count;
	__u32 sleepers;
};

/**
 * struct ferry_progress - One core's count, on a cache line of its own.
 * @groups: The groups that it has finished, modulo 2^32.
 */
struct ferry_progress {
	_Alignas(FERRY_CACHE_LINE) __u32 groups;
};

/**
 * struct ferry_rest - The groups that a launch had not started when it yielded.
 * @groups: How many they are. It is 0 for a launch that is new, or has ended,
 *	and the other fields then mean nothing. The model reads only this one.
 * @next_group: They are the groups from this linear number on, and @batches.
 * @batch_count: The length of @batches.
 * @batches: Runs of groups that cores had taken and gave back, highest first.
 * @batches.first: The linear number of a run's first group.
 * @batches.count: Its length.
 */
struct ferry_rest {
	__u64 groups;
	__u64 next_group;
	__u32 batch_count;
	struct {
		__u64 first;
		__u64 count;
	} batches[FERRY_MAX_CORES];
};

/**
 * struct ferry_mailbox - What the model and a firmware process share.
 * @version: ``FERRY_MAILBOX_VERSION``.
 * @parent: The model's process id.
 * @chip: The configuration.
 * @request: Counts the launches that the model has posted.
 * @done: Counts those that have ended.
 * @cause: An &enum ferry_cause, set before @done is posted.
 * @address: The address at fault.
 * @released: Counts the times that @held was cleared.
 * @held: Another context's launch needs the cores.
 * @yield: Another launch of this context does.
 * @launch: The packet, whose fields the model has checked.
 * @args: The rest of the packet.
 * @progress: For the watchdog, which sums it over the cores.
 * @rest: What is left of the launch.
 * @memory_bytes: How much of the device window was in use when the launch was posted.
 * @perf_map: Part of the configuration: the firmware is to name its kernels for
 *	Linux's perf, and keeps one descriptor to write them to.
 * @halted: Counts the cores that have halted.
 * @crash: What the cores know of the access at fault.
 * @stops: Where each core stood.
 * @posted_ns: The chip's time when the launch was posted, for cores with another clock.
 * @debugged: Part of the configuration: a debugger is attached to the cores' emulator.
 */
struct ferry_mailbox {
	__u32 version;
	__s32 parent;
	struct ferry_chip_info chip;
	struct ferry_signal request;
	struct ferry_signal done;
	__u32 cause;
	__u64 address;
	struct ferry_signal released;
	__u32 held;
	__u32 yield;
	struct ferry_launch launch;
	__u8 args[FERRY_MAX_ARGS_BYTES];
	struct ferry_progress progress[FERRY_MAX_CORES];
	struct ferry_rest rest;
	__u64 memory_bytes;
	__u32 perf_map;
	struct ferry_signal halted;
	struct ferry_crash crash;
	struct ferry_stop stops[FERRY_MAX_CORES];
	__u64 posted_ns;
	__u32 debugged;
};

/* How a program on Linux posts and waits. It is the model's, and is installed beside this header. */
#if defined(__linux__) && __has_include("ferry_signal.h")
#include "ferry_signal.h"
#endif

#endif /* FERRY_MAILBOX_H */
