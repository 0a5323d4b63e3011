// SPDX-License-Identifier: MIT
/* For the checker: syncs, images, printf, and the declarations of variables. */
#include <llvm-c/Target.h>
#include <string.h>

#include "check.h"
#include "passes.h"
#include "sub_groups.h"

/* Fills the pointers that a kernel leaves unset, so that an unset event is never a good one. */
#define UNSET_POINTER_BYTE 0xa5
#define UNSET_POINTER (UNSET_POINTER_BYTE * (UINT64_MAX / UINT8_MAX))

#define COLOUR_COMPONENTS 4

static void check_arguments(struct ferry_checking *c, unsigned int first, unsigned int end)
{
	for (unsigned int i = first; i < end; i++)
		ferry_check_use(c, LLVMGetOperand(c->step->instruction, i), FERRY_USE_ARGUMENT,
				NULL);
}

/* Check what was stored in the descriptor that @call is given, and find its sides' origins. */
static void read_descriptor(struct ferry_checking *c, LLVMValueRef call, LLVMValueRef origins[2])
{
	LLVMValueRef descriptor = LLVMGetOperand(call, 0);

	origins[0] = c->origins.unknown;
	origins[1] = c->origins.unknown;
	for (LLVMValueRef i = LLVMGetPreviousInstruction(call);
	     i && strcmp(ir_callee(i), "ferry_dma_start") != 0; i = LLVMGetPreviousInstruction(i)) {
		LLVMValueRef field = LLVMIsAStoreInst(i) ? LLVMGetOperand(i, 1) : NULL;
		uint64_t word = 0;

		/* The stores of the shadows are no part of it. */
		if (!field || ferry_fixed_variable(c->unit, field, sizeof(__u64)) != descriptor)
			continue;
		if (field != descriptor)
			word = LLVMConstIntGetZExtValue(
				LLVMGetOperand(field, LLVMGetNumOperands(field) - 1));
		ferry_check_use(c, LLVMGetOperand(i, 0), FERRY_USE_ARGUMENT, NULL);
		if (word * sizeof(__u64) == offsetof(struct ferry_descriptor, dst))
			origins[0] = ferry_origin_of(c, LLVMGetOperand(i, 0));
		if (word * sizeof(__u64) == offsetof(struct ferry_descriptor, src))
			origins[1] = ferry_origin_of(c, LLVMGetOperand(i, 0));
	}
	g_hash_table_add(c->origins.written, origins[0]);
}

/* Call the checker's form of a function, whose last argument is its site, with some origins. */
static void replace_sync(struct ferry_checking *c, const char *name, const LLVMValueRef *origins,
			 unsigned int origin_count)
{
	struct ferry_unit *u = c->unit;
	LLVMValueRef call = c->step->instruction;
	unsigned int count = LLVMGetNumArgOperands(call);
	g_autofree LLVMValueRef *args = g_new(LLVMValueRef, count + origin_count);

	check_arguments(c, 0, 1);
	for (unsigned int i = 0; i < count - 1; i++)
		args[i] = LLVMGetOperand(call, i);
	args[count - 1] = ferry_site(c, 0);
	for (unsigned int i = 0; i < origin_count; i++)
		args[count + i] = origins[i];

	LLVMPositionBuilderBefore(u->builder, call);
	LLVMReplaceAllUsesWith(call, ir_call_named(u, name, LLVMTypeOf(call), args,
						   count + origin_count));
	g_ptr_array_add(c->doomed, call);
}

/* A meeting at the step's place. Those that follow each other there are of the same lanes. */
static LLVMValueRef meet(struct ferry_checking *c, unsigned int kind, LLVMValueRef value,
			 LLVMValueRef lane, LLVMValueRef site)
{
	struct ferry_unit *u = c->unit;
	LLVMValueRef args[] = { ir_int(u->i32, kind), value, lane,
				LLVMGetOperand(c->step->instruction, FERRY_MEET_ORDER), site };

	return ir_call_named(u, "ferry_check_meet", u->i32, args, G_N_ELEMENTS(args));
}

/* As a shuffle, but it gives 0 also for a lane past the last, which would wrap. */
static LLVMValueRef take(struct ferry_checking *c, LLVMValueRef value, LLVMValueRef lane,
			 LLVMValueRef site)
{
	struct ferry_unit *u = c->unit;
	LLVMValueRef exists = LLVMBuildICmp(u->builder, LLVMIntULT, lane,
					    ir_int(u->i32, FERRY_SUB_GROUP_SIZE), "");

	value = meet(c, FERRY_MEET_SHUFFLE, value, lane, site);
	return LLVMBuildSelect(u->builder, exists, value, ir_int(u->i32, 0), "");
}

/*
 * The shadow goes the way of the value, in meetings of its own. What travels is the bits that are
 * set, and the source's distance from @site. So a lane that is not there gives no such bit, and
 * @site for a source.
 */
