// SPDX-License-Identifier: MIT
#include "fixture.h"

#include <dirent.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>

int must_succeed(int result, const char *call, const char *file, int line)
{
	if (result < 0)
		tap_bail("%s:%d: %s gave %d: %s", file, line, call, result, accel_last_error());
	return result;
}

void rig_open(struct rig *rig, unsigned int device)
{
	must(accel_device_open(device, &rig->device));
	must(accel_device_get_info(rig->device, &rig->info, sizeof(rig->info)));
	must(accel_context_create(rig->device, &rig->context));
	must(accel_image_create(rig->context, test_image, sizeof(test_image), &rig->image));
	rig->queue = rig_queue(rig);
}

void rig_close(struct rig *rig)
{
	accel_queue_destroy(rig->queue);
	accel_image_destroy(rig->image);
	accel_context_destroy(rig->context);
	accel_device_close(rig->device);
}

struct accel_queue *rig_queue(struct rig *rig)
{
	struct accel_queue *queue;

	must(accel_queue_create(rig->context, &queue));
	return queue;
}

struct rig rig_with_queue(const struct rig *rig, uint32_t flags)
{
	struct rig copy = *rig;

	must(accel_queue_create_with_flags(rig->context, flags, &copy.queue));
	return copy;
}

struct accel_buffer *rig_buffer(struct rig *rig, uint64_t size, uint32_t flags)
{
	struct accel_buffer *buffer;

	must(accel_buffer_create(rig->context, size, flags, &buffer));
	return buffer;
}

void rig_write(struct rig *rig, struct accel_buffer *buffer, const void *data, size_t size)
{
	must(accel_async_copy(rig->queue, accel_at(buffer, 0), accel_host(data), size, NULL));
	must(accel_queue_finish(rig->queue));
}

void rig_read(struct rig *rig, struct accel_buffer *buffer, void *data, size_t size)
{
	must(accel_async_copy(rig->queue, accel_host(data), accel_at(buffer, 0), size, NULL));
	must(accel_queue_finish(rig->queue));
}

uint32_t rig_word(struct rig *rig, struct accel_buffer *buffer)
{
	uint32_t word = 0;

	rig_read(rig, buffer, &word, sizeof(word));
	return word;
}

struct accel_launch rig_kernel(struct rig *rig, uint64_t entry, uint64_t groups,
			       const struct test_args *args)
{
	return (struct accel_launch){
		.image = rig->image,
		.name = "test",
		.entry = entry,
		.args = args,
		.args_bytes = sizeof(*args),
		.dimensions = 1,
		.groups = { groups },
		.local_size = { 1 },
	};
}

int rig_launch(struct rig *rig, uint64_t entry, uint64_t groups, struct test_args args,
	       accel_event *event)
{
	struct accel_launch launch = rig_kernel(rig, entry, groups, &args);

	return accel_async_launch(rig->queue, &launch, sizeof(launch), event);
}

bool rig_works(struct rig *rig)
{
	uint32_t words[256];
	struct accel_buffer *buffer = rig_buffer(rig, sizeof(words), 0);
	uint64_t address = accel_buffer_address(buffer);
	struct test_args args = { address, address, address, ARRAY_SIZE(words), 0 };
	bool right = true;

	for (uint32_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = i + 1;
	rig_write(rig, buffer, words, sizeof(words));
	must(rig_launch(rig, TEST_ENTRY_ADD, ARRAY_SIZE(words), args, NULL));
	rig_read(rig, buffer, words, sizeof(words));
	for (uint32_t i = 0; i < ARRAY_SIZE(words); i++)
		right &= words[i] == 2 * (i + 1);
	accel_buffer_destroy(buffer);
	return right;
}

void gate_close(struct gate *gate, struct rig *rig)
{
	struct test_args args = {};
	struct accel_launch launch = rig_kernel(rig, TEST_ENTRY_AWAIT, 1, &args);

	*gate = (struct gate){ rig_queue(rig), rig_buffer(rig, sizeof(uint32_t), 0), NULL };
	args.a = accel_buffer_address(gate->flag);
	launch.buffers = &gate->flag;
	launch.buffer_count = 1;
	must(accel_async_launch(rig->queue, &launch, sizeof(launch), &gate->event));
}

void gate_open(struct gate *gate)
{
	must(accel_async_fill(gate->opener, accel_at(gate->flag, 0), "\1", 1, 1, NULL));
	accel_queue_destroy(gate->opener);
	accel_buffer_destroy(gate->flag);
	accel_event_release(gate->event);
}

void slog_begin(struct slog *slog, struct rig *rig, uint64_t groups, uint64_t turns, bool chained)
{
	struct test_args args = { .n = turns, .m = chained };

	*slog = (struct slog){ groups, rig_buffer(rig, sizeof(uint32_t), 0),
			       rig_buffer(rig, groups * sizeof(uint32_t), 0), NULL };
	args.a = accel_buffer_address(slog->flag);
	args.out = accel_buffer_address(slog->counts);
	must(rig_launch(rig, TEST_ENTRY_PACED, groups, args, &slog->event));
}

void slog_hasten(struct slog *slog, struct rig *rig)
{
	rig_write(rig, slog->flag, "\1", 1);
}

bool slog_end(struct slog *slog, struct rig *rig)
{
	uint32_t *counts = zeroes(slog->groups * sizeof(*counts));
	size_t once = 0;

	must(accel_wait_all(1, &slog->event, PATIENCE_MS * MS));
	rig_read(rig, slog->counts, counts, slog->groups * sizeof(*counts));
	while (once < slog->groups && counts[once] == 1)
		once++;
	free(counts);
	accel_event_release(slog->event);
	accel_buffer_destroy(slog->counts);
	accel_buffer_destroy(slog->flag);
	return once == slog->groups;
}

uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 * MS + now.tv_nsec;
}

