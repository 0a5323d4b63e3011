// SPDX-License-Identifier: MIT
/* Usage: faults-reports IMAGE... What a libaccel program is told of the kernels in faulty.cl. */
#include <elf.h>

#include "fixture.h"

#define BUFFER_BYTES (8 * KIB)
#define FAR_INDEX 100000000
#define GROUPS 3
#define DAMAGED_IMAGES 40

/* A context in which one kernel has failed. */
struct wreck {
	struct rig rig;
	struct accel_buffer *buffers[2];
	int error;
	char last_error[1024];
	const char *report;
};

static void crash(struct wreck *wreck, const void *file, size_t size, const char *name)
{
	const struct accel_grid grid = { .dimensions = 1,
					 .groups = { GROUPS },
					 .local_size = { 8 } };
	const int64_t index = FAR_INDEX;
	struct accel_kernel *kernel;
	struct accel_image *image;

	rig_open(&wreck->rig, 0);
	for (int i = 0; i < 2; i++)
		wreck->buffers[i] = rig_buffer(&wreck->rig, BUFFER_BYTES, 0);
	must(accel_image_create(wreck->rig.context, file, size, &image));
	must(accel_kernel_create(image, name, &kernel));
	for (int i = 0; i < 2; i++)
		must(accel_kernel_set_buffer(kernel, i, wreck->buffers[i], 0));
	must(accel_kernel_set_value(kernel, 2, &index, sizeof(index)));
	must(accel_async_launch_kernel(wreck->rig.queue, kernel, &grid, sizeof(grid), NULL));
	accel_kernel_destroy(kernel);
	accel_image_destroy(image);

	wreck->error = accel_queue_finish(wreck->rig.queue);
	snprintf(wreck->last_error, sizeof(wreck->last_error), "%s", accel_last_error());
	wreck->report = accel_context_get_report(wreck->rig.context);
}

static void clear(struct wreck *wreck)
{
	for (int i = 0; i < 2; i++)
		accel_buffer_destroy(wreck->buffers[i]);
	rig_close(&wreck->rig);
}

static void says(const char *what, const char *text, const char *words)
{
	if (!tap_ok(strstr(text, words), "%s says: %s", what, words))
		tap_diag("%s", text);
}

static void test_read(const void *file, size_t size)
{
	static const char *const lines[] = {
		"a read in work-group (2,0,0)",
		"at line 4 of faulty.h: return from[index];",
		"called from line 6 of faulty.cl: second[0] = fetch(",
		"offset 399991808 of buffer 'second', which has 8192 bytes",
		"ferry check",
	};
	struct accel_fault fault;
	struct wreck wreck;

	crash(&wreck, file, size, "reads");
	tap_eq(wreck.error, -EIO, "a read faults");
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		says("the report", wreck.report, lines[i]);
		says("accel_last_error()", wreck.last_error, lines[i]);
	}
	must(accel_context_get_fault(wreck.rig.context, &fault, sizeof(fault)));
	says("the fault's message", fault.message,
	     "a read at line 4 of faulty.h in work-group (2,");
	clear(&wreck);
}

static void test_flood(const void *file, size_t size)
{
	struct wreck wreck;
	int32_t words[2];

	crash(&wreck, file, size, "floods");
	says("the report", wreck.report, "a write in");
	says("the report", wreck.report, "at line 13 of faulty.cl: *at = -1;");

	must(accel_buffer_salvage(wreck.buffers[0], 0, &words[0], sizeof(words[0])));
	must(accel_buffer_salvage(wreck.buffers[1], BUFFER_BYTES - sizeof(words[1]), &words[1],
				  sizeof(words[1])));
	tap_ok(words[0] == 77 && words[1] == -1, "buffers can be salvaged as the kernel left them");
	refused(accel_buffer_salvage(wreck.buffers[0], BUFFER_BYTES, words, 1), -EINVAL, "pass",
		"but not past their end");
	refused(accel_buffer_salvage(wreck.buffers[0], 0, NULL, 1), -EFAULT, "not all mapped",
		"nor to NULL");
	clear(&wreck);
}

static void test_hang(const void *file, size_t size)
{
	struct wreck wreck;

	crash(&wreck, file, size, "hangs");
	tap_eq(wreck.error, -ETIMEDOUT, "a loop times out");
	says("the report", wreck.report, "stood in work-group (0,0,0)");
	says("the report", wreck.report, " line 18 of faulty.cl: while (!first[0])");
	clear(&wreck);
}

static void test_healthy(void)
{
	struct accel_buffer *buffer;
	struct rig rig;
	char byte;

	rig_open(&rig, 0);
	buffer = rig_buffer(&rig, 1, 0);
	tap_ok(!*accel_context_get_report(rig.context), "a healthy context has no report");
	refused(accel_buffer_salvage(buffer, 0, &byte, 1), -EBUSY, "has not failed",
		"and nothing to salvage");
	accel_buffer_destroy(buffer);
	rig_close(&rig);
}

/* Overwrite @count random bytes of each section that starts with ".debug", or with 0 rename it. */
static void damage(char *file, uint64_t seed, int count)
{
	const Elf64_Ehdr *elf = (const void *)file;
	const Elf64_Shdr *sections = (const void *)(file + elf->e_shoff);

	for (unsigned int i = 0; i < elf->e_shnum; i++) {
		char *name = file + sections[elf->e_shstrndx].sh_offset + sections[i].sh_name;

		if (strncmp(name, ".debug", strlen(".debug")) != 0)
			continue;
		if (!count)
			name[1] = 'x';
		for (int left = count; left; left--)
			file[sections[i].sh_offset + random_below(&seed, sections[i].sh_size)] =
				(char)random_below(&seed, UINT8_MAX + 1);
	}
}

static void test_without_lines(const char *path)
{
	unsigned int sound = 0;

	for (int count = 0; count <= DAMAGED_IMAGES; count++) {
		struct wreck wreck;
		size_t size;
		char *file = read_file(path, &size);

		damage(file, count + 1, (count + 7) / 8);
		crash(&wreck, file, size, "reads");
		if (!count)
			says("an image with no lines", wreck.report, "has no line for it");
		sound += strstr(wreck.report, "a read in work-group (2,0,0)") &&
			 strstr(wreck.report, "of buffer 'second'") &&
			 !strchr(wreck.report, '\033');
		clear(&wreck);
		free(file);
	}
	tap_eq(sound, DAMAGED_IMAGES + 1, "with damaged lines, the group and the buffer are named");
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		size_t size;
		void *file = read_file(argv[i], &size);

		test_read(file, size);
		test_flood(file, size);
		test_hang(file, size);
		free(file);
	}
	test_healthy();
	test_without_lines(argv[1]);
	return tap_done();
}
