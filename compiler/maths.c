// SPDX-License-Identifier: MIT
/*
 * The "maths" pass takes the exponentials, logarithms, sines and powers from SLEEF's vector code.
 *
 * The target's library leaves these to LLVM's intrinsics, for which the code generator would call
 * the C library once for each lane. The pass assumes that the optimiser has folded what it can.
 *
 * It leaves one function for each, on one whole vector register. A longer vector is split, and a
 * shorter one or a scalar is padded. So a work-item gets the same bits in every mode, whether or
 * not it is widened. The remainder of floats, which is fmod(), gets such a function too.
 *
 *	%y = call float @llvm.exp.f32(%x)	=>	%all = call @Sleef_expf8_u10(<%x, 1, 1, ...>)
 *							%y = extractelement %all, 0
 */
#include <llvm-c/Target.h>
#include <string.h>

#include "passes.h"

/* Sines and cosines of larger angles need more digits of pi than this release of SLEEF has. */
#define MAX_ANGLE 32768

/* A float's 24 digits times a smaller quotient's fit in a double, with one to spare. */
#define MAX_QUOTIENT (1 << 28)
#define REMAINDER_COST 40

#define MAX_LANES (FERRY_MAX_VECTOR_BITS / 32)

/**
 * struct routine - One of SLEEF's functions, for floats and for doubles.
 * @name: Its name, which is also the intrinsic's.
 * @accuracy: Ten times its largest error in ulps. OpenCL allows 4 for angles, and at least 3.
 * @takes_angle: Whether it serves only up to MAX_ANGLE.
 * @cost: About how many instructions it runs.
 */
static const struct routine {
	const char *name;
	unsigned int accuracy;
	bool takes_angle;
	unsigned int cost;
} routines[] = {
	{ "cos", 35, true, 45 },   { "exp", 10, false, 30 },   { "exp2", 10, false, 30 },
	{ "log", 10, false, 70 },  { "log10", 10, false, 70 }, { "log2", 10, false, 70 },
	{ "pow", 10, false, 220 }, { "sin", 35, true, 45 },
};

static LLVMTypeRef element_of(LLVMValueRef value)
{
	LLVMTypeRef type = LLVMTypeOf(value);

	return ir_is_vector(type) ? LLVMGetElementType(type) : type;
}

static const struct routine *routine_for(LLVMValueRef call)
{
	g_autofree char *name = ir_intrinsic_name(call);
	LLVMTypeKind kind = LLVMGetTypeKind(element_of(call));

	if (!name || (kind != LLVMFloatTypeKind && kind != LLVMDoubleTypeKind))
		return NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(routines); i++)
		if (!strcmp(name, routines[i].name))
			return &routines[i];
	return NULL;
}

static bool is_remainder(LLVMValueRef instruction)
{
	return LLVMGetInstructionOpcode(instruction) == LLVMFRem &&
	       LLVMGetTypeKind(element_of(instruction)) == LLVMFloatTypeKind;
}

unsigned int ferry_maths_cost(const struct ferry_unit *u, LLVMValueRef instruction)
{
	const struct routine *routine = routine_for(instruction);

	if (!u->target->has_vector_maths)
		return 0;
	return routine ? routine->cost : is_remainder(instruction) ? REMAINDER_COST : 0;
}

static LLVMValueRef absolute(struct ferry_unit *u, LLVMValueRef x)
{
	LLVMTypeRef type = LLVMTypeOf(x);

	return ir_call(u, ir_intrinsic(u, "llvm.fabs", &type, 1), &x);
}

/* The lanes of @x whose magnitude is over @limit, or which are not a number. */
static LLVMValueRef lanes_over(struct ferry_unit *u, LLVMValueRef x, double limit)
{
	unsigned int lanes = LLVMGetVectorSize(LLVMTypeOf(x));
	LLVMValueRef limits[MAX_LANES];

	for (unsigned int i = 0; i < lanes; i++)
		limits[i] = LLVMConstReal(element_of(x), limit);
	return LLVMBuildFCmp(u->builder, LLVMRealUGT, absolute(u, x),
			     LLVMConstVector(limits, lanes), "");
}

