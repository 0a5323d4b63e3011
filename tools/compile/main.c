// SPDX-License-Identifier: MIT
/* lib/ferry/ferry-compile: reads a source file, calls the compiler, and writes the image. */
#include <stdlib.h>
#include <sys/stat.h>

#include "../ferry.h"
#include "ferry_check.h"
#include "front_end.h"
#include "host_cpu.h"
#include "request.h"
#include "spirv_input.h"

static void parse_local_size(const char *text, size_t size[3])
{
	g_auto(GStrv) parts = g_strsplit(text, ",", 0);
	guint count = g_strv_length(parts);
	guint64 items = 1;

	for (guint i = 0; i < 3; i++) {
		guint64 value = 1;

		if (count > 3 ||
		    (i < count && !g_ascii_string_to_unsigned(g_strstrip(parts[i]), 10, 1,
							      G_MAXUINT16, &value, NULL)))
			fail_usage(
				"--local-size: '%s' is not one to three numbers from 1 to %d, such as 64 or 16,16",
				text, FERRY_MAX_GROUP_SIZE);
		size[i] = value;
		items *= value;
	}
	if (items > FERRY_MAX_GROUP_SIZE)
		fail_usage("--local-size: '%s' makes %" G_GUINT64_FORMAT
			   " work-items, and a group has at most %d",
			   text, items, FERRY_MAX_GROUP_SIZE);
}

static void check_files(const char *source, const char *image)
{
	struct stat in, out;

	if (stat(source, &in) || access(source, R_OK))
		fail("cannot read '%s': %s", source, strerror(errno));
	if (S_ISDIR(in.st_mode))
		fail("cannot read '%s': %s", source, strerror(EISDIR));
	if (!stat(image, &out) && in.st_dev == out.st_dev && in.st_ino == out.st_ino)
		fail_usage("the image '%s' would overwrite the source; give -o another name",
			   image);
}

/* For what a new file must not replace, such as /dev/stdout. */
static void write_in_place(const char *path, const void *data, size_t size)
{
	FILE *file = fopen(path, "we");

	if (!file || fwrite(data, 1, size, file) != size || fclose(file))
		fail("cannot write '%s': %s", path, strerror(errno));
}

/* A regular file is replaced in one step, so a failure leaves no part of an image. */
static void write_image(const char *path, GBytes *image)
{
	g_autofree char *resolved = realpath(path, NULL);
	g_autoptr(GError) error = NULL;
	gsize size;
	const char *data = g_bytes_get_data(image, &size);

	if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
		write_in_place(path, data, size);
	else if (!g_file_set_contents_full(resolved ?: path, data, (gssize)size,
					   G_FILE_SET_CONTENTS_CONSISTENT, 0666, &error))
		/* GLib's message names its temporary file, and ends with the cause. */
		fail("cannot write '%s'%s", path, strrchr(error->message, ':') ?: "");
}

/* Returns @image, followed by its checked twin if that can be made. */
static GBytes *add_twin(const struct ferry_target *target, GBytes *program, GBytes *image,
			struct ferry_options options)
{
	const struct ferry_twin_trailer trailer = { g_bytes_get_size(image), FERRY_TWIN_MAGIC };
	g_autoptr(GError) error = NULL;
	g_autoptr(GBytes) twin = NULL;
	GByteArray *both;

	options.mode = FERRY_MODE_CHECK;
	options.dump = false;
	twin = ferry_compile(target, program, &options, &error);
	if (!twin ||
	    trailer.offset + g_bytes_get_size(twin) + sizeof(trailer) > FERRY_MAX_IMAGE_BYTES) {
		fprintf(stderr, "ferry: this image will not serve \"ferry check\": %s\n",
			twin ? "it would be too large" : g_strchomp(error->message));
		return image;
	}
	both = g_bytes_unref_to_array(image);
	g_byte_array_append(both, g_bytes_get_data(twin, NULL), g_bytes_get_size(twin));
	return g_byte_array_free_to_bytes(
		g_byte_array_append(both, (const guint8 *)&trailer, sizeof(trailer)));
}

