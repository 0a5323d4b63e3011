// SPDX-License-Identifier: MIT
/* Turns a variable's initialiser into bytes. A pointer becomes an offset in the block. */
#include <string.h>

#include "globals.h"

/* The host and all cores are little-endian. */
static void put(struct ferry_initial *initial, uint64_t offset, uint64_t value, uint64_t bytes)
{
	guint old = initial->bytes->len;

	if (offset + bytes > old) {
		g_byte_array_set_size(initial->bytes, offset + bytes);
		memset(initial->bytes->data + old, 0, offset + bytes - old);
	}
	memcpy(initial->bytes->data + offset, &value, bytes);
}

/* NOLINTBEGIN(misc-no-recursion) */

/* Adds a scalar to @sum. @blocks counts how often the block's address is to be added on top. */
static bool evaluate(const struct ferry_unit *u, LLVMValueRef scalar, uint64_t *sum, int *blocks)
{
	uint64_t offset = 0;
	int subtracted = 0;

	if (LLVMGetTypeKind(LLVMTypeOf(scalar)) == LLVMPointerTypeKind)
		scalar = llvm_constant_offset(scalar, u->module, &offset);
	*sum += offset;
	if (LLVMIsAConstantInt(scalar))
		*sum += LLVMConstIntGetZExtValue(scalar);
	if (ferry_is_in_block(scalar)) {
		*sum += ferry_block_offset(scalar);
		++*blocks;
	}
	if (!LLVMIsAConstantExpr(scalar))
		return LLVMIsAConstantInt(scalar) || LLVMIsNull(scalar) ||
		       ferry_is_in_block(scalar);

	switch (LLVMGetConstOpcode(scalar)) {
	case LLVMPtrToInt:
	case LLVMIntToPtr:
	case LLVMZExt:
		return evaluate(u, LLVMGetOperand(scalar, 0), sum, blocks);
	case LLVMAdd:
		return evaluate(u, LLVMGetOperand(scalar, 0), sum, blocks) &&
		       evaluate(u, LLVMGetOperand(scalar, 1), sum, blocks);
	case LLVMSub:
		offset = 0;
		if (!evaluate(u, LLVMGetOperand(scalar, 1), &offset, &subtracted))
			return false;
		*sum -= offset;
		*blocks -= subtracted;
		return evaluate(u, LLVMGetOperand(scalar, 0), sum, blocks);
	default:
		return false;
	}
}

static bool add_scalar(struct ferry_initial *initial, const struct ferry_unit *u,
		       LLVMValueRef scalar, uint32_t offset)
{
	uint64_t bytes = LLVMStoreSizeOfType(u->layout, LLVMTypeOf(scalar)), value = 0;
	int blocks = 0;

	if (LLVMIsAConstantFP(scalar))
		scalar = LLVMConstBitCast(scalar, LLVMIntTypeInContext(u->context, 8 * bytes));
	if (bytes > sizeof(value) || !evaluate(u, scalar, &value, &blocks) ||
	    (blocks && (blocks != 1 || 8 * bytes < u->target->pointer_bits)))
		return false;
	put(initial, offset, value, bytes);
	if (blocks)
		g_array_append_val(initial->pointers, offset);
	return true;
}

bool ferry_initial_add(struct ferry_initial *initial, const struct ferry_unit *u,
		       LLVMValueRef constant, uint64_t offset)
{
	LLVMTypeRef type = LLVMTypeOf(constant);
	LLVMTypeKind kind = LLVMGetTypeKind(type);
	LLVMValueRef part;

	if (LLVMIsNull(constant) || LLVMIsUndef(constant))
		return true;
	if (kind != LLVMStructTypeKind && kind != LLVMArrayTypeKind && kind != LLVMVectorTypeKind)
		return add_scalar(initial, u, constant, offset);

	for (unsigned int i = 0; (part = LLVMGetAggregateElement(constant, i)); i++) {
		uint64_t at = kind == LLVMStructTypeKind ?
				      LLVMOffsetOfElement(u->layout, type, i) :
				      i * LLVMABISizeOfType(u->layout, LLVMTypeOf(part));

		if (!ferry_initial_add(initial, u, part, offset + at))
			return false;
	}
	return !LLVMIsAConstantExpr(constant);
}

/* NOLINTEND(misc-no-recursion) */
