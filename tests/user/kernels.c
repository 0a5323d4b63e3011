// SPDX-License-Identifier: MIT
/* Usage: user-kernels IMAGE... Finds, describes and launches the kernels of kernels.cl. */
#include <pthread.h>

#include "ferry_kernels.h"
#include "fixture.h"

#define BUFFER_BYTES (32 * KIB)
#define THREADS 4
#define LAUNCHES 200
/* The variable "own" of the kernel "locals". */
#define OWN_BYTES 16
#define INT4_BYTES 16

static struct rig rig;
static struct accel_image *image;

static struct accel_kernel *find(const char *name)
{
	struct accel_kernel *kernel;

	must(accel_kernel_create(image, name, &kernel));
	return kernel;
}

/* Find a kernel, and give it a new buffer as its first argument. */
static struct accel_kernel *find_with_buffer(const char *name, struct accel_buffer **out)
{
	struct accel_kernel *kernel = find(name);

	*out = rig_buffer(&rig, BUFFER_BYTES, 0);
	must(accel_kernel_set_buffer(kernel, 0, *out, 0));
	return kernel;
}

static void release(struct accel_kernel *kernel, struct accel_buffer *out)
{
	accel_kernel_destroy(kernel);
	accel_buffer_destroy(out);
}

static int set_int(struct accel_kernel *kernel, unsigned int index, int32_t value)
{
	return accel_kernel_set_value(kernel, index, &value, sizeof(value));
}

static struct accel_grid one_group(uint32_t items)
{
	return (struct accel_grid){ .dimensions = 1, .groups = { 1 }, .local_size = { items } };
}

static int launch(struct accel_kernel *kernel, struct accel_grid grid)
{
	return accel_async_launch_kernel(rig.queue, kernel, &grid, sizeof(grid), NULL);
}

static void test_description(void)
{
	struct accel_kernel *kernel = find("values");
	struct accel_kernel_info info;
	struct accel_arg_info arg;
	char text[256] = "";
	unsigned int count = 0;

	while (accel_image_kernel_name(image, count))
		count++;
	tap_eq(count, 8, "the image lists its kernels");
	must(accel_kernel_get_info(kernel, &info, sizeof(info)));
	tap_ok(!strcmp(info.name, "values") && !info.formats && !info.local_size[0] &&
		       !info.scratchpad_bytes,
	       "a kernel is described");
	for (unsigned int i = 0; i < info.arg_count; i++) {
		must(accel_kernel_get_arg_info(kernel, i, &arg, sizeof(arg)));
		sprintf(text + strlen(text), "%s:%c%u ", arg.name, "vblps"[arg.kind], arg.bytes);
	}
	if (!tap_ok(!strcmp(text, "out:b0 c:v1 l:v8 v:v16 r:v24 table:b0 maybe:b0 "),
		    "and so are its arguments"))
		tap_diag("%s", text);
	refused(accel_kernel_get_arg_info(kernel, 7, &arg, sizeof(arg)), -EINVAL, "it takes 7",
		"an argument past the last");
	accel_kernel_destroy(kernel);
	refused(accel_kernel_create(image, "ad", &kernel), -ENOENT, "values, add, ids",
		"an unknown name lists the kernels");
	refused(accel_kernel_create(image, "large_argument", &kernel), -ENOSPC, "in a buffer",
		"arguments that no launch can hold");
}