static struct ferry_shadow meet_shadows(struct ferry_checking *c, unsigned int kind,
					struct ferry_shadow own, LLVMValueRef lane,
					LLVMValueRef site)
{
	struct ferry_unit *u = c->unit;
	LLVMValueRef here = LLVMConstPtrToInt(site, u->i64), bits = own.bits ?: ir_int(u->i32, 0);
	LLVMValueRef distance = ir_int(u->i32, 0), source;
	LLVMBuilderRef b = u->builder;

	if (kind == FERRY_MEET_BALLOT) {
		bits = meet(c, kind, bits, lane, site);
		lane = ir_call(u, ir_intrinsic(u, "llvm.cttz", &u->i32, 1),
			       (LLVMValueRef[]){ bits, ir_int(u->i1, false) });
	} else {
		bits = LLVMBuildNot(b, take(c, LLVMBuildNot(b, bits, ""), lane, site), "");
	}
	if (own.bits) {
		distance = LLVMBuildTrunc(b, LLVMBuildSub(b, own.source, here, ""), u->i32, "");
		distance = take(c, distance, lane, site);
	}
	source = LLVMBuildAdd(b, here, LLVMBuildSExt(b, distance, u->i64, ""), "");
	return (struct ferry_shadow){ bits, ferry_source_if_unset(u, bits, source) };
}

/* A lane may bring a value that it never set, so that is no finding by itself. */
static void replace_meeting(struct ferry_checking *c)
{
	LLVMValueRef call = c->step->instruction, value = LLVMGetOperand(call, FERRY_MEET_VALUE);
	LLVMValueRef lane = LLVMGetOperand(call, FERRY_MEET_LANE), site, result;
	const unsigned int kind = ferry_meeting_kind(call) & ~FERRY_MEET_ALL;
	const struct ferry_shadow own = ferry_shadow_of(c, value);

	check_arguments(c, FERRY_MEET_LANE, FERRY_MEET_LANE + 1);
	site = ferry_site(c, kind == FERRY_MEET_SHUFFLE ? FERRY_SITE_SHUFFLE : 0);
	LLVMPositionBuilderBefore(c->unit->builder, call);
	result = meet(c, ferry_meeting_kind(call), value, lane, site);
	if (kind == FERRY_MEET_SHUFFLE || (kind == FERRY_MEET_BALLOT && own.bits))
		ferry_set_shadow(c, result, meet_shadows(c, kind, own, lane, site));
	LLVMReplaceAllUsesWith(call, result);
	g_ptr_array_add(c->doomed, call);
}

static void instrument_unset(struct ferry_checking *c)
{
	struct ferry_unit *u = c->unit;
	LLVMValueRef call = c->step->instruction;
	g_autofree char *name = NULL;

	if (!LLVMGetFirstUse(call))
		return;
	name = ferry_declared_name(c, call, 0);
	ferry_set_shadow(c, call,
			 (struct ferry_shadow){
				 LLVMConstAllOnes(ferry_shadow_type(u, LLVMTypeOf(call))),
				 LLVMConstPtrToInt(ferry_variable_site(c, name), u->i64) });
}

LLVMValueRef ferry_unset_value(struct ferry_unit *u, LLVMTypeRef type)
{
	return type == u->ptr ? LLVMConstIntToPtr(ir_int(u->i64, UNSET_POINTER), type) :
				LLVMConstNull(type);
}

static void instrument_declaration(struct ferry_checking *c)
{
	struct ferry_unit *u = c->unit;
	LLVMValueRef call = c->step->instruction, variable = LLVMGetOperand(call, 0);
	bool pointers;
	uint64_t bytes;

	if (!LLVMIsAAllocaInst(variable) || LLVMIsNull(LLVMGetOperand(call, 2)))
		return;
	bytes = ferry_variable_bytes(u, variable);
	pointers = ferry_holds_pointer(LLVMGetAllocatedType(variable));
	LLVMPositionBuilderBefore(u->builder, call);
	LLVMBuildMemSet(u->builder, variable, ir_int(u->i8, pointers ? UNSET_POINTER_BYTE : 0),
			ir_int(u->i64, bytes), 1);
	LLVMBuildMemSet(u->builder, ir_offset(u, variable, bytes), LLVMConstAllOnes(u->i8),
			ir_int(u->i64, bytes), 1);
}

/* From a symbol such as _Z15_cl_read_imagef20ocl_image1d_array_ro11ocl_samplerDv2_f. */
static uint32_t pixel_flags(const char *symbol)
{
	uint32_t flags = strstr(symbol, "ocl_image")[strlen("ocl_image")] - '0';

	if (strstr(symbol, "_array"))
		flags |= FERRY_PIXEL_LAYERED;
	if (strstr(symbol, "ocl_sampler"))
		flags |= FERRY_PIXEL_SAMPLED |
			 (symbol[strcspn(symbol, ".") - 1] == 'f' ? FERRY_PIXEL_FLOAT : 0);
	return flags;
}

