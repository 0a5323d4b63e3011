/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_RIG_H
#define FIRMWARE_RIG_H

/* Stands in for the model, so that the firmware is tested through its mailbox alone. */

#include <stdint.h>

#include "ferry_core.h"
#include "ferry_signal.h"
#include "test_image.h"

#define RIG_WINDOW 0x200000000000ULL
#define RIG_WINDOW_BYTES (1ULL << 34)
#define RIG_MEMORY_BYTES (64UL << 20)
#define RIG_SCRATCHPAD_BYTES (256U << 10)

/* Device memory has the same addresses here as on the cores, so one rig runs at a time. */
struct rig {
	struct ferry_mailbox *mailbox;
	pid_t pid;
	__u64 used;
	struct ferry_buffer_ref image;
};

/* The program that rig_start() runs, from the tests' directory. */
extern const char *rig_firmware;

/* Of @config, only the cores and the DMA settings are used. */
void rig_start(struct rig *rig, struct ferry_chip_info config);
void rig_stop(struct rig *rig);

/* Zeroed device memory. */
void *rig_alloc(struct rig *rig, size_t bytes);

/* A one-dimensional launch from the test image. */
struct ferry_launch rig_launch(const struct rig *rig, __u64 entry, __u64 groups, __u32 items,
			       __u32 flags);

void rig_post(struct rig *rig, const struct ferry_launch *launch, struct test_args args);

/* Wait for the launch that was posted, and return its cause. */
__u32 rig_wait(struct rig *rig);

__u32 rig_run(struct rig *rig, struct ferry_launch launch, struct test_args args);

static inline __u64 address_of(const void *pointer)
{
	return (uintptr_t)pointer;
}

#endif /* FIRMWARE_RIG_H */