static void test_values(void)
{
	const struct {
		int8_t tag;
		/* As in OpenCL C. An i386 host would align it to 4. */
		_Alignas(sizeof(int64_t)) int64_t big;
		int16_t small;
	} record = { 1, 1LL << 40, 30 };
	const int64_t wide = -(1LL << 50), want[] = { -3, wide, 321, (1LL << 40) + 31, 8, 1 };
	const int32_t numbers[] = { 5, 6, 7, 8 };
	const float vector[4] = { 1, 2, 3 };
	const int8_t narrow = -3;
	struct accel_buffer *out, *table = rig_buffer(&rig, sizeof(numbers), 0);
	struct accel_kernel *kernel = find_with_buffer("values", &out);
	int64_t got[ARRAY_SIZE(want)];

	rig_write(&rig, table, numbers, sizeof(numbers));
	must(accel_kernel_set_value(kernel, 1, &narrow, sizeof(narrow)));
	must(accel_kernel_set_value(kernel, 2, &wide, sizeof(wide)));
	must(accel_kernel_set_value(kernel, 3, vector, sizeof(vector)));
	must(accel_kernel_set_value(kernel, 4, &record, sizeof(record)));
	must(accel_kernel_set_buffer(kernel, 5, table, 2 * sizeof(*numbers)));
	must(accel_kernel_set_buffer(kernel, 6, NULL, 0));
	accel_buffer_destroy(table);
	must(launch(kernel, one_group(1)));
	rig_read(&rig, out, got, sizeof(got));
	tap_ok(!memcmp(got, want, sizeof(want)),
	       "scalars, a vector, a structure, a released buffer at an offset and NULL arrive");
	release(kernel, out);
}

static void test_bad_arguments(void)
{
	struct accel_buffer *out, *host = rig_buffer(&rig, KIB, ACCEL_BUFFER_HOST), *foreign;
	struct accel_kernel *kernel = find_with_buffer("locals", &out);
	struct accel_grid grid = one_group(1);
	struct rig other;

	rig_open(&other, 0);
	foreign = rig_buffer(&other, KIB, 0);
	refused(launch(kernel, grid), -EINVAL, "argument 1 ('bytes') of kernel 'locals' is not set",
		"an unset argument");
	refused(set_int(kernel, 5, 0), -EINVAL, "no argument 5", "a bad index");
	refused(set_int(kernel, 0, 0), -EINVAL, "accel_kernel_set_buffer", "a value for a buffer");
	refused(accel_kernel_set_buffer(kernel, 1, out, 0), -EINVAL, "accel_kernel_set_local",
		"a buffer for a local pointer");
	refused(accel_kernel_set_local(kernel, 2, 4), -EINVAL, "accel_kernel_set_value",
		"a local size for a value");
	refused(accel_kernel_set_value(kernel, 2, &grid, 8), -EINVAL, "takes 4 bytes, not 8",
		"a value of the wrong size");
	refused(accel_kernel_set_value(kernel, 2, NULL, 4), -EINVAL, "NULL", "no value");
	refused(accel_kernel_set_local(kernel, 1, 0), -EINVAL, "at least 1", "no local memory");
	refused(accel_kernel_set_buffer(kernel, 0, host, 0), -EINVAL, "host buffer", "host memory");
	refused(accel_kernel_set_buffer(kernel, 0, foreign, 0), -EINVAL, "another context",
		"another context's buffer");
	refused(accel_kernel_set_buffer(kernel, 0, out, BUFFER_BYTES + 4), -EINVAL, "offset",
		"an offset past the end");
	refused(accel_kernel_set_buffer(kernel, 0, out, 2), -EINVAL, "multiple of 4",
		"a misaligned offset");
	release(kernel, out);

	kernel = find_with_buffer("ids", &out);
	refused(accel_async_launch_kernel(other.queue, kernel, &grid, sizeof(grid), NULL), -EINVAL,
		"own context", "another context's queue");
	release(kernel, out);
	accel_buffer_destroy(host);
	accel_buffer_destroy(foreign);
	rig_close(&other);
}

