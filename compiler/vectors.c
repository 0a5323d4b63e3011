// SPDX-License-Identifier: MIT
/*
 * The "vectors" pass defines vloadN() and vstoreN() as one unaligned access each.
 *
 * The target's library builds them from pairs of elements, and no pass puts those together again.
 * This is done on the IR because the way in which a vector is passed depends on the CPU. It assumes
 * that the program is not yet linked, and leaves to the library each form that it does not know.
 *
 *	vload4(i, p)	=>	load <4 x float>, ptr (p + 4 * i), align 4
 */
#include <stdio.h>
#include <string.h>

#include "passes.h"

/* A vector of three is padded, so it is left to the library. Returns the width, or 0. */
static unsigned int width_of(LLVMValueRef function, const char *stem)
{
	for (unsigned int width = 2; width <= 16; width *= 2) {
		char name[16], prefix[32];

		snprintf(name, sizeof(name), "%s%u", stem, width);
		snprintf(prefix, sizeof(prefix), "_Z%zu%s", strlen(name), name);
		if (g_str_has_prefix(ir_name(function), prefix))
			return width;
	}
	return 0;
}

/* Start the body, and find the vector that the last two parameters name. */
static LLVMValueRef begin(struct ferry_unit *u, LLVMValueRef function, LLVMTypeRef vector)
{
	unsigned int count = LLVMCountParams(function);
	LLVMValueRef offset = LLVMGetParam(function, count - 2);

	/* With no debug information of its own, it takes its caller's line when inlined. */
	LLVMGlobalClearMetadata(function);
	LLVMPositionBuilderAtEnd(u->builder,
				 LLVMAppendBasicBlockInContext(u->context, function, ""));
	LLVMSetCurrentDebugLocation2(u->builder, NULL);
	return LLVMBuildInBoundsGEP2(u->builder, vector, LLVMGetParam(function, count - 1), &offset,
				     1, "");
}

static void define_load(struct ferry_unit *u, LLVMValueRef function, unsigned int width)
{
	LLVMTypeRef vector = LLVMGetReturnType(LLVMGlobalGetValueType(function));
	LLVMValueRef address = begin(u, function, vector);
	LLVMValueRef value = LLVMBuildLoad2(u->builder, vector, address, "");

	LLVMSetAlignment(value, LLVMABISizeOfType(u->layout, vector) / width);
	LLVMBuildRet(u->builder, value);
}

static void define_store(struct ferry_unit *u, LLVMValueRef function, unsigned int width)
{
	LLVMTypeRef in_memory = ir_byval_type(function, 0);
	LLVMValueRef value = LLVMGetParam(function, 0);
	LLVMTypeRef vector = in_memory ?: LLVMTypeOf(value);
	LLVMValueRef address = begin(u, function, vector);

	if (in_memory)
		value = LLVMBuildLoad2(u->builder, vector, value, "");
	LLVMSetAlignment(LLVMBuildStore(u->builder, value, address),
			 LLVMABISizeOfType(u->layout, vector) / width);
	LLVMBuildRetVoid(u->builder);
}

/* The symbol ends with the code of the type that the pointer points to. */
static unsigned int element_bytes(LLVMValueRef function)
{
	static const char codes[] = "chstijflmd";
	static const unsigned char bytes[] = { 1, 1, 2, 2, 4, 4, 4, 8, 8, 8 };
	const char *name = ir_name(function), *code = strchr(codes, name[strlen(name) - 1]);

	if (g_str_has_suffix(name, "Dh"))
		return sizeof(uint16_t);
	return code ? bytes[code - codes] : 0;
}

/*
 * Where the ABI passes a vector in some other way, such as by a bare pointer or in a register that
 * is larger, the library's version stays.
 */
static bool has_plain_form(struct ferry_unit *u, LLVMValueRef function, bool stores,
			   unsigned int width)
{
	const unsigned int params = stores ? 3 : 2;
	LLVMTypeRef vector;

	if (!LLVMIsDeclaration(function) || LLVMCountParams(function) != params ||
	    LLVMTypeOf(LLVMGetParam(function, params - 1)) != u->ptr)
		return false;
	vector = stores ? ir_byval_type(function, 0) ?: LLVMTypeOf(LLVMGetParam(function, 0)) :
			  LLVMGetReturnType(LLVMGlobalGetValueType(function));
	return LLVMTypeIsSized(vector) &&
	       LLVMABISizeOfType(u->layout, vector) == (uint64_t)width * element_bytes(function);
}

bool ferry_define_vector_accesses(struct ferry_unit *u)
{
	for_each_function(function, u->module) {
		unsigned int load = width_of(function, "vload");
		unsigned int store = width_of(function, "vstore");

		if (load && has_plain_form(u, function, false, load))
			define_load(u, function, load);
		else if (store && has_plain_form(u, function, true, store))
			define_store(u, function, store);
	}
	return true;
}

bool ferry_is_half_access(const char *name)
{
	return strstr(name, "vload_half") || strstr(name, "vstore_half") ||
	       strstr(name, "vloada_half") || strstr(name, "vstorea_half");
}

/*
 * PoCL's vload_halfN() and vstore_halfN() take the pointer to be aligned as the whole vector is,
 * but only vloada_halfN() and vstorea_halfN() may do that. And all four tell LLVM that they access
 * shorts, so that it would move them past a program's own accesses to the same halves.
 */
void ferry_correct_half_accesses(LLVMModuleRef library)
{
	const unsigned int types = LLVMGetMDKindIDInContext(LLVMGetModuleContext(library), "tbaa",
							    strlen("tbaa"));

	for_each_function(function, library) {
		const bool aligned = strstr(ir_name(function), "a_half");

		if (!ferry_is_half_access(ir_name(function)))
			continue;
		for_each_block(block, function) {
			for_each_instruction(access, block) {
				if (!LLVMIsALoadInst(access) && !LLVMIsAStoreInst(access))
					continue;
				LLVMSetMetadata(access, types, NULL);
				if (!aligned)
					LLVMSetAlignment(access, MIN(LLVMGetAlignment(access),
								     sizeof(uint16_t)));
			}
		}
	}
}
