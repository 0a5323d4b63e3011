// SPDX-License-Identifier: MIT
/*
 * Valid SPIR-V that the translator gets wrong, mostly because it never writes the like itself. It
 * is put another way in the module's disassembly. Each function in @menders says what it is for.
 *
 * A module may have passed only part of the validator, so any id or operand may be missing here.
 * The assembler or the translator then refuses the result.
 *
 *	OpName %7 "helper"		=>
 *	%3 = OpConstantNull %2			%3 = OpConstant %2 0
 *	OpCopyMemory %8 %9			%new1 = OpLoad %2 %9
 *						OpStore %8 %new1
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "spirv_tools.h"

#define MAX_VECTOR_SIZE 16

/**
 * struct instruction - One line of the disassembly, or more if a string has them.
 * @text: Where it starts.
 * @length: Its bytes, with the last newline.
 * @result: The id that it defines, or "".
 * @name: Its name, such as "OpLoad".
 * @operands: The words after that. A string keeps its quotes.
 * @count: Their number.
 */
struct instruction {
	const char *text;
	size_t length;
	const char *result;
	const char *name;
	const char **operands;
	unsigned int count;
};

/**
 * struct mending - The state of the rewriting.
 * @words: Holds all words, and the new ids.
 * @definitions: The instruction for each id.
 * @symbols: The names, in quotes, of the entry points and of what is linked.
 * @values: The value that the caller has set, for the id of each such constant.
 * @out: The new text.
 * @new_ids: How many ids have been added.
 */
struct mending {
	GStringChunk *words;
	GHashTable *definitions;
	GHashTable *symbols;
	GHashTable *values;
	GString *out;
	unsigned int new_ids;
};

static const char *operand(const struct instruction *in, uint64_t i)
{
	return i < in->count ? in->operands[i] : "";
}

static uint64_t number(const char *word)
{
	return g_ascii_strtoull(word, NULL, 10);
}

static bool is(const struct instruction *in, const char *name)
{
	return !strcmp(in->name, name);
}

static const struct instruction *definition(const struct mending *m, const char *id)
{
	static const struct instruction none = { .result = "", .name = "" };

	return g_hash_table_lookup(m->definitions, id) ?: &none;
}

static const struct instruction *type_of(const struct mending *m, const char *id)
{
	return definition(m, operand(definition(m, id), 0));
}

static const char *new_id(struct mending *m)
{
	g_autofree char *id = g_strdup_printf("%%new%u", ++m->new_ids);

	return g_string_chunk_insert(m->words, id);
}

#define emit(m, format, ...) g_string_append_printf((m)->out, format "\n", __VA_ARGS__)

/* Emits an instruction that defines a new id, and returns that. */
#define emit_value(m, format, ...)                         \
	({                                                 \
		const char *_id = new_id(m);               \
                                                           \
		emit(m, "%s = " format, _id, __VA_ARGS__); \
		_id;                                       \
	})

/* The operands from @first up to @end, as one text. */
static const char *join(struct mending *m, const struct instruction *in, unsigned int first,
			unsigned int end)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (unsigned int i = first; i < end; i++)
		g_string_append_printf(text, " %s", operand(in, i));
	return g_string_chunk_insert(m->words, text->str);
}

/* It takes a source's file and text for further instructions. */
static bool mend_source(struct mending *m, const struct instruction *in)
{
	if (is(in, "OpSource") && in->count > 2)
		emit(m, "OpSource %s %s", operand(in, 0), operand(in, 1));
	return !is(in, "OpSource") || in->count > 2;
}

/*
 * It takes an OpName for a symbol. So it makes one function of two with the same name, a kernel
 * loses the name that OpEntryPoint gives it, and a variable may be taken for a built-in one.
 */
static bool mend_name(struct mending *m, const struct instruction *in)
{
	const struct instruction *named = definition(m, operand(in, 0));
	const char *name = operand(in, 1);

	/* Only a Function variable with no initial value gets no symbol. */
	if (!is(named, "OpVariable") ||
	    (!strcmp(operand(named, 1), "Function") && !*operand(named, 2)))
		return is(named, "OpFunction");
	return g_hash_table_contains(m->symbols, name) || g_str_has_prefix(name, "\"llvm.") ||
	       g_str_has_prefix(name, "\"__spirv_") || !strcmp(name, "\"printf\"");
}

/* It aborts at a null scalar. */
static bool mend_null(struct mending *m, const struct instruction *in)
{
	const struct instruction *type = type_of(m, in->result);

	if (is(type, "OpTypeBool"))
		emit(m, "%s = OpConstantFalse %s", in->result, type->result);
	else if (is(type, "OpTypeInt") || is(type, "OpTypeFloat"))
		emit(m, "%s = OpConstant %s 0", in->result, type->result);
	else
		return false;
	return true;
}