static void test_grids(void)
{
	static const uint32_t sizes[][2] = { { 1, 1 }, { 7, 3 }, { 64, 16 } };
	static int32_t got[BUFFER_BYTES / sizeof(int32_t)];
	struct accel_grid grid = { .dimensions = 2, .groups = { 3, 2 }, .global_offset = { 5, 9 } };
	struct accel_buffer *out;
	struct accel_kernel *kernel = find_with_buffer("ids", &out);

	refused(launch(kernel, grid), -EINVAL, "any local size", "no local size");
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		uint32_t width = grid.groups[0] * sizes[i][0];
		uint32_t count = width * grid.groups[1] * sizes[i][1], right = 0;

		memcpy(grid.local_size, sizes[i], sizeof(sizes[i]));
		must(launch(kernel, grid));
		rig_read(&rig, out, got, sizeof(got));
		for (uint32_t at = 0; at < count; at++)
			right += got[at] == (int32_t)(1000 * (at / width + 9) + at % width + 5);
		tap_eq(right, count, "one image serves groups of %u by %u", sizes[i][0],
		       sizes[i][1]);
	}
	grid.last_size[0] = 65;
	refused(launch(kernel, grid), -EINVAL, "more than the local size",
		"too large a last group");
	grid.last_size[0] = 3;
	must(launch(kernel, grid));
	rig_read(&rig, out, got, sizeof(got));
	tap_eq(got[2 * 64 + 3], 10005, "a row ends with a smaller group");
	refused(launch(kernel, one_group(rig.info.max_group_size + 1)), -EINVAL, "work-items",
		"too large a group");
	grid.dimensions = 4;
	refused(launch(kernel, grid), -EINVAL, "dimensions", "four dimensions");
	grid.flags = 1U << 31;
	refused(launch(kernel, grid), -EINVAL, "flags", "an unknown flag");
	release(kernel, out);

	kernel = find_with_buffer("fixed", &out);
	refused(launch(kernel, one_group(4)), -EINVAL, "local size 4,2,1, and the grid has 4,1,1",
		"another local size than the kernel's");
	must(launch(kernel, (struct accel_grid){ .dimensions = 2, .groups = { 1, 1 } }));
	tap_eq(rig_word(&rig, out), 42, "zeros stand for the kernel's local size");
	grid = (struct accel_grid){ .dimensions = 2, .groups = { 1, 1 }, .last_size = { 3 } };
	refused(launch(kernel, grid), -EINVAL, "uniform work-groups", "a smaller group than that");
	release(kernel, out);

	kernel = find_with_buffer("large_stack", &out);
	refused(launch(kernel, one_group(1024)), -ENOSPC, "stack", "too much private memory");
	release(kernel, out);
}

static void test_locals(void)
{
	uint32_t room = rig.info.scratchpad_bytes - OWN_BYTES;
	int32_t vectors = (int32_t)(room - 1) / INT4_BYTES / 8 * 8;
	int32_t bytes = (int32_t)room - vectors * INT4_BYTES;
	struct accel_buffer *out;
	struct accel_kernel *kernel = find_with_buffer("locals", &out);
	struct accel_kernel_info info;

	must(accel_kernel_set_local(kernel, 1, bytes));
	must(set_int(kernel, 2, bytes));
	must(accel_kernel_set_local(kernel, 3, (uint64_t)vectors * INT4_BYTES));
	must(set_int(kernel, 4, vectors));
	must(accel_kernel_get_info(kernel, &info, sizeof(info)));
	tap_eq(info.scratchpad_bytes, rig.info.scratchpad_bytes, "local arguments take no padding");
	must(launch(kernel, one_group(1)));
	tap_eq(rig_word(&rig, out), rig.info.scratchpad_bytes, "and can fill the whole scratchpad");

	must(accel_kernel_set_local(kernel, 1, bytes + 1));
	refused(launch(kernel, one_group(1)), -ENOSPC, "--scratchpad", "one byte more");
	must(accel_kernel_set_local(kernel, 1, 1ULL << 63));
	must(accel_kernel_set_local(kernel, 3, 1ULL << 63));
	refused(launch(kernel, one_group(1)), -ENOSPC, "--scratchpad", "sizes whose sum wraps");
	release(kernel, out);
}

static void test_printf(void)
{
	struct accel_buffer *out;
	struct accel_kernel *kernel = find_with_buffer("prints", &out);
	struct accel_grid grid = one_group(1);
	struct ferry_log log;

	refused(launch(kernel, grid), -EINVAL, "ACCEL_GRID_DISCARD_PRINTF",
		"a kernel whose output would be lost");
	grid.flags = ACCEL_GRID_DISCARD_PRINTF;
	must(launch(kernel, grid));
	tap_eq(rig_word(&rig, out), 5, "runs when that is asked for");

	grid.flags = 0;
	grid.print = rig_buffer(&rig, KIB, 0);
	must(launch(kernel, grid));
	rig_read(&rig, grid.print, &log, sizeof(log));
	tap_ok(log.used && !log.lost, "or leaves its records in a print buffer");
	accel_buffer_destroy(grid.print);
	release(kernel, out);
}

