// SPDX-License-Identifier: MIT
/* The reader of chip files, on a good file with a few bytes overwritten. */
#include <sys/mman.h>
#include <unistd.h>

#include "chip_file.h"
#include "fuzz.h"

#define MAX_EDITS 4
#define GOOD                                                                       \
	"# A chip\n[chip]\nversion=1\nname=a b\ncores=16\nscratchpad = 64 KiB\r\n" \
	"clock=1.5GHz\n[memory]\nburst=32 ; bytes\ncache=4K\n[dma]\nmode=blocking\nlatency=1us\n"

/* What is accepted has to come back the same from its list of settings. */
static bool read_text(const void *text, size_t size)
{
	int fd = memfd_create("chip", 0);
	struct ferry_chip_spec spec, again;
	char path[32], *error = NULL, *settings;
	bool accepted;

	fuzz_check(fd >= 0 && write(fd, text, size) == (ssize_t)size);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	ferry_chip_defaults(&spec);
	accepted = ferry_chip_read(&spec, path, &error);
	close(fd);
	fuzz_check(accepted || strstr(error, path));
	free(error);
	if (!accepted)
		return false;

	settings = ferry_chip_settings(&spec);
	ferry_chip_defaults(&again);
	fuzz_check(ferry_chip_set(&again, settings, &error));
	fuzz_check(!memcmp(&spec, &again, sizeof(spec)));
	free(settings);
	return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { data, size };
	int edits = (int)take(&input, 1) % (MAX_EDITS + 1);
	char text[] = GOOD;

	for (int i = 0; i < edits; i++) {
		size_t at = take(&input, 1) % strlen(GOOD);

		text[at] = (char)take(&input, 1);
	}
	fuzz_check(read_text(text, strlen(GOOD)) || edits);
	read_text(data, size);
	return 0;
}