/* It knows a group's size only as three literals. */
static bool mend_mode(struct mending *m, const struct instruction *in)
{
	const char *mode = operand(in, 1), *sizes[3];

	if (strcmp(mode, "LocalSizeId") != 0 && strcmp(mode, "LocalSizeHintId") != 0)
		return false;
	for (unsigned int d = 0; d < G_N_ELEMENTS(sizes); d++) {
		const struct instruction *size = definition(m, operand(in, 2 + d));

		if (!is(size, "OpConstant") && !is(size, "OpSpecConstant"))
			return false;
		sizes[d] = g_hash_table_lookup(m->values, size->result) ?: operand(size, 1);
	}
	emit(m, "OpExecutionMode %s %.*s %s %s %s", operand(in, 0),
	     (int)(strlen(mode) - strlen("Id")), mode, sizes[0], sizes[1], sizes[2]);
	return true;
}

/* It takes all constituents for constants. A vector's may be shorter vectors. */
static bool mend_construct(struct mending *m, const struct instruction *in)
{
	const char *type = operand(in, 0), *whole = emit_value(m, "OpUndef %s", type);
	unsigned int place = 0;

	for (unsigned int i = 1; i < in->count; i++) {
		const struct instruction *part_type = type_of(m, operand(in, i));
		const bool splits = is(definition(m, type), "OpTypeVector") &&
				    is(part_type, "OpTypeVector");
		const uint64_t count = splits ? number(operand(part_type, 1)) : 1;

		for (unsigned int j = 0; j < MIN(count, MAX_VECTOR_SIZE); j++) {
			const char *part = operand(in, i);

			if (splits)
				part = emit_value(m, "OpCompositeExtract %s %s %u",
						  operand(part_type, 0), part, j);
			whole = emit_value(m, "OpCompositeInsert %s %s %s %u", type, part, whole,
					   place++);
		}
	}
	emit(m, "%s = OpCopyObject %s %s", in->result, type, whole);
	return true;
}

/* It cannot reach a component of a vector that lies in an array or a structure. */
static bool mend_component(struct mending *m, const struct instruction *in)
{
	const unsigned int at = is(in, "OpCompositeInsert") ? 2 : 1;
	const char *whole = operand(in, at), *last = operand(in, in->count - 1), *path, *vector;
	const struct instruction *type = type_of(m, whole);

	if (in->count < at + 3)
		return false;
	for (unsigned int i = at + 1; i + 1 < in->count; i++)
		type = definition(
			m, operand(type, is(type, "OpTypeStruct") ? number(operand(in, i)) : 0));
	if (!is(type, "OpTypeVector"))
		return false;

	path = join(m, in, at + 1, in->count - 1);
	vector = emit_value(m, "OpCompositeExtract %s %s%s", type->result, whole, path);
	if (is(in, "OpCompositeExtract")) {
		emit(m, "%s = OpCompositeExtract %s %s %s", in->result, operand(in, 0), vector,
		     last);
		return true;
	}
	vector = emit_value(m, "OpCompositeInsert %s %s %s %s", type->result, operand(in, 1),
			    vector, last);
	emit(m, "%s = OpCompositeInsert %s %s %s%s", in->result, operand(in, 0), vector, whole,
	     path);
	return true;
}

/* It aborts at a copy that has no size. */
static bool mend_copy(struct mending *m, const struct instruction *in)
{
	const char *access = join(m, in, 2, in->count);
	const char *value = emit_value(m, "OpLoad %s %s%s", operand(type_of(m, operand(in, 1)), 1),
				       operand(in, 1), access);

	emit(m, "OpStore %s %s%s", operand(in, 0), value, access);
	return true;
}

/* It wants a shift's count to have the type of its result. */
static bool mend_shift(struct mending *m, const struct instruction *in)
{
	const char *type = operand(in, 0), *count = operand(in, 2);

	if (type_of(m, count) == definition(m, type))
		return false;
	count = emit_value(m, "OpUConvert %s %s", type, count);
	emit(m, "%s = %s %s %s %s", in->result, in->name, type, operand(in, 1), count);
	return true;
}

/* And a count of bits to have that of its operand. */
static bool mend_bit_count(struct mending *m, const struct instruction *in)
{
	const char *type = type_of(m, operand(in, 1))->result, *count;

	if (!strcmp(type, operand(in, 0)))
		return false;
	count = emit_value(m, "OpBitCount %s %s", type, operand(in, 1));
	emit(m, "%s = OpUConvert %s %s", in->result, operand(in, 0), count);
	return true;
}

/* It loads the vector of a built-in variable only as a whole, so a pointer into one has to go. */
static bool points_into_input(struct mending *m, const struct instruction *in)
{
	const struct instruction *base = definition(m, operand(in, 1));

	return (is(in, "OpAccessChain") || is(in, "OpInBoundsAccessChain")) && in->count == 3 &&
	       is(base, "OpVariable") && !strcmp(operand(base, 1), "Input");
}

