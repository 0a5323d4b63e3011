// SPDX-License-Identifier: MIT
/*
 * For the "count" pass: the operations that an instruction takes on a simple load-store core.
 *
 * Such a core keeps a vector's elements in registers of their own, extends integers as it loads
 * them, adds a constant to an address for nothing, and compares as it branches.
 */
#include <llvm-c/Target.h>
#include <stdlib.h>
#include <string.h>

#include "count.h"
#include "sub_groups.h"

#define WORD_BYTES 4

unsigned int ferry_elements_of(LLVMTypeRef type)
{
	return ir_is_vector(type) ? LLVMGetVectorSize(type) : 1;
}

/* The class of plain arithmetic on a type. */
static enum ferry_op_class class_of(LLVMTypeRef type)
{
	LLVMTypeKind kind = LLVMGetTypeKind(ir_is_vector(type) ? LLVMGetElementType(type) : type);

	if (kind == LLVMDoubleTypeKind)
		return FERRY_OP_DOUBLE;
	return kind == LLVMFloatTypeKind || kind == LLVMHalfTypeKind ? FERRY_OP_FLOAT :
								       FERRY_OP_INTEGER;
}

/* Whether @name is one of these words, each of which has a space on both sides. */
static bool is_among(const char *name, const char *words)
{
	g_autofree char *word = g_strdup_printf(" %s ", name);

	return strstr(words, word);
}

/**
 * struct builtin - What a built-in's symbol says.
 * @name: Its name, without a prefix such as native_.
 * @class: The class of plain arithmetic on its first parameter.
 * @elements: The elements of that parameter, or the number that ends a name such as vload3.
 */
struct builtin {
	char *name;
	enum ferry_op_class class;
	unsigned int elements;
};

/* For instance _Z14_cl_native_sinDv4_f: the name's length, the name, and a vector of 4 floats. */
static struct builtin read_symbol(const char *symbol)
{
	static const char *const prefixes[] = { "_cl_", "native_", "half_", "fast_" };
	char *name, *type;
	size_t length = strtoul(symbol + strlen("_Z"), &name, 10);
	struct builtin builtin = { .elements = 1 };

	type = name + length;
	for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
		name += g_str_has_prefix(name, prefixes[i]) ? strlen(prefixes[i]) : 0;
	builtin.name = g_strndup(name, type - name);
	if (g_str_has_prefix(name, "vload"))
		builtin.elements =
			strtoul(builtin.name + strcspn(builtin.name, "123456789"), NULL, 10) ?: 1;
	if (g_str_has_prefix(type, "Dv")) {
		builtin.elements = strtoul(type + strlen("Dv"), &type, 10);
		type++;
	}
	builtin.class = *type == 'd'				     ? FERRY_OP_DOUBLE :
			*type == 'f' || g_str_has_prefix(type, "Dh") ? FERRY_OP_FLOAT :
								       FERRY_OP_INTEGER;
	return builtin;
}

static struct ferry_ops conversion_ops(const struct builtin *builtin)
{
	struct ferry_ops ops = { builtin->class, 1, builtin->elements };

	if (strstr(builtin->name, "double"))
		ops.class = FERRY_OP_DOUBLE;
	else if ((strstr(builtin->name, "float") || strstr(builtin->name, "half")) &&
		 ops.class == FERRY_OP_INTEGER)
		ops.class = FERRY_OP_FLOAT;
	ops.times = (ops.class != FERRY_OP_INTEGER) + 2 * !!strstr(builtin->name, "_sat");
	return ops;
}

static void builtin_ops(const char *symbol, struct ferry_ops ops[FERRY_MAX_OPS])
{
	const struct builtin builtin = read_symbol(symbol);
	g_autofree char *name = builtin.name;

	ops[0] = (struct ferry_ops){ builtin.class, 1, builtin.elements };
	if (g_str_has_prefix(name, "convert_")) {
		ops[0] = conversion_ops(&builtin);
	} else if (g_str_has_prefix(name, "vload") || g_str_has_prefix(name, "vstore")) {
		ops[0].class = FERRY_OP_ACCESS;
		ops[1] = (struct ferry_ops){ FERRY_OP_FLOAT, !!strstr(name, "half"),
					     builtin.elements };
	} else if (g_str_has_prefix(name, "atom")) {
		ops[0].class = FERRY_OP_ACCESS;
	} else if (g_str_has_prefix(name, "read_image") || g_str_has_prefix(name, "write_image")) {
		ops[0] = (struct ferry_ops){ FERRY_OP_MATH, 1, 1 };
	} else if (is_among(name, " mul24 mad24 mul_hi mad_hi mad_sat ")) {
		ops[0].class = FERRY_OP_MULTIPLY;
		ops[1] = (struct ferry_ops){ FERRY_OP_INTEGER, name[1] == 'a', builtin.elements };
	} else if (is_among(name, " sqrt rsqrt divide recip ")) {
		ops[0].class = FERRY_OP_DIVIDE;
	} else if (is_among(name, " length distance normalize smoothstep ")) {
		ops[0].times = 2;
		ops[1] = (struct ferry_ops){ FERRY_OP_DIVIDE, 1, 1 };
	} else if (is_among(name, " clamp cross fdim fract frexp maxmag minmag mix modf ")) {
		ops[0].times = 2;
	} else if (builtin.class != FERRY_OP_INTEGER && !g_str_has_prefix(name, "is") &&
		   !is_among(name, " bitselect ceil copysign degrees dot fabs floor fma fmax fmin"
				   " ldexp mad max min radians rint round select shuffle shuffle2"
				   " sign signbit step trunc ")) {
		ops[0].class = FERRY_OP_MATH;
	}
}