/* Three coordinates come as a vector of four, whose last is not used. */
static void check_coordinates(struct ferry_checking *c, LLVMValueRef coordinates, LLVMValueRef site)
{
	struct ferry_shadow shadow = ferry_shadow_of(c, coordinates);
	struct ferry_unit *u = c->unit;

	if (shadow.bits && LLVMTypeOf(shadow.bits) == LLVMVectorType(u->i32, 4)) {
		LLVMPositionBuilderBefore(u->builder, c->step->instruction);
		shadow.bits = LLVMBuildInsertElement(u->builder, shadow.bits, ir_int(u->i32, 0),
						     ir_int(u->i32, 3), "");
		coordinates = shadow.bits;
		ferry_set_shadow(c, coordinates, shadow);
	}
	ferry_check_use(c, coordinates, FERRY_USE_ARGUMENT, site);
}

static void instrument_pixel(struct ferry_checking *c, bool write)
{
	struct ferry_unit *u = c->unit;
	LLVMValueRef call = c->step->instruction;
	uint32_t known = pixel_flags(ir_callee(call));
	LLVMValueRef coordinates = LLVMGetOperand(call, known & FERRY_PIXEL_SAMPLED ? 2 : 1);
	LLVMValueRef site = ferry_site(c, write ? FERRY_ACCESS_WRITE : 0);
	LLVMValueRef flags = ir_int(u->i32, known), sampler = ir_int(u->i64, 0);
	struct ferry_shadow colour = ferry_shadow_of(c, write ? LLVMGetOperand(call, 2) : NULL);
	LLVMBuilderRef b = u->builder;

	check_coordinates(c, coordinates, site);
	LLVMPositionBuilderBefore(b, call);
	if (known & FERRY_PIXEL_SAMPLED)
		sampler = LLVMBuildPtrToInt(b, LLVMGetOperand(call, 1), u->i64, "");
	if (colour.bits && ir_is_vector(LLVMTypeOf(colour.bits))) {
		LLVMValueRef unset =
			LLVMBuildBitCast(b, LLVMBuildIsNotNull(b, colour.bits, ""),
					 LLVMIntTypeInContext(u->context, COLOUR_COMPONENTS), "");

		unset = LLVMBuildShl(b, LLVMBuildZExt(b, unset, u->i32, ""),
				     ir_int(u->i32, FERRY_PIXEL_UNSET_SHIFT), "");
		flags = LLVMBuildOr(b, unset, flags, "");
	}
	coordinates = ferry_spill(c, coordinates);
	ferry_call_checker(u, "ferry_check_pixel", LLVMGetOperand(call, 0), coordinates, sampler,
			   flags, colour.source ?: ir_int(u->i64, 0), site);
}

void ferry_instrument_call(struct ferry_checking *c)
{
	LLVMValueRef call = c->step->instruction, origins[2];
	const char *callee = ir_callee(call);

	if (LLVMIsAMemIntrinsic(call)) {
		ferry_instrument_block(c);
	} else if (ferry_is_unset(call)) {
		instrument_unset(c);
	} else if (g_str_has_prefix(callee, FERRY_REDUCED_PREFIX)) {
		check_arguments(c, 0, 1);
	} else if (g_str_has_prefix(callee, FERRY_OPERAND_PREFIX)) {
		if (g_hash_table_contains(c->from_variables, LLVMGetOperand(call, 0)))
			ferry_check_use(c, LLVMGetOperand(call, 0), FERRY_USE_OPERAND, NULL);
	} else if (!strcmp(callee, FERRY_DECLARE_NAME)) {
		instrument_declaration(c);
	} else if (!strcmp(callee, "ferry_dma_start")) {
		read_descriptor(c, call, origins);
		replace_sync(c, "ferry_check_dma_start", origins, 2);
	} else if (!strcmp(callee, "ferry_dma_wait")) {
		origins[0] = ferry_origin_of(c, LLVMGetOperand(call, 1));
		replace_sync(c, "ferry_check_dma_wait", origins, 1);
	} else if (!strcmp(callee, "ferry_dma_fence")) {
		replace_sync(c, "ferry_check_dma_fence", NULL, 0);
	} else if (!strcmp(callee, "ferry_barrier")) {
		replace_sync(c, "ferry_check_barrier", NULL, 0);
	} else if (ir_is_meeting(call)) {
		replace_meeting(c);
	} else if (!strcmp(callee, "printf")) {
		check_arguments(c, 0, LLVMGetNumArgOperands(call));
	} else if (ferry_is_pixel_function(callee)) {
		instrument_pixel(c, strstr(callee, "_cl_write_image"));
	} else {
		ferry_propagate(c);
	}
}
