// SPDX-License-Identifier: MIT
/*
 * The "unspecified" pass gives a value to what has "some value" in OpenCL, but none in LLVM.
 *
 * It assumes that LLVM has not optimised the program's own functions, which it would do on the
 * belief that these never happen. It leaves these true:
 *
 * - A division by zero, or one that overflows, divides by one.
 * - A conversion of a float that is out of range gives what the core's instruction gives.
 * - A library's signed arithmetic wraps. It computes abs(INT_MIN) and mul24() in C's int, and
 *   OpenCL defines their results even where that overflows.
 * - Where an older binary has such an operation on constants folded to poison, there is a zero.
 *
 *	%q = udiv i32 %a, %b		=>	%zero = icmp eq i32 %b, 0
 *						%safe = select i1 %zero, i32 1, i32 %b
 *						%q = udiv i32 %a, %safe
 *	%i = fptosi float %f to i32	=>	%raw = fptosi float %f to i32
 *						%i = freeze i32 %raw
 */
#include "passes.h"

static LLVMValueRef splat(LLVMTypeRef type, uint64_t value)
{
	g_autofree LLVMValueRef *lanes = NULL;

	if (!ir_is_vector(type))
		return ir_int(type, value);
	lanes = g_new(LLVMValueRef, LLVMGetVectorSize(type));
	for (unsigned int i = 0; i < LLVMGetVectorSize(type); i++)
		lanes[i] = ir_int(LLVMGetElementType(type), value);
	return LLVMConstVector(lanes, LLVMGetVectorSize(type));
}

static unsigned int element_bits(LLVMTypeRef type)
{
	return LLVMGetIntTypeWidth(ir_is_vector(type) ? LLVMGetElementType(type) : type);
}

/*
 * Zeros go first and by themselves: given a choice between vectors of which one has a zero in any
 * lane, LLVM 16 takes the other for all lanes.
 */
LLVMValueRef ferry_safe_divisor(struct ferry_unit *u, LLVMOpcode opcode, LLVMValueRef dividend,
				LLVMValueRef divisor)
{
	LLVMTypeRef type = LLVMTypeOf(divisor);
	LLVMValueRef one = splat(type, 1), least, negates, is_least;
	LLVMBuilderRef b = u->builder;

	divisor = LLVMBuildSelect(b, LLVMBuildIsNull(b, divisor, ""), one, divisor, "");
	if (opcode == LLVMUDiv || opcode == LLVMURem)
		return divisor;
	least = LLVMConstShl(one, splat(type, element_bits(type) - 1));
	negates = LLVMBuildICmp(b, LLVMIntEQ, divisor, LLVMConstAllOnes(type), "");
	is_least = LLVMBuildICmp(b, LLVMIntEQ, dividend, least, "");
	return LLVMBuildSelect(b, LLVMBuildAnd(b, is_least, negates, ""), one, divisor, "");
}

/*
 * The code generator converts to a char or a short in a whole register, and trusts the upper bits
 * to be in range, even through a freeze. So those go by way of an int, which is then truncated.
 */
static void freeze_conversion(struct ferry_unit *u, LLVMValueRef conversion, LLVMOpcode opcode)
{
	LLVMTypeRef type = LLVMTypeOf(conversion), whole = type;
	LLVMValueRef source = LLVMGetOperand(conversion, 0), value;
	LLVMBuilderRef b = u->builder;

	if (element_bits(type) < 32) {
		whole = ir_is_vector(type) ? LLVMVectorType(u->i32, LLVMGetVectorSize(type)) :
					     u->i32;
		opcode = LLVMFPToSI;
	}
	value = LLVMBuildFreeze(b, LLVMBuildCast(b, opcode, source, whole, ""), "");
	ir_replace(conversion, LLVMBuildTruncOrBitCast(b, value, type, ""));
}

/* @is_missing is LLVMIsPoison, or LLVMIsUndef for both undef and poison. */
static LLVMValueRef with_zeros(LLVMValueRef constant, LLVMBool (*is_missing)(LLVMValueRef))
{
	g_autofree LLVMValueRef *lanes = NULL;
	unsigned int count;

	if (is_missing(constant))
		return LLVMConstNull(LLVMTypeOf(constant));
	if (!LLVMIsAConstantVector(constant))
		return constant;
	count = LLVMGetVectorSize(LLVMTypeOf(constant));
	lanes = g_new(LLVMValueRef, count);
	for (unsigned int i = 0; i < count; i++)
		lanes[i] = with_zeros(LLVMGetAggregateElement(constant, i), is_missing);
	return LLVMConstVector(lanes, count);
}

void ferry_zero_operands(LLVMValueRef instruction, LLVMBool (*is_missing)(LLVMValueRef))
{
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
		if (LLVMIsConstant(LLVMGetOperand(instruction, i)))
			LLVMSetOperand(instruction, i,
				       with_zeros(LLVMGetOperand(instruction, i), is_missing));
}

static void allow_overflow(struct ferry_unit *u, LLVMValueRef instruction)
{
	LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);

	if (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul || opcode == LLVMShl)
		llvm_drop_poison_flags(instruction);
	else if (g_str_has_prefix(ir_callee(instruction), "llvm.abs."))
		LLVMSetOperand(instruction, 1, ir_int(u->i1, false));
}

static void define_result(struct ferry_unit *u, LLVMValueRef instruction, bool own)
{
	LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
	const char *callee = ir_callee(instruction);

	LLVMPositionBuilderBefore(u->builder, instruction);
	if (ir_is_division(instruction))
		LLVMSetOperand(instruction, 1,
			       ferry_safe_divisor(u, opcode, LLVMGetOperand(instruction, 0),
						  LLVMGetOperand(instruction, 1)));
	else if (opcode == LLVMFPToSI || opcode == LLVMFPToUI)
		freeze_conversion(u, instruction, opcode);
	/* With the options of language.h, Clang writes a cast so. OpenCL's need not saturate. */
	else if (g_str_has_prefix(callee, "llvm.fptosi.sat.") && own)
		freeze_conversion(u, instruction, LLVMFPToSI);
	else if (g_str_has_prefix(callee, "llvm.fptoui.sat.") && own)
		freeze_conversion(u, instruction, LLVMFPToUI);
}

bool ferry_define_unspecified(struct ferry_unit *u)
{
	for_each_function(function, u->module) {
		g_autoptr(GPtrArray) instructions = ir_instructions(function);

		for_each_value(instruction, instructions) {
			/*
			 * A library has the constant only where its optimiser found a value unused.
			 */
			if (ir_is_own(function))
				ferry_zero_operands(instruction, LLVMIsPoison);
			else
				allow_overflow(u, instruction);
			define_result(u, instruction, ir_is_own(function));
		}
	}
	return true;
}

static bool freezes_constant(LLVMValueRef instruction)
{
	return LLVMIsAFreezeInst(instruction) && LLVMIsConstant(LLVMGetOperand(instruction, 0));
}

/*
 * The "frozen" pass, for modes in which LLVM's optimiser has not done this. Folding can leave a
 * "freeze poison", for which the code generator gives each use whatever some register holds.
 */
bool ferry_settle_freezes(struct ferry_unit *u)
{
	for_each_function(function, u->module) {
		g_autoptr(GPtrArray) freezes = ir_pick(function, freezes_constant);

		for_each_value(freeze, freezes)
			ir_replace(freeze, with_zeros(LLVMGetOperand(freeze, 0), LLVMIsUndef));
	}
	return true;
}