/* Has @function return @quick unless some lane is @hard, and goes on in a block for that case. */
static void return_if_easy(struct ferry_unit *u, LLVMValueRef function, LLVMValueRef quick,
			   LLVMValueRef hard)
{
	LLVMBasicBlockRef usual = ir_new_block(u, function), rare = ir_new_block(u, function);
	LLVMTypeRef bits = LLVMIntTypeInContext(u->context, LLVMGetVectorSize(LLVMTypeOf(hard)));
	LLVMBuilderRef b = u->builder;
	LLVMValueRef any = LLVMBuildIsNotNull(b, LLVMBuildBitCast(b, hard, bits, ""), "");

	llvm_mark_unlikely(LLVMBuildCondBr(b, any, rare, usual));
	LLVMPositionBuilderAtEnd(b, usual);
	LLVMBuildRet(b, quick);
	LLVMPositionBuilderAtEnd(b, rare);
}

/*
 * A quotient of floats that is not whole is at least 2^-24 away from the next larger that is. So up
 * to MAX_QUOTIENT a double's rounding never reaches that, and the other steps are exact.
 */
static void define_remainder(struct ferry_unit *u, LLVMValueRef function)
{
	LLVMValueRef x = LLVMGetParam(function, 0), y = LLVMGetParam(function, 1);
	LLVMTypeRef floats = LLVMTypeOf(x);
	unsigned int lanes = LLVMGetVectorSize(floats);
	LLVMTypeRef doubles = LLVMVectorType(LLVMDoubleTypeInContext(u->context), lanes);
	LLVMBuilderRef b = u->builder;
	LLVMValueRef dividend = LLVMBuildFPExt(b, x, doubles, "");
	LLVMValueRef divisor = LLVMBuildFPExt(b, y, doubles, "");
	LLVMValueRef quotient = LLVMBuildFDiv(b, dividend, divisor, "");
	LLVMValueRef hard = lanes_over(u, quotient, MAX_QUOTIENT), quick;

	hard = LLVMBuildOr(b, hard, lanes_over(u, y, G_MAXFLOAT), "");
	quotient = LLVMBuildFPToSI(b, quotient, LLVMVectorType(u->i32, lanes), "");
	quick = LLVMBuildFMul(b, LLVMBuildSIToFP(b, quotient, doubles, ""), divisor, "");
	quick = LLVMBuildFPTrunc(b, LLVMBuildFSub(b, dividend, quick, ""), floats, "");
	quick = ir_call(u, ir_intrinsic(u, "llvm.copysign", &floats, 1),
			(LLVMValueRef[]){ quick, x });
	return_if_easy(u, function, quick, hard);
	LLVMBuildRet(b, LLVMBuildSelect(b, hard, LLVMBuildFRem(b, x, y, ""), quick, ""));
}

static LLVMValueRef remainder_function(struct ferry_unit *u)
{
	static const char name[] = "__ferry_remainder";
	LLVMTypeRef vector = LLVMVectorType(LLVMFloatTypeInContext(u->context),
					    u->target->vector_bits / 32);
	LLVMTypeRef params[] = { vector, vector };
	LLVMValueRef function = LLVMGetNamedFunction(u->module, name);

	if (function)
		return function;
	function = ir_new_function(u, name, LLVMFunctionType(vector, params, 2, false));
	LLVMSetLinkage(function, LLVMPrivateLinkage);
	define_remainder(u, function);
	return function;
}

/* Vectors with a large angle are rare, so those lanes are left to the C library. */
static void define_for_any_angle(struct ferry_unit *u, LLVMValueRef function, LLVMValueRef sleef,
				 unsigned int intrinsic)
{
	LLVMValueRef x = LLVMGetParam(function, 0), quick = ir_call(u, sleef, &x);
	LLVMValueRef large = lanes_over(u, x, MAX_ANGLE);
	LLVMTypeRef type = LLVMTypeOf(x);
	LLVMBuilderRef b = u->builder;

	return_if_easy(u, function, quick, large);
	x = ir_call(u, LLVMGetIntrinsicDeclaration(u->module, intrinsic, &type, 1), &x);
	LLVMBuildRet(b, LLVMBuildSelect(b, large, x, quick, ""));
}

/* The function that does for a whole register what @call does. */
static LLVMValueRef function_for(struct ferry_unit *u, LLVMValueRef call)
{
	const struct routine *routine = routine_for(call);
	bool single = LLVMGetTypeKind(element_of(call)) == LLVMFloatTypeKind;
	unsigned int lanes = u->target->vector_bits / (single ? 32 : 64);
	g_autofree char *symbol = g_strdup_printf("Sleef_%s%c%u_u%u_intrin", routine->name,
						  single ? 'f' : 'd', lanes, routine->accuracy);
	g_autofree char *name = g_strconcat(symbol, routine->takes_angle ? ".any" : "", NULL);
	LLVMTypeRef vector = LLVMVectorType(element_of(call), lanes), params[] = { vector, vector };
	LLVMTypeRef type = LLVMFunctionType(vector, params, LLVMGetNumArgOperands(call), false);
	LLVMValueRef function = LLVMGetNamedFunction(u->module, name), sleef;

	if (function)
		return function;
	sleef = LLVMAddFunction(u->module, symbol, type);
	if (!routine->takes_angle)
		return sleef;
	function = ir_new_function(u, name, type);
	define_for_any_angle(u, function, sleef, LLVMGetIntrinsicID(LLVMGetCalledValue(call)));
	return function;
}

