/* SPDX-License-Identifier: MIT */
#ifndef DRIVER_FUZZ_WORLD_H
#define DRIVER_FUZZ_WORLD_H

/*
 * What a worker process remembers of the objects that it has made. The tables are
 * small, so that calls often meet on one object, and an entry may be stale.
 *
 * A thread holds the world's lock for a whole step, except during system calls. So
 * the threads race in the kernel, and not on the tables.
 */

#include "client.h"
#include "dice.h"

#define DEVICES 2
/* The descriptors that a process keeps of each kind. */
#define SLOTS 3
#define WINDOWS 6
#define WINDOW_PAGES 16
#define WINDOW_BYTES (WINDOW_PAGES * PAGE)

enum fd_kind {
	FD_CONTEXT,
	FD_DMABUF,
	FD_SYNC_FILE,
	FD_SYNCOBJ,
	FD_KINDS
};

struct known_buffer {
	uint32_t handle;
	uint64_t address;
	uint64_t size;
	uint64_t mmap_offset;
};

struct known_queue {
	uint32_t id;
	bool long_running;
	uint64_t point;
	uint64_t mmap_offset;
};

struct known_syncobj {
	uint32_t handle;
	uint64_t point;
};

struct context {
	/* Where the chip sees the shared packets, and the test kernels. */
	uint64_t packets;
	uint64_t image;
	struct known_buffer buffers[4];
	struct known_queue queues[4];
	struct known_syncobj syncobjs[3];
};

/* The entry of a table to give to a new object: one whose key is 0, or else any. */
#define entry_for_new(table, key)                               \
	({                                                      \
		size_t index_ = roll(COUNT_OF(table));          \
		for (size_t i_ = 0; i_ < COUNT_OF(table); i_++) \
			index_ = (table)[i_].key ? index_ : i_; \
		&(table)[index_];                               \
	})

extern struct context contexts[SLOTS];
/* Whether to print each ioctl. */
extern bool verbose;

/* Before the first fork: reserve the windows. */
void world_create(void);
void world_lock(void);
void world_unlock(void);

/* Evaluate a system call without the lock. The result is a negative errno on failure. */
#define unlocked(system_call)                             \
	({                                                \
		long result_;                             \
		world_unlock();                           \
		result_ = (long)(system_call);            \
		result_ = result_ < 0 ? -errno : result_; \
		world_lock();                             \
		result_;                                  \
	})

/* Each slot has a fixed descriptor, so a stale one can only name another object of the fuzzer. */
int slot_fd(enum fd_kind kind, unsigned int slot);
int any_fd(enum fd_kind kind);
int context_fd(const struct context *context);
/* Move a new descriptor to a slot, which closes what was there. */
void keep_fd(enum fd_kind kind, unsigned int slot, int fd);

/* One of the address ranges that are set aside for mappings. */
char *any_window(void);

#define call(fd, request, args) named_call(fd, request, #request, args)
/* The same, with an argument that is sometimes damaged. */
#define rough_call(fd, request, args) \
	(maybe_damage(args, sizeof(*(args))), named_call(fd, request, #request, args))
/* Return 0 or a negative errno. End the process if Ferry gives one that it does not document. */
int named_call(int fd, unsigned long request, const char *name, void *args);

#endif /* DRIVER_FUZZ_WORLD_H */
