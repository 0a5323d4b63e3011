// SPDX-License-Identifier: MIT
/* "ferry compile" on a SPIR-V module: reads it, and the values of --spec-const. */
#include "spirv_input.h"

#include <fcntl.h>
#include <math.h>

#include "../ferry.h"
#include "spirv.h"

#define SPIRV_MAGIC 0x07230203

/* A module says how large a constant is, but the translator does not tell its type. */
static const struct type {
	const char *name;
	unsigned int bytes;
	enum {
		BOOL,
		SIGNED,
		UNSIGNED,
		REAL
	} kind;
} types[] = {
	{ "bool", 1, BOOL },	 { "char", 1, SIGNED },	    { "uchar", 1, UNSIGNED },
	{ "short", 2, SIGNED },	 { "ushort", 2, UNSIGNED }, { "int", 4, SIGNED },
	{ "uint", 4, UNSIGNED }, { "long", 8, SIGNED },	    { "ulong", 8, UNSIGNED },
	{ "half", 2, REAL },	 { "float", 4, REAL },	    { "double", 8, REAL },
};

bool spirv_input_matches(const char *path)
{
	int fd = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	uint32_t first = 0;

	if (fd >= 0) {
		if (pread(fd, &first, sizeof(first), 0) < 0)
			first = 0;
		close(fd);
	}
	return first == SPIRV_MAGIC || g_str_has_suffix(path, ".spv");
}

static bool parse_real(const char *text, unsigned int bytes, uint64_t *bits)
{
	char *end;
	const double wide = g_ascii_strtod(text, &end);
	const float single = strtof(text, NULL);
	const _Float16 half = (_Float16)wide;
	const void *value = bytes == sizeof(half)   ? (const void *)&half :
			    bytes == sizeof(single) ? (const void *)&single :
						      &wide;
	const double kept = bytes == sizeof(half) ? half : bytes == sizeof(single) ? single : wide;

	memcpy(bits, value, bytes);
	return end != text && !*end && (!isinf(kept) || strpbrk(text, "iI"));
}

static bool parse_value(const struct type *type, const char *text, uint64_t *bits)
{
	const uint64_t mask = UINT64_MAX >> (64 - 8 * type->bytes);
	const bool is_hex = g_str_has_prefix(text, "0x");
	gint64 number;

	if (type->kind == REAL)
		return parse_real(text, type->bytes, bits);
	if (type->kind == BOOL) {
		*bits = !strcmp(text, "true") || !strcmp(text, "1");
		return *bits || !strcmp(text, "false") || !strcmp(text, "0");
	}
	if (type->kind == UNSIGNED || is_hex)
		return g_ascii_string_to_unsigned(is_hex ? text + 2 : text, is_hex ? 16 : 10, 0,
						  mask, bits, NULL);
	if (!g_ascii_string_to_signed(text, 10, -(gint64)(mask / 2) - 1, (gint64)(mask / 2),
				      &number, NULL))
		return false;
	*bits = number & mask;
	return true;
}

static const struct type *find_type(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
		if (!strcmp(name, types[i].name))
			return &types[i];
	fail_usage("--spec-const: '%s' is no scalar type of OpenCL C, such as bool, uint or float",
		   name);
}

static struct ferry_constant parse_setting(const char *setting, GArray *known)
{
	g_auto(GStrv) parts = g_strsplit_set(setting, "=:", 0);
	struct ferry_constant constant = { 0 };
	const struct type *type;
	guint64 id;

	if (g_strv_length(parts) != 3 ||
	    !g_ascii_string_to_unsigned(parts[0], 10, 0, UINT32_MAX, &id, NULL))
		fail_usage("--spec-const: '%s' is not ID=TYPE:VALUE, such as 3=float:0.5", setting);
	type = find_type(parts[1]);
	if (!parse_value(type, parts[2], &constant.value))
		fail_usage("--spec-const: '%s' is no %s", parts[2], type->name);

	for (guint i = 0; i < known->len; i++) {
		const struct ferry_constant *there = &g_array_index(known, struct ferry_constant,
								    i);

		if (there->id != id)
			continue;
		if (there->bytes != type->bytes)
			fail_usage("--spec-const: constant %u has %u bytes, and a %s has %u",
				   there->id, there->bytes, type->name, type->bytes);
		constant.id = there->id;
		constant.bytes = there->bytes;
		return constant;
	}
	fail_usage("--spec-const: the module has no specialisation constant %s", parts[0]);
}

static GBytes *specialise(const struct ferry_target *target, GBytes *module, const char *settings,
			  GError **error)
{
	g_autoptr(GArray) set = g_array_new(false, false, sizeof(struct ferry_constant));
	g_autoptr(GArray) known = *settings ? ferry_spirv_constants(module, error) : NULL;
	g_auto(GStrv) each = g_strsplit(settings, " ", 0);

	if (*settings && !known)
		return NULL;
	for (char **setting = each; *setting; setting++) {
		const struct ferry_constant constant = parse_setting(*setting, known);

		g_array_append_val(set, constant);
	}
	return ferry_spirv_translate(target, module, set, error);
}

GBytes *spirv_input_translate(const struct ferry_target *target, const char *path,
			      const char *settings)
{
	g_autoptr(GBytes) module = NULL;
	g_autoptr(GError) error = NULL;
	GBytes *bitcode;
	char *contents;
	gsize size;

	if (!g_file_get_contents(path, &contents, &size, &error))
		fail("%s", error->message);
	module = g_bytes_new_take(contents, size);
	bitcode = specialise(target, module, settings, &error);
	if (!bitcode)
		fprintf(stderr, "ferry: cannot compile '%s':\n%s\n", path, error->message);
	return bitcode;
}
