// SPDX-License-Identifier: MIT
/*
 * PoCL's ops for programs. PoCL compiles source to bitcode and packs that into binaries; it is
 * never asked to link its library, which ferry_link_program() does at less cost.
 */
#include <stdlib.h>
#include <string.h>

#include "cache.h"
#include "driver.h"
#include "ferry_core.h"
#include "il.h"
#include "image.h"
#include "kernellib_hash.h"
#include "language.h"
#include "pocl_cache.h"
#include "program.h"
#include "variant.h"

/* This one needs pocl_cl.h before it. */
#include "common_driver.h"

/* Raise this when a binary's bitcode means something else than it did. */
#define BINARY_VERSION 1

/* A binary is refused unless this is the same. It serves every mode and both back ends. */
static char *build_hash(cl_device_id device)
{
	return g_strdup_printf("ferry-binary%d-abi%d-llvm%d-%s-%s", BINARY_VERSION,
			       FERRY_CORE_ABI_MAJOR, LLVM_MAJOR, device->llvm_target_triplet,
			       device->llvm_cpu);
}

/* With carets, Clang counts its errors on the program's own stderr. The log never has any. */
static char *init_build(void *data)
{
	g_autofree char *header = ferry_private_file(FERRY_BUILTINS_HEADER);
	const struct ferry_device *device = data;

	return g_strdup_printf(FERRY_CLANG_OPTIONS " -fno-caret-diagnostics %s -include \"%s\"",
			       device->target->clang_options, header);
}

/* Whether a text names a copy, or could do so by pasting tokens, joining lines or including. */
static bool may_name_a_copy(const char *text)
{
	return text && g_regex_match_simple("async_work_group|##|%:|\\?\\?|\\\\\\s|include|import",
					    text, G_REGEX_RAW, 0);
}

/* The log is the first try's, unless the second succeeds. */
static int run_clang(cl_program program, cl_uint device_i, cl_uint header_count,
		     const cl_program *headers, const char **header_names)
{
	char **log = &program->build_log[device_i], *first_log;
	g_autofree char *options = NULL, *more = NULL;
	int result = pocl_driver_build_source(program, device_i, header_count, headers,
					      header_names, 0);

	if (result == CL_BUILD_PROGRAM_FAILURE)
		more = ferry_second_try_options(program->source, *log);
	if (!more)
		return result;
	first_log = g_steal_pointer(log);
	options = program->compiler_options;
	program->compiler_options = g_strconcat(options, " ", more, NULL);
	result = pocl_driver_build_source(program, device_i, header_count, headers, header_names,
					  0);
	if (result == CL_SUCCESS) {
		free(first_log);
	} else {
		free(*log);
		*log = first_log;
	}
	return result;
}

bool ferry_has_uniform_option(cl_program program)
{
	return g_regex_match_simple("(^|\\s)" FERRY_UNIFORM_OPTION "(\\s|$)",
				    program->given_options ?: "", G_REGEX_RAW, 0);
}

static int build_source(cl_program program, cl_uint device_i, cl_uint header_count,
			const cl_program *headers, const char **header_names, int link)
{
	g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, program->source,
								-1);
	g_autofree char *name = g_strconcat("source-", digest, NULL);
	const struct ferry_device *device = program->devices[device_i]->data;
	char *options = program->compiler_options;
	bool copies = may_name_a_copy(program->source) || may_name_a_copy(options);
	bool uniform = ferry_has_uniform_option(program) || !strstr(options ?: "", "-cl-std=");
	int result;

	/*
	 * The checker quotes a program's lines, after it was reloaded from a binary too. So the
	 * source stays in the cache; without it, findings only lack the quotation.
	 * (-gembed-source makes invalid IR for a function that a macro defines.)
	 */
	ferry_cache_write_text(name, program->source);
	/* This also enters PoCL's cache key, which would ignore an edit that only moves lines. */
	program->compiler_options = g_strdup_printf(
		"%s -dwarf-debug-flags %s%s%s%s%s", options ?: "", name,
		uniform ? " " FERRY_UNIFORM_OPTION : "",
		ferry_is_embedded_profile(program->devices[device_i]) ?
			" -D__EMBEDDED_PROFILE__=1" :
			"",
		copies ? "" : " -D__FERRY_NO_TYPED_COPIES",
		device->mode == FERRY_MODE_DEBUG ? " " FERRY_CLANG_DEBUG_OPTIONS : "");
	result = run_clang(program, device_i, header_count, headers, header_names);
	g_free(program->compiler_options);
	program->compiler_options = options;
	return result;
}

