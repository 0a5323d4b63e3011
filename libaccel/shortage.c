// SPDX-License-Identifier: MIT
/* Finding out what the process has run short of, where the failure itself does not say. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "util.h"

/* More than what comes with a large mapping, such as a thread's stack. */
#define SPARE_BYTES (64 * BYTES_PER_MIB)

bool lacks_descriptors(void)
{
	int pair[2];

	if (pipe2(pair, O_CLOEXEC))
		return true;
	close(pair[0]);
	close(pair[1]);
	return false;
}

bool lacks_address_space(uint64_t bytes)
{
	void *area = mmap(NULL, bytes + SPARE_BYTES, PROT_NONE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (area == MAP_FAILED)
		return true;
	munmap(area, bytes + SPARE_BYTES);
	return false;
}

bool address_space_is_limited(void)
{
	struct rlimit limit;

	return !getrlimit(RLIMIT_AS, &limit) && limit.rlim_cur != RLIM_INFINITY;
}