/* The lanes of @value from @first on, as a vector of @type. Ones fill it up, which cost no time. */
static LLVMValueRef take_lanes(struct ferry_unit *u, LLVMValueRef value, unsigned int first,
			       LLVMTypeRef type)
{
	unsigned int lanes = LLVMGetVectorSize(type), count = LLVMGetVectorSize(LLVMTypeOf(value));
	g_autofree LLVMValueRef *ones = g_new(LLVMValueRef, count);
	LLVMValueRef picks[MAX_LANES];

	for (unsigned int i = 0; i < count; i++)
		ones[i] = LLVMConstReal(element_of(value), 1);
	for (unsigned int i = 0; i < lanes; i++)
		picks[i] = ir_int(u->i32, MIN(first + i, count));
	/* A lane that is masked off may hold poison, and a branch depends on all angles. */
	return LLVMBuildShuffleVector(u->builder, LLVMBuildFreeze(u->builder, value, ""),
				      LLVMConstVector(ones, count), LLVMConstVector(picks, lanes),
				      "");
}

/* @whole with the lanes of @part from @first on, as far as they fit. */
static LLVMValueRef put_lanes(struct ferry_unit *u, LLVMValueRef whole, LLVMValueRef part,
			      unsigned int first)
{
	unsigned int count = LLVMGetVectorSize(LLVMTypeOf(whole));
	g_autofree LLVMValueRef *spread = g_new(LLVMValueRef, count);
	g_autofree LLVMValueRef *merged = g_new(LLVMValueRef, count);

	for (unsigned int i = 0; i < count; i++) {
		bool inside = i - first < LLVMGetVectorSize(LLVMTypeOf(part));

		spread[i] = inside ? ir_int(u->i32, i - first) : LLVMGetUndef(u->i32);
		merged[i] = ir_int(u->i32, inside ? count + i : i);
	}
	part = LLVMBuildShuffleVector(u->builder, part, part, LLVMConstVector(spread, count), "");
	return LLVMBuildShuffleVector(u->builder, whole, part, LLVMConstVector(merged, count), "");
}

static void replace_call(struct ferry_unit *u, LLVMValueRef call)
{
	LLVMValueRef function = is_remainder(call) ? remainder_function(u) : function_for(u, call);
	LLVMTypeRef wide = LLVMTypeOf(LLVMGetParam(function, 0)), type = LLVMTypeOf(call);
	LLVMValueRef result, args[2];

	/* A scalar counts as a vector of one. */
	if (!ir_is_vector(type))
		type = LLVMVectorType(type, 1);
	result = LLVMGetPoison(type);
	LLVMPositionBuilderBefore(u->builder, call);
	for (unsigned int first = 0; first < LLVMGetVectorSize(type);
	     first += LLVMGetVectorSize(wide)) {
		for (unsigned int i = 0; i < LLVMCountParams(function); i++)
			args[i] = take_lanes(
				u, LLVMBuildBitCast(u->builder, LLVMGetOperand(call, i), type, ""),
				first, wide);
		result = put_lanes(u, result, ir_call(u, function, args), first);
	}
	ir_replace(call, LLVMBuildBitCast(u->builder, result, LLVMTypeOf(call), ""));
}

bool ferry_use_vector_maths(struct ferry_unit *u)
{
	g_autoptr(GPtrArray) calls = g_ptr_array_new();

	for_each_function(function, u->module)
		for_each_block(block, function)
			for_each_instruction(instruction, block)
				if (ferry_maths_cost(u, instruction))
					g_ptr_array_add(calls, instruction);
	if (!calls->len)
		return true;
	for_each_value(call, calls)
		replace_call(u, call);
	if (!ferry_link_library(u, u->target->library))
		return false;

	for_each_function(function, u->module) {
		if (!ir_in_family(ir_name(function), "Sleef_"))
			continue;
		if (LLVMIsDeclaration(function))
			return ferry_unit_fail(u, "%s lacks %s", u->target->library,
					       ir_name(function));
		ferry_target_function(u, function);
		LLVMSetLinkage(function, LLVMPrivateLinkage);
	}
	return true;
}