static int build_binary(cl_program program, cl_uint device_i, int link, int spir)
{
	if (program->program_il)
		return ferry_il_build(program, device_i);
	if (!program->binaries[device_i])
		return CL_INVALID_BINARY;
	return pocl_driver_build_binary(program, device_i, 0, spir);
}

static int link_program(cl_program program, cl_uint device_i, cl_uint count,
			const cl_program *inputs, int library)
{
	return pocl_driver_link_program(program, device_i, count, inputs, 1);
}

/* PoCL asks only about what is not one of its binaries for this device. */
static int supports_binary(cl_device_id device, const size_t bytes, const char *binary)
{
	return 0;
}

static void forget_program(cl_program program, unsigned int device_i)
{
	struct ferry_program *own = g_steal_pointer(&program->data[device_i]);

	if (!own)
		return;
	g_hash_table_unref(own->images);
	g_hash_table_unref(own->histories);
	g_hash_table_unref(own->inputs);
	g_mutex_clear(&own->lock);
	g_bytes_unref(own->linked);
	g_free(own->path);
	g_free(own);
}

static int free_program(cl_device_id device, cl_program program, unsigned int device_i)
{
	forget_program(program, device_i);
	return pocl_driver_free_program(device, program, device_i);
}

/* Returns the linked program, or NULL after adding to the build log. */
static GBytes *load_or_link(cl_program program, cl_uint device_i, const char *path)
{
	g_autoptr(GBytes) bitcode = g_bytes_new_static(program->binaries[device_i],
						       program->binary_sizes[device_i]);
	const struct ferry_options options = ferry_default_options();
	char **log = &program->build_log[device_i], *old = *log;
	g_autoptr(GError) error = NULL;
	GBytes *linked = ferry_cache_read(path);

	if (linked)
		return linked;
	linked = ferry_link_program(ferry_target_of(program->devices[device_i]), bitcode, &options,
				    &error);
	if (linked) {
		ferry_cache_write(path, linked);
	} else {
		*log = g_strdup_printf("%s%s\n", old ?: "", error->message);
		free(old);
	}
	return linked;
}

/*
 * Where the linked program is cached. The name stands for all that it is made from, because a
 * binary brings its directory from another build of Ferry, and has none when it is built again.
 */
static char *linked_path(cl_program program, cl_uint device_i)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
	char directory[POCL_MAX_PATHNAME_LENGTH];

	g_checksum_update(sum, (const guchar *)ferry_compiler_hash(), -1);
	g_checksum_update(sum, (const guchar *)POCL_KERNELLIB_SHA1, -1);
	g_checksum_update(sum, (const guchar *)ferry_target_of(program->devices[device_i])->name,
			  -1);
	g_checksum_update(sum, program->binaries[device_i], program->binary_sizes[device_i]);
	pocl_cache_program_path(directory, program, device_i);
	return g_strdup_printf("%s/ferry-%s", directory, g_checksum_get_string(sum));
}

static int post_build_program(cl_program program, cl_uint device_i)
{
	g_autofree char *path = NULL;
	struct ferry_program *own;
	GBytes *linked;

	forget_program(program, device_i);
	if (program->binary_type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
		return CL_SUCCESS;

	path = linked_path(program, device_i);
	linked = load_or_link(program, device_i, path);
	if (!linked)
		return program->source || program->program_il || program->pocl_binaries[device_i] ?
			       CL_BUILD_PROGRAM_FAILURE :
			       CL_LINK_PROGRAM_FAILURE;

	program->global_var_total_size[device_i] = ferry_measure_variables(linked);
	own = g_new0(struct ferry_program, 1);
	own->linked = linked;
	own->path = g_steal_pointer(&path);
	own->images = ferry_image_table_new();
	own->histories = ferry_history_table_new();
	own->inputs = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_mutex_init(&own->lock);
	program->data[device_i] = own;
	return CL_SUCCESS;
}

void ferry_compiler_init_ops(struct pocl_device_ops *ops)
{
	ops->build_hash = build_hash;
	ops->init_build = init_build;
	ops->build_source = build_source;
	ops->build_binary = build_binary;
	ops->link_program = link_program;
	ops->supports_binary = supports_binary;
	ops->setup_metadata = pocl_driver_setup_metadata;
	ops->post_build_program = post_build_program;
	ops->free_program = free_program;
}