static void call_ops(LLVMValueRef call, struct ferry_ops ops[FERRY_MAX_OPS])
{
	const char *name = ir_callee(call);

	if (ferry_opaque_symbol(call)) {
		builtin_ops(name, ops);
	} else if (LLVMIsAMemIntrinsic(call)) {
		LLVMValueRef bytes = LLVMIsAConstantInt(LLVMGetOperand(call, 2));
		uint64_t words = bytes ? (LLVMConstIntGetZExtValue(bytes) - 1) / WORD_BYTES + 1 : 1;

		ops[0] = (struct ferry_ops){ FERRY_OP_ACCESS, LLVMIsAMemSetInst(call) ? 1 : 2,
					     MIN(words, UINT32_MAX) };
	} else if (!strcmp(name, "ferry_barrier") || !strcmp(name, FERRY_BARRIER_MARK)) {
		ops[0].class = FERRY_OP_BARRIER;
	} else if (!strcmp(name, "ferry_print_reserve")) {
		ops[0].class = FERRY_OP_MATH;
	} else if (g_str_has_prefix(name, "llvm.sqrt.")) {
		ops[0].class = FERRY_OP_DIVIDE;
	} else if (ir_is_meeting(call)) {
		ops[0].times = ferry_meeting_works(call);
	} else if (ir_is_hint(call) || !LLVMIsAIntrinsicInst(call)) {
		/* The DMA unit's set-up time covers the calls for copies. */
		ops[0].times = 0;
	}
}

/* The constant integer that @value is, or that all its elements are; otherwise NULL. */
static LLVMValueRef constant_of(LLVMValueRef value)
{
	return LLVMIsAConstantInt(
		LLVMIsAConstantDataVector(value) ? LLVMGetAggregateElement(value, 0) : value);
}

/* By a constant, a division is a multiplication and some shifts, or only the shifts. */
static void division_ops(LLVMValueRef division, struct ferry_ops ops[FERRY_MAX_OPS])
{
	LLVMValueRef divisor = constant_of(LLVMGetOperand(division, 1));
	LLVMOpcode opcode = LLVMGetInstructionOpcode(division);
	bool remainder = opcode == LLVMURem || opcode == LLVMSRem;

	if (!divisor || LLVMGetIntTypeWidth(LLVMTypeOf(divisor)) > 64) {
		ops[0].class = FERRY_OP_DIVIDE;
		return;
	}
	ops[0].times = 3 + remainder;
	if (__builtin_popcountll(LLVMConstIntGetZExtValue(divisor)) != 1)
		ops[1] = (struct ferry_ops){ FERRY_OP_MULTIPLY, 1 + remainder, ops[0].elements };
}

static unsigned int variable_indices(LLVMValueRef address)
{
	unsigned int count = 0;

	for (int i = 1; i < LLVMGetNumOperands(address); i++)
		count += !LLVMIsConstant(LLVMGetOperand(address, i));
	return count;
}

void ferry_ops_of(LLVMValueRef instruction, struct ferry_ops ops[FERRY_MAX_OPS])
{
	LLVMTypeRef type = LLVMTypeOf(instruction);
	LLVMValueRef user = ir_only_user(instruction);

	ops[0] = (struct ferry_ops){ class_of(type), 1, ferry_elements_of(type) };
	ops[1] = (struct ferry_ops){ 0 };

	switch (LLVMGetInstructionOpcode(instruction)) {
	case LLVMAdd:
	case LLVMSub:
	case LLVMAnd:
	case LLVMOr:
	case LLVMXor:
	case LLVMShl:
	case LLVMLShr:
	case LLVMAShr:
	case LLVMFAdd:
	case LLVMFSub:
	case LLVMFMul:
	case LLVMFNeg:
	case LLVMSIToFP:
	case LLVMUIToFP:
	case LLVMFPExt:
		break;
	case LLVMFCmp:
	case LLVMFPToSI:
	case LLVMFPToUI:
	case LLVMFPTrunc:
		ops[0].class = class_of(LLVMTypeOf(LLVMGetOperand(instruction, 0)));
		break;
	case LLVMSelect:
		ops[0].class = FERRY_OP_INTEGER;
		break;
	case LLVMICmp:
		ops[0].times = !LLVMIsABranchInst(user);
		break;
	case LLVMMul:
		ops[0].class = FERRY_OP_MULTIPLY;
		break;
	case LLVMUDiv:
	case LLVMSDiv:
	case LLVMURem:
	case LLVMSRem:
		division_ops(instruction, ops);
		break;
	case LLVMFDiv:
	case LLVMFRem:
		ops[0].class = FERRY_OP_DIVIDE;
		break;
	case LLVMGetElementPtr:
		ops[0].times = variable_indices(instruction);
		break;
	case LLVMLoad:
	case LLVMStore:
		ops[0] = (struct ferry_ops){ FERRY_OP_ACCESS, 1,
					     ferry_elements_of(ir_access_type(instruction)) };
		break;
	case LLVMAtomicRMW:
	case LLVMAtomicCmpXchg:
	case LLVMFence:
		ops[0].class = FERRY_OP_ACCESS;
		break;
	case LLVMBr:
	case LLVMSwitch:
		ops[0] = (struct ferry_ops){ FERRY_OP_BRANCH, LLVMGetNumSuccessors(instruction) > 1,
					     1 };
		break;
	case LLVMCall:
		call_ops(instruction, ops);
		break;
	default:
		ops[0].times = 0;
		break;
	}
}
