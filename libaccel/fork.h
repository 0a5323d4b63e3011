/* SPDX-License-Identifier: MIT */
/*
 * Telling a process's own objects from those that it inherited through fork().
 *
 * An inherited object shares its files with the parent, and lacks its threads. So
 * releasing it does nothing: a child's exit handlers can neither hang nor harm the parent.
 */
#ifndef ACCEL_FORK_H
#define ACCEL_FORK_H

/* How many forks lie between this process and the one that loaded the library. */
extern unsigned int fork_generation;

#define is_inherited(object) ((object)->generation != fork_generation)

#endif /* ACCEL_FORK_H */