static bool mend_load(struct mending *m, const struct instruction *in)
{
	const struct instruction *chain = definition(m, operand(in, 1));
	const char *variable = operand(chain, 1), *vector;

	if (!points_into_input(m, chain))
		return false;
	vector = emit_value(m, "OpLoad %s %s", operand(type_of(m, variable), 1), variable);
	emit(m, "%s = OpVectorExtractDynamic %s %s %s", in->result, operand(in, 0), vector,
	     operand(chain, 2));
	return true;
}

/* Each emits what takes an instruction's place, or returns false if that may stay. */
static const struct {
	const char *name;
	bool (*mend)(struct mending *m, const struct instruction *in);
} menders[] = {
	{ "OpAccessChain", points_into_input },
	{ "OpBitCount", mend_bit_count },
	{ "OpCompositeConstruct", mend_construct },
	{ "OpCompositeExtract", mend_component },
	{ "OpCompositeInsert", mend_component },
	{ "OpConstantNull", mend_null },
	{ "OpCopyMemory", mend_copy },
	{ "OpExecutionModeId", mend_mode },
	{ "OpInBoundsAccessChain", points_into_input },
	{ "OpLoad", mend_load },
	{ "OpName", mend_name },
	{ "OpShiftLeftLogical", mend_shift },
	{ "OpShiftRightArithmetic", mend_shift },
	{ "OpShiftRightLogical", mend_shift },
	{ "OpSource", mend_source },
	{ "OpSourceContinued", mend_source },
};

static const char *end_of_word(const char *word)
{
	if (*word != '"')
		return word + strcspn(word, "\n ");
	for (word++; *word && *word != '"'; word++)
		word += *word == '\\' && word[1];
	return word + !!*word;
}

static struct instruction *split_instruction(struct mending *m, const char *text)
{
	g_autoptr(GPtrArray) words = g_ptr_array_new();
	struct instruction *in = g_new(struct instruction, 1);
	const char *at = text;

	while (*at && *at != '\n') {
		const char *end = end_of_word(at);

		g_ptr_array_add(words, g_string_chunk_insert_len(m->words, at, end - at));
		at = end + strspn(end, " ");
	}
	*in = (struct instruction){ text, at + !!*at - text, .result = "", .name = "" };
	if (words->len > 2 && *text == '%') {
		in->result = words->pdata[0];
		g_ptr_array_remove_range(words, 0, 2);
	}
	if (words->len)
		in->name = g_ptr_array_steal_index(words, 0);
	in->count = words->len;
	in->operands = (const char **)g_ptr_array_steal(words, NULL);
	return in;
}

static void free_instruction(void *in)
{
	g_free(((struct instruction *)in)->operands);
	g_free(in);
}

static void take_note(struct mending *m, const struct instruction *in, GArray *constants)
{
	const char *decoration = is(in, "OpDecorate") ? operand(in, 1) : "";

	if (*in->result)
		g_hash_table_insert(m->definitions, (void *)in->result, (void *)in);
	if (is(in, "OpEntryPoint") || !strcmp(decoration, "LinkageAttributes"))
		g_hash_table_add(m->symbols, (void *)operand(in, 2));
	for (guint i = 0; !strcmp(decoration, "SpecId") && i < constants->len; i++) {
		const struct ferry_constant *c = &g_array_index(constants, struct ferry_constant,
								i);

		if (c->id == number(operand(in, 2)))
			g_hash_table_insert(m->values, (void *)operand(in, 0),
					    g_strdup_printf("%" PRIu64, c->value));
	}
}

static bool mend_instruction(struct mending *m, const struct instruction *in)
{
	for (size_t i = 0; i < G_N_ELEMENTS(menders); i++)
		if (is(in, menders[i].name))
			return menders[i].mend(m, in);
	return false;
}

GBytes *ferry_spirv_mend(GBytes *assembly, GArray *constants)
{
	g_autofree char *text = g_strndup(g_bytes_get_data(assembly, NULL) ?: "",
					  g_bytes_get_size(assembly));
	g_autoptr(GPtrArray) instructions = g_ptr_array_new_with_free_func(free_instruction);
	g_autoptr(GHashTable) definitions = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) symbols = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) values = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
	g_autoptr(GStringChunk) words = g_string_chunk_new(BUFSIZ);
	g_autoptr(GString) out = g_string_new(NULL);
	struct mending m = { words, definitions, symbols, values, out, 0 };
	bool changed = false;

	for (const char *at = text; *at;) {
		struct instruction *in = split_instruction(&m, at);

		g_ptr_array_add(instructions, in);
		take_note(&m, in, constants);
		at += in->length;
	}
	for (guint i = 0; i < instructions->len; i++) {
		const struct instruction *in = instructions->pdata[i];

		if (mend_instruction(&m, in))
			changed = true;
		else
			g_string_append_len(out, in->text, (gssize)in->length);
	}
	return changed ? g_string_free_to_bytes(g_steal_pointer(&out)) : NULL;
}
