// SPDX-License-Identifier: MIT
/* Steps on the process's mappings. They all stay inside the windows, and leave no hole there. */
#include <sys/mman.h>
#include <unistd.h>

#include "steps.h"

struct range {
	char *start;
	size_t size;
};

static struct range any_range(void)
{
	char *window = any_window();
	size_t first = one_in(2) ? 0 : roll(WINDOW_PAGES);
	size_t pages = one_in(2) ? 1 : 1 + roll(WINDOW_PAGES - first);

	return (struct range){ window + first * PAGE, pages * PAGE };
}

static int any_protection(void)
{
	static const int protections[] = { PROT_NONE, PROT_READ, PROT_READ, PROT_READ | PROT_WRITE,
					   PROT_READ | PROT_WRITE };

	return ANY_OF(protections);
}

/* Replacing pages unmaps them as munmap() does. */
static void unmap(struct range range)
{
	must(unlocked(mmap(range.start, range.size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0)) > 0);
}

/* Map a buffer, a status ring or a dma-buf. */
void step_map(struct context *context)
{
	int flags = MAP_FIXED | (one_in(16) ? MAP_PRIVATE : MAP_SHARED);
	int fd = context_fd(context), protection = any_protection();
	struct range range = any_range();
	uint64_t offset = one_in(8) ? PAGE : 0;

	if (one_in(3))
		fd = any_fd(FD_DMABUF);
	else if (one_in(3))
		offset += ANY_OF(context->queues).mmap_offset;
	else
		offset += ANY_OF(context->buffers).mmap_offset;
	if (unlocked(mmap(range.start, range.size, protection, flags, fd, (off_t)offset)) < 0)
		unmap(range);
}

/* Split, protect, empty or remove a part of whatever is mapped. */
void step_reshape(struct context *context)
{
	struct range range = any_range();
	int protection = any_protection();

	if (one_in(3))
		unmap(range);
	else if (one_in(2))
		(void)unlocked(mprotect(range.start, range.size, protection));
	else
		(void)unlocked(madvise(range.start, range.size, MADV_DONTNEED));
}

/* The kernel does the touching, so a page that cannot be reached gives EFAULT and no signal. */
void step_touch(struct context *context)
{
	int scratch = memfd_create("scratch", 0);
	struct range range = any_range();

	must(scratch >= 0);
	(void)unlocked(pwrite(scratch, range.start, range.size, 0));
	if (one_in(2))
		(void)unlocked(pread(scratch, range.start, range.size, 0));
	close(scratch);
}