static void *launch_many(void *kernel)
{
	for (int i = 0; i < LAUNCHES; i++) {
		must(set_int(kernel, 1, 3));
		must(launch(kernel, one_group(1)));
	}
	return NULL;
}

static void test_threads(void)
{
	struct accel_buffer *out;
	struct accel_kernel *kernel = find_with_buffer("add", &out);
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		tap_require(!pthread_create(&threads[i], NULL, launch_many, kernel));
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	tap_eq(rig_word(&rig, out), 3 * THREADS * LAUNCHES, "threads share a kernel");
	release(kernel, out);
}

/* This releases the image. */
static void test_lifetimes(void)
{
	struct accel_buffer *out, *dropped = rig_buffer(&rig, BUFFER_BYTES, 0), *next;
	struct accel_kernel *kernel = find_with_buffer("add", &out);
	struct gate gate;

	accel_image_destroy(image);
	gate_close(&gate, &rig);
	for (int term = 1; term <= LAUNCHES; term++) {
		must(set_int(kernel, 1, term));
		must(launch(kernel, one_group(1)));
	}
	must(accel_kernel_set_buffer(kernel, 0, dropped, 0));
	must(launch(kernel, one_group(1)));
	release(kernel, dropped);
	next = rig_buffer(&rig, BUFFER_BYTES, 0);
	gate_open(&gate);

	tap_eq(rig_word(&rig, out), LAUNCHES * (LAUNCHES + 1) / 2,
	       "waiting launches keep their own arguments, and outlast the kernel and image");
	tap_eq(rig_word(&rig, next), 0, "and a released buffer is not reused under them");
	accel_buffer_destroy(out);
	accel_buffer_destroy(next);
}

/* Create an image with one word of its table changed, @offset bytes from the table's start. */
static int create_with(void *data, size_t size, size_t offset, uint32_t value)
{
	static const struct ferry_abi_note abi = FERRY_ABI_NOTE_INIT;
	char *word = (char *)memmem(data, size, &abi, sizeof(abi)) + sizeof(abi) +
		     offsetof(struct ferry_abi_note, major) + offset;
	struct accel_image *made = NULL;
	uint32_t old;
	int error;

	memcpy(&old, word, sizeof(old));
	memcpy(word, &value, sizeof(value));
	error = accel_image_create(rig.context, data, size, &made);
	accel_image_destroy(made);
	memcpy(word, &old, sizeof(old));
	return error;
}

static void test_tables(void *data, size_t size)
{
	const size_t record = sizeof(struct ferry_kernel_table);

	refused(create_with(data, size, offsetof(struct ferry_kernel_table, version), 9), -EINVAL,
		"version 9", "a table from the future");
	refused(create_with(data, size, offsetof(struct ferry_kernel_table, kernels), UINT32_MAX),
		-EINVAL, "damaged kernel table", "a table with too many kernels");
	refused(create_with(data, size, record + offsetof(struct ferry_kernel_record, name), ~0U),
		-EINVAL, "damaged kernel table", "a name outside the table");
	refused(create_with(data, size, record + offsetof(struct ferry_kernel_record, entry), 0),
		-EINVAL, "entry point of kernel 'values'", "an entry point that is not there");
}

int main(int argc, char **argv)
{
	tap_require(argc > 1);
	rig_open(&rig, 0);
	for (int i = 1; i < argc; i++) {
		size_t size;
		void *data = read_file(argv[i], &size);

		tap_diag("%s", argv[i]);
		test_tables(data, size);
		must(accel_image_create(rig.context, data, size, &image));
		free(data);
		test_description();
		test_values();
		test_bad_arguments();
		test_grids();
		test_locals();
		test_printf();
		test_threads();
		test_lifetimes();
	}
	rig_close(&rig);
	return tap_done();
}
