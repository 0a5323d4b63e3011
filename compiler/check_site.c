// SPDX-License-Identifier: MIT
/* For the checker: sites, the comments that silence them, and calls that are seldom made. */
#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"
#include "source.h"

#define IGNORE_COMMENT "ferry-check: ignore"

/* What may stand before a kind, as in "ignore(data-race)" and "ignore data-race, null-pointer". */
#define KIND_SEPARATORS " \t,=(['\""

static LLVMValueRef constant_bytes(struct ferry_unit *u, const char *bytes, size_t count)
{
	return ir_constant(u, LLVMConstStringInContext(u->context, bytes, count, false));
}

/* No relocation widens an address, so a 32-bit one is followed by zeros. */
LLVMValueRef ferry_address_field(struct ferry_unit *u, LLVMValueRef pointer)
{
	LLVMValueRef halves[] = { pointer, LLVMConstNull(u->ptr) };

	return u->size == u->i64 ? pointer : LLVMConstArray(u->ptr, halves, G_N_ELEMENTS(halves));
}

LLVMValueRef ferry_check_text(struct ferry_checking *c, const char *text)
{
	LLVMValueRef global = g_hash_table_lookup(c->texts, text);

	if (!global) {
		global = constant_bytes(c->unit, text, strnlen(text, FERRY_FINDING_TEXT_SIZE));
		g_hash_table_insert(c->texts, g_strdup(text), global);
	}
	return global;
}

/*
 * The kinds that follow IGNORE_COMMENT, or all if no word does. A misspelt kind silences nothing.
 * A reason may follow, after a colon.
 */
static uint32_t ignored_kinds(const char *text)
{
	static const char *const names[] = { FERRY_FINDING_NAMES };
	const char *at = strstr(text, IGNORE_COMMENT);
	uint32_t kinds = 0;

	if (!at)
		return 0;
	at += strlen(IGNORE_COMMENT);
	if (*at != '-' && !g_ascii_isalpha(at[strspn(at, KIND_SEPARATORS)]))
		return (1U << FERRY_FINDING_KINDS) - 1;
	for (size_t length = 1; length; at += length) {
		at += strspn(at, KIND_SEPARATORS);
		length = strspn(at, G_CSET_a_2_z "-");
		for (size_t kind = 0; kind < G_N_ELEMENTS(names); kind++)
			if (strlen(names[kind]) == length && !strncmp(at, names[kind], length))
				kinds |= 1U << kind;
	}
	return kinds;
}

static LLVMValueRef make_site(struct ferry_checking *c, uint32_t flags, const char *name)
{
	struct ferry_unit *u = c->unit;
	struct ferry_line line =
		ferry_source_line(c->sources, LLVMInstructionGetDebugLoc(c->step->instruction));
	LLVMValueRef fields[] = {
		ferry_address_field(u, ferry_check_text(c, line.file)),
		ferry_address_field(u, ferry_check_text(c, line.text)),
		ir_int(u->i32, line.number),
		ir_int(u->i32, flags | ignored_kinds(line.text) << FERRY_SITE_IGNORED_SHIFT),
		ir_int(u->i32, c->step->order),
		ir_int(u->i32, c->step->loop_end),
	};
	LLVMValueRef site;

	if (name) {
		g_autoptr(GString) both = g_string_new_len(
			line.text, (gssize)strnlen(line.text, FERRY_FINDING_TEXT_SIZE));

		g_string_append(g_string_append_c(both, '\0'), name);
		fields[1] = ferry_address_field(u, constant_bytes(u, both->str, both->len));
	}
	site = ir_constant(u, LLVMConstStructInContext(u->context, fields, G_N_ELEMENTS(fields),
						       false));
	LLVMSetAlignment(site, _Alignof(struct ferry_site));
	return site;
}

LLVMValueRef ferry_site(struct ferry_checking *c, uint32_t flags)
{
	return make_site(c, flags, NULL);
}

LLVMValueRef ferry_variable_site(struct ferry_checking *c, const char *name)
{
	return make_site(c, FERRY_SITE_DECLARATION, name ?: "");
}

/* Clang adds a number to a name that its function has had before. The line tells how much of it. */
char *ferry_declared_name(struct ferry_checking *c, LLVMValueRef call, unsigned int operand)
{
	const char *text = ferry_source_line(c->sources, LLVMInstructionGetDebugLoc(call)).text;
	char *given = llvm_constant_string(LLVMGetOperand(call, operand));
	char *name = g_strdup(given ?: "");
	size_t length = strlen(name);

	while (!strstr(text, name) && length && g_ascii_isdigit(name[length - 1]))
		name[--length] = '\0';
	if (given && !strstr(text, name))
		g_strlcpy(name, given, strlen(given) + 1);
	free(given);
	return name;
}

void ferry_guard(struct ferry_checking *c, LLVMValueRef call, LLVMValueRef condition)
{
	g_ptr_array_add(c->guards, call);
	g_ptr_array_add(c->guards, condition);
}

/* Last first, so that each split moves only a few instructions. */
void ferry_branch_guards(struct ferry_checking *c)
{
	LLVMBuilderRef b = c->unit->builder;

	for (guint i = c->guards->len; i; i -= 2) {
		LLVMValueRef call = c->guards->pdata[i - 2];
		LLVMBasicBlockRef before = LLVMGetInstructionParent(call);
		LLVMBasicBlockRef after = llvm_split_block(LLVMGetNextInstruction(call));
		LLVMBasicBlockRef seldom = llvm_split_block(call);

		LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(before));
		LLVMPositionBuilderAtEnd(b, before);
		llvm_mark_unlikely(LLVMBuildCondBr(b, c->guards->pdata[i - 1], seldom, after));
	}
}