static GBytes *compile(const struct ferry_target *target, const char *source, GBytes *bitcode,
		       const struct ferry_options *options, bool with_twin)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(GBytes) program = ferry_link_program(target, bitcode, options, &error);
	GBytes *image = program ? ferry_compile(target, program, options, &error) : NULL;

	if (!image)
		fprintf(stderr, "ferry: cannot compile '%s':\n%s\n", source,
			g_strchomp(error->message));
	return image && with_twin ? add_twin(target, program, image, *options) : image;
}

/* With no @cpu, take the best that this host runs and that Ferry has built-ins for. */
static struct ferry_target *find_target(const char *cpu, const char *directory)
{
	g_autoptr(GError) error = NULL;
	struct ferry_target *target;

	if (ferry_target_triple(cpu)) {
		target = ferry_target_new(ferry_target_triple(cpu), cpu, directory, &error);
		if (!target)
			fail("%s", error->message);
		return target;
	}
	target = ferry_target_new(HOST_TRIPLE, *cpu ? cpu : host_cpu(0), directory, &error);
	for (size_t i = 1; !target && !*cpu && host_cpu(i); i++)
		target = ferry_target_new(HOST_TRIPLE, host_cpu(i), directory, NULL);
	if (!target)
		fail("%s, or give --cpu the name that \"ferry info\" shows", error->message);
	return target;
}

static char *own_directory(void)
{
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);

	if (!self)
		fail("cannot find its own files; mount /proc");
	return g_path_get_dirname(self);
}

int main(int argc, char **argv)
{
	struct ferry_options options = {
		.validate = g_getenv(FERRY_VALIDATE_VARIABLE),
		.dump = g_getenv(FERRY_DUMP_VARIABLE),
		.directory = g_get_tmp_dir(),
	};
	g_autofree char *directory = own_directory();
	g_autoptr(GBytes) bitcode = NULL, image = NULL;
	g_autofree char *words = NULL;
	struct build_options build;
	struct ferry_target *target;
	const char *source;

	if (argc < REQUEST_BUILD_OPTIONS)
		fail_usage("this program is part of \"ferry compile\"; run that");
	source = argv[REQUEST_SOURCE];
	if (*argv[REQUEST_LOCAL_SIZE])
		parse_local_size(argv[REQUEST_LOCAL_SIZE], options.local_size);
	build_options_parse(&build, argv + REQUEST_BUILD_OPTIONS);
	options.mode = *argv[REQUEST_SPMD] ? FERRY_MODE_SPMD : FERRY_MODE_LOOPS;
	if (*argv[REQUEST_DEBUG])
		options.mode = FERRY_MODE_DEBUG;
	build.debug = options.mode == FERRY_MODE_DEBUG;
	options.flush_denormals = build.flush_denormals;
	options.count = *argv[REQUEST_COUNT];
	words = g_strjoinv(" ", argv + REQUEST_BUILD_OPTIONS);
	options.build_options = words;
	check_files(source, argv[REQUEST_IMAGE]);

	target = find_target(argv[REQUEST_CPU], directory);
	if (spirv_input_matches(source))
		bitcode = spirv_input_translate(target, source, argv[REQUEST_CONSTANTS]);
	else if (*argv[REQUEST_CONSTANTS])
		fail_usage(
			"--spec-const is for SPIR-V, which '%s' is not; give OpenCL C -D after \"--\"",
			source);
	else
		bitcode = front_end_run(target, directory, source, &build);
	if (bitcode)
		image = compile(target, source, bitcode, &options, !*argv[REQUEST_NO_CHECK]);
	if (image)
		write_image(argv[REQUEST_IMAGE], image);
	ferry_target_free(target);
	g_ptr_array_unref(build.for_clang);
	return image ? EXIT_SUCCESS : STATUS_BAD_SOURCE;
}
