// SPDX-License-Identifier: MIT
/* Between PoCL's programs and the compiler's SPIR-V front end. */
#include "il.h"

#include <stdlib.h>

#include "cache.h"
#include "driver.h"
#include "pocl_cache.h"
#include "pocl_llvm.h"
#include "program.h"
#include "spirv.h"

/* This one needs pocl_cl.h before it. */
#include "common_driver.h"

static GBytes *module_of(cl_program program)
{
	return g_bytes_new_static(program->program_il, program->program_il_size);
}

cl_int ferry_il_find_spec_constants(cl_device_id device, cl_program program)
{
	g_autoptr(GBytes) module = module_of(program);
	g_autoptr(GError) error = NULL;
	g_autoptr(GArray) constants = ferry_spirv_constants(module, &error);

	if (!constants) {
		ferry_context_report(ferry_context_of(program->context, device),
				     "cannot set a specialisation constant: %s", error->message);
		return CL_INVALID_PROGRAM;
	}
	/* None is empty, since PoCL would then ask again. */
	program->spec_const_ids = g_new(cl_uint, constants->len + 1);
	program->spec_const_sizes = g_new(cl_uint, constants->len + 1);
	program->spec_const_values = g_new0(uint64_t, constants->len + 1);
	program->spec_const_is_set = g_new0(char, constants->len + 1);
	for (guint i = 0; i < constants->len; i++) {
		program->spec_const_ids[i] = g_array_index(constants, struct ferry_constant, i).id;
		program->spec_const_sizes[i] =
			g_array_index(constants, struct ferry_constant, i).bytes;
	}
	program->num_spec_consts = constants->len;
	return CL_SUCCESS;
}

static GArray *constants_set(cl_program program)
{
	GArray *constants = g_array_new(false, false, sizeof(struct ferry_constant));

	for (size_t i = 0; i < program->num_spec_consts; i++) {
		const struct ferry_constant constant = { program->spec_const_ids[i],
							 program->spec_const_sizes[i],
							 program->spec_const_values[i] };

		if (program->spec_const_is_set[i])
			g_array_append_val(constants, constant);
	}
	return constants;
}

/* Stands for all that the bitcode is made from, but for the device, which PoCL adds. */
static char *digest_of(cl_program program, GArray *constants)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);

	g_checksum_update(sum, (const guchar *)ferry_compiler_hash(), -1);
	g_checksum_update(sum, (const guchar *)&constants->len, sizeof(constants->len));
	g_checksum_update(sum, (const guchar *)constants->data,
			  constants->len * sizeof(struct ferry_constant));
	g_checksum_update(sum, (const guchar *)program->program_il, program->program_il_size);
	return g_strdup(g_checksum_get_string(sum));
}

static GBytes *load_or_translate(cl_program program, cl_uint device_i, GError **error)
{
	g_autoptr(GArray) constants = constants_set(program);
	g_autofree char *digest = digest_of(program, constants), *path = NULL;
	g_autoptr(GBytes) module = module_of(program);
	char directory[POCL_MAX_PATHNAME_LENGTH];
	GBytes *bitcode;

	/* This also sets the program's hash. The build goes on if the cache cannot be written. */
	pocl_cache_create_program_cachedir(program, device_i, digest, strlen(digest), directory);
	pocl_cache_program_path(directory, program, device_i);
	path = g_strdup_printf("%s/spirv-%s", directory, digest);
	bitcode = ferry_cache_read(path);
	if (bitcode)
		return bitcode;
	bitcode = ferry_spirv_translate(ferry_target_of(program->devices[device_i]), module,
					constants, error);
	if (bitcode)
		ferry_cache_write(path, bitcode);
	return bitcode;
}

cl_int ferry_il_build(cl_program program, cl_uint device_i)
{
	g_autoptr(GError) error = NULL;
	GBytes *bitcode = load_or_translate(program, device_i, &error);

	if (!bitcode) {
		free(program->build_log[device_i]);
		program->build_log[device_i] = g_strconcat(error->message, "\n", NULL);
		return CL_BUILD_PROGRAM_FAILURE;
	}
	free(program->binaries[device_i]);
	program->binaries[device_i] = g_bytes_unref_to_data(bitcode,
							    &program->binary_sizes[device_i]);
	pocl_llvm_free_llvm_irs(program, device_i);
	return pocl_driver_build_binary(program, device_i, 0, 0);
}
