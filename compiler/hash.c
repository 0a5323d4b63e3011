// SPDX-License-Identifier: MIT
/*
 * The "hash" pass tells the builds of a counted kernel apart by their code. A program that was
 * linked, or made from a binary, has lost the -D options that it was compiled with.
 *
 * It assumes an inlined body, which depends neither on the CPU nor on the local size yet. It leaves
 * the hash in the unit, and changes no code.
 */
#include "passes.h"

static uint32_t mix(uint32_t hash, uint32_t more)
{
	const uint32_t fnv_prime = 0x01000193;

	return (hash ^ more) * fnv_prime;
}

static uint32_t hash_value(LLVMValueRef value)
{
	char *text;
	uint32_t hash;

	if (!LLVMIsConstant(value))
		return 0;
	if (LLVMIsAGlobalValue(value))
		return g_str_hash(ir_name(value));
	text = LLVMPrintValueToString(value);
	hash = g_str_hash(text);
	LLVMDisposeMessage(text);
	return hash;
}

static uint32_t hash_instruction(LLVMValueRef instruction)
{
	uint32_t hash = mix(LLVMGetInstructionOpcode(instruction),
			    LLVMGetTypeKind(LLVMTypeOf(instruction)));

	if (ir_is_vector(LLVMTypeOf(instruction)))
		hash = mix(hash, LLVMGetVectorSize(LLVMTypeOf(instruction)));
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
		hash = mix(hash, hash_value(LLVMGetOperand(instruction, i)));
	return hash;
}

bool ferry_hash_code(struct ferry_unit *u)
{
	if (!u->to_count)
		return true;
	for_each_variable(variable, u->module)
	{
		if (ir_is_own(variable) && LLVMGetInitializer(variable))
			u->code_hash = mix(u->code_hash, hash_value(LLVMGetInitializer(variable)));
	}
	for_each_block(block, u->body)
		for_each_instruction(instruction, block)
			u->code_hash = mix(u->code_hash, hash_instruction(instruction));
	return true;
}
