/* SPDX-License-Identifier: MIT */
/* The ways to spoil the test image. Both the cores and libaccel must refuse each of them. */
#ifndef TEST_DAMAGE_H
#define TEST_DAMAGE_H

#include <linux/types.h>

/**
 * struct damage - What was done to an image.
 * @name: It completes "an image with", or is NULL if nothing was done.
 * @reason: Words that libaccel's refusal holds.
 */
struct damage {
	const char *name;
	const char *reason;
};

/* Spoil an aligned copy of the test image in the way numbered @which, from 0. */
struct damage damage_image(int which, void *image, __u64 *size);

#endif /* TEST_DAMAGE_H */