static uint64_t random_word(uint64_t *seed)
{
	*seed = *seed * 6364136223846793005ULL + 1442695040888963407ULL;
	return *seed ^ *seed >> 32;
}

uint64_t random_below(uint64_t *seed, uint64_t limit)
{
	return random_word(seed) % limit;
}

void *zeroes(size_t size)
{
	void *data = calloc(1, size);

	tap_require(data);
	return data;
}

void *random_bytes(size_t size, uint64_t seed)
{
	uint64_t *words = zeroes(size + sizeof(*words));

	for (size_t i = 0; i <= size / sizeof(*words); i++)
		words[i] = random_word(&seed);
	return words;
}

void *read_file(const char *path, size_t *size)
{
	FILE *file = fopen(path, "re");
	struct stat status;
	void *data;

	tap_require(file && !fstat(fileno(file), &status));
	*size = status.st_size;
	data = zeroes(*size + 1);
	tap_require(fread(data, 1, *size, file) == *size);
	fclose(file);
	return data;
}

bool all_equal(const void *data, size_t size, uint8_t value)
{
	const uint8_t *bytes = data;

	return bytes[0] == value && !memcmp(bytes, bytes + 1, size - 1);
}

long read_field(const char *path, const char *field)
{
	size_t length = strlen(field);
	char line[PATH_MAX];
	long value = -1;
	FILE *file;

	file = fopen(path, "re");
	if (!file)
		return -1;
	while (fgets(line, sizeof(line), file)) {
		if (!strncmp(line, field, length) && line[length] == ':')
			value = strtol(line + length + 1, NULL, 10);
	}
	fclose(file);
	return value;
}

long process_status(pid_t pid, const char *field)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/status", pid);
	return read_field(path, field);
}

size_t process_children(pid_t pid, pid_t *children, size_t room)
{
	DIR *processes = opendir("/proc");
	struct dirent *entry;
	size_t count = 0;

	tap_require(processes);
	while (count < room && (entry = readdir(processes))) {
		pid_t other = (pid_t)strtol(entry->d_name, NULL, 10);

		if (other && process_status(other, "PPid") == pid)
			children[count++] = other;
	}
	closedir(processes);
	return count;
}

bool child_succeeds(pid_t child)
{
	int status;

	return waitpid(child, &status, 0) == child && !status;
}

void reference_copy(void *dst, const void *src, const struct accel_shape *s)
{
	for (uint64_t z = 0; z < s->planes; z++) {
		for (uint64_t y = 0; y < s->lines; y++)
			memcpy((char *)dst + z * s->dst_plane_pitch + y * s->dst_line_pitch,
			       (const char *)src + z * s->src_plane_pitch + y * s->src_line_pitch,
			       s->line_bytes);
	}
}

void reference_fill(void *dst, const void *pattern, size_t pattern_bytes,
		    const struct accel_shape *shape)
{
	struct accel_shape repeated = *shape;
	char *line = zeroes(shape->line_bytes);

	for (uint64_t i = 0; i < shape->line_bytes; i++)
		line[i] = ((const char *)pattern)[i % pattern_bytes];
	repeated.src_line_pitch = 0;
	repeated.src_plane_pitch = 0;
	reference_copy(dst, line, &repeated);
	free(line);
}

struct accel_shape random_shape(uint64_t *seed, uint64_t bytes)
{
	static const uint64_t most_lines[] = { 1, 4, 64 };
	struct accel_shape s;
	uint64_t plane, line;

	s.planes = random_below(seed, 2) ? 1 : 1 + random_below(seed, 5);
	s.lines = 1 + random_below(seed, most_lines[random_below(seed, ARRAY_SIZE(most_lines))]);
	plane = bytes / s.planes;
	line = plane / s.lines;
	s.line_bytes = 1 + random_below(seed, random_below(seed, 4) || line < 8 ? line : 8);
	s.src_line_pitch = s.line_bytes + random_below(seed, line - s.line_bytes + 1);
	s.dst_line_pitch = s.line_bytes + random_below(seed, line - s.line_bytes + 1);
	s.src_plane_pitch = plane - random_below(seed, plane - s.lines * s.src_line_pitch + 1);
	s.dst_plane_pitch = plane - random_below(seed, plane - s.lines * s.dst_line_pitch + 1);
	return s;
}
