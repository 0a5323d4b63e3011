// SPDX-License-Identifier: MIT
/*
 * For the checker: loads, stores, atomics and blocks of memory. An access that surely lies in a
 * private variable needs no call, since the variable's shadow follows it.
 */
#include <llvm-c/Target.h>
#include <string.h>

#include "check.h"

/* A larger structure is copied without asking whether its fields are set. */
#define MAX_FIELD_BYTES 4096

static uint64_t store_bytes(const struct ferry_unit *u, LLVMValueRef value)
{
	return LLVMStoreSizeOfType(u->layout, LLVMTypeOf(value));
}

static bool is_atomic(LLVMValueRef access)
{
	return LLVMIsAAtomicCmpXchgInst(access) ||
	       LLVMGetOrdering(access) != LLVMAtomicOrderingNotAtomic;
}

static uint32_t access_flags(LLVMValueRef access)
{
	uint32_t flags =
		MIN(g_bit_nth_lsf(LLVMGetAlignment(access), -1), (int)FERRY_SITE_ALIGN_MASK)
		<< FERRY_SITE_ALIGN_SHIFT;

	if (is_atomic(access))
		return flags | FERRY_ACCESS_ATOMIC;
	return LLVMGetVolatile(access) ? flags | FERRY_ACCESS_ATOMIC | FERRY_ACCESS_VOLATILE :
					 flags;
}

/* Whether an array is all of its object, whose bounds are checked anyway. */
static bool is_whole_object(const struct ferry_unit *u, LLVMValueRef base, LLVMTypeRef array)
{
	uint64_t bytes = LLVMABISizeOfType(u->layout, array);

	for (guint i = 0; i < u->objects->len; i++)
		if (ferry_object_at(u, i)->pointer == base)
			return ferry_object_at(u, i)->bytes == ir_int(u->i64, bytes);
	return (LLVMIsAAllocaInst(base) || LLVMIsAGlobalVariable(base)) &&
	       ferry_variable_bytes(u, base) == bytes;
}

/* Lists in pairs each index of one step of an address that may pass its dimension, and the length. */
static void list_indices(const struct ferry_unit *u, LLVMValueRef address, GPtrArray *indices)
{
	LLVMTypeRef type = LLVMGetGEPSourceElementType(address);

	for (int i = 2; i < LLVMGetNumOperands(address); i++) {
		LLVMValueRef index = LLVMGetOperand(address, i);
		uint64_t length;

		if (LLVMGetTypeKind(type) == LLVMStructTypeKind) {
			type = LLVMStructGetTypeAtIndex(type, LLVMConstIntGetZExtValue(index));
			continue;
		}
		/* An array of one element or none is C's way to end a structure with any number. */
		length = LLVMGetTypeKind(type) == LLVMArrayTypeKind ? LLVMGetArrayLength(type) : 0;
		if (length > 1 &&
		    !(i == 2 && is_whole_object(u, LLVMGetOperand(address, 0), type)) &&
		    !(LLVMIsAConstantInt(index) && LLVMConstIntGetZExtValue(index) < length)) {
			g_ptr_array_add(indices, index);
			g_ptr_array_add(indices, ir_int(u->i64, length));
		}
		type = LLVMGetElementType(type);
	}
}

/*
 * The subscripts that name the element at @pointer. Those before pointer arithmetic do not, as in
 * (&a[n])[-1]. Only a vector's component, whose address is not inbounds, is no such arithmetic.
 */
static GPtrArray *doubtful_indices(const struct ferry_unit *u, LLVMValueRef pointer)
{
	GPtrArray *indices = g_ptr_array_new();

	for (; ferry_opcode(pointer) == LLVMGetElementPtr; pointer = LLVMGetOperand(pointer, 0)) {
		list_indices(u, pointer, indices);
		if (LLVMIsInBounds(pointer) && !LLVMIsNull(LLVMGetOperand(pointer, 1)))
			break;
	}
	return indices;
}

static LLVMValueRef fixed_variable(const struct ferry_unit *u, LLVMValueRef pointer, uint64_t bytes,
				   bool write)
{
	LLVMValueRef variable = ferry_fixed_variable(u, pointer, bytes);
	g_autoptr(GPtrArray) indices = variable ? doubtful_indices(u, pointer) : NULL;

	return variable && !indices->len && !(write && LLVMIsAGlobalVariable(variable)) ? variable :
											  NULL;
}

/* The same for a load or a store, which must surely be aligned too. */
static LLVMValueRef accessed_variable(const struct ferry_unit *u, LLVMValueRef access)
{
	LLVMValueRef pointer = ir_access_address(access);
	LLVMValueRef variable =
		fixed_variable(u, pointer, LLVMStoreSizeOfType(u->layout, ir_access_type(access)),
			       LLVMIsAStoreInst(access));
	uint64_t offset;

	llvm_constant_offset(pointer, u->module, &offset);
	return variable && !((offset | LLVMGetAlignment(variable)) % LLVMGetAlignment(access)) ?
		       variable :
		       NULL;
}

static LLVMValueRef shadow_address(struct ferry_unit *u, LLVMValueRef variable,
				   LLVMValueRef pointer)
{
	return ir_offset(u, pointer, ferry_variable_bytes(u, variable));
}

/* Checks how an address came about, and leaves the builder before the step. */
static void check_address(struct ferry_checking *c, LLVMValueRef pointer, LLVMValueRef origin,
			  LLVMValueRef site)
{
	struct ferry_unit *u = c->unit;
	g_autoptr(GPtrArray) indices = doubtful_indices(u, pointer);

	ferry_check_use(c, pointer, FERRY_USE_ADDRESS, site);
	LLVMPositionBuilderBefore(u->builder, c->step->instruction);
	for (guint i = 0; i < indices->len; i += 2) {
		LLVMValueRef index = LLVMBuildIntCast2(u->builder, indices->pdata[i], u->i64, true,
						       "");
		LLVMValueRef length = indices->pdata[i + 1];
		LLVMValueRef outside = LLVMBuildICmp(u->builder, LLVMIntUGE, index, length, "");

		ferry_guard(c,
			    ferry_call_checker(u, "ferry_check_bad_index", index, length, pointer,
					       origin, site),
			    outside);
	}
}

/* Makes the step use the address that the checker gives. Returns that of the shadow. */
static LLVMValueRef redirect(struct ferry_checking *c, unsigned int operand, const char *name,
			     LLVMValueRef *args, unsigned int count)
{
	struct ferry_unit *u = c->unit;
	LLVMValueRef access = c->step->instruction;
	LLVMTypeRef pair = LLVMStructTypeInContext(u->context, (LLVMTypeRef[]){ u->ptr, u->ptr }, 2,
						   false);
	LLVMValueRef checked = ir_call_named(u, name, pair, args, count);
	const struct ferry_operand data = { access, operand,
					    LLVMBuildExtractValue(u->builder, checked, 0, "") };

	g_array_append_val(c->operands, data);
	/* The kernel goes on after a misaligned access. */
	if (!is_atomic(access))
		LLVMSetAlignment(access, 1);
	return LLVMBuildExtractValue(u->builder, checked, 1, "");
}

static struct ferry_shadow load_shadow(struct ferry_unit *u, LLVMTypeRef type, LLVMValueRef address,
				       LLVMValueRef site)
{
	LLVMValueRef bits = LLVMBuildLoad2(u->builder, ferry_shadow_type(u, type), address, "");

	LLVMSetAlignment(bits, 1);
	return (struct ferry_shadow){
		bits, ferry_source_if_unset(u, bits, LLVMConstPtrToInt(site, u->i64))
	};
}

static void store_shadow(struct ferry_checking *c, LLVMValueRef value, LLVMValueRef address)
{
	struct ferry_unit *u = c->unit;
	LLVMValueRef bits = ferry_shadow_of(c, value).bits ?:
				    LLVMConstNull(ferry_shadow_type(u, LLVMTypeOf(value)));

	LLVMSetAlignment(LLVMBuildStore(u->builder, bits, address), 1);
}

static LLVMAtomicOrdering ordering_of(LLVMValueRef instruction)
{
	LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(instruction));

	if (LLVMGetMetadata(instruction, LLVMGetMDKindIDInContext(context, FERRY_RELAXED_KIND,
								  strlen(FERRY_RELAXED_KIND))))
		return LLVMAtomicOrderingMonotonic;
	if (LLVMIsAAtomicCmpXchgInst(instruction))
		return LLVMGetCmpXchgSuccessOrdering(instruction);
	return LLVMIsAFenceInst(instruction) ? llvm_fence_ordering(instruction) :
					       LLVMGetOrdering(instruction);
}

static uint32_t order_flags(LLVMValueRef instruction)
{
	LLVMAtomicOrdering ordering = ordering_of(instruction);
	uint32_t flags = ordering >= LLVMAtomicOrderingRelease ? FERRY_ORDER_RELEASE : 0;

	if (ordering == LLVMAtomicOrderingAcquire || ordering >= LLVMAtomicOrderingAcquireRelease)
		flags |= FERRY_ORDER_ACQUIRE;
	return flags;
}

bool ferry_orders_accesses(LLVMValueRef instruction)
{
	return (LLVMIsAFenceInst(instruction) || LLVMIsALoadInst(instruction) ||
		LLVMIsAStoreInst(instruction) || LLVMIsAAtomicRMWInst(instruction) ||
		LLVMIsAAtomicCmpXchgInst(instruction)) &&
	       order_flags(instruction);
}

/* A release is noted before others can see the write, and an acquire after the read. */
static void note_order(struct ferry_checking *c, LLVMValueRef pointer, bool reads, bool writes)
{
	LLVMValueRef access = c->step->instruction;
	struct ferry_unit *u = c->unit;
	uint32_t flags;

	if (!c->orders || !(access_flags(access) & FERRY_ACCESS_ATOMIC))
		return;
	flags = order_flags(access);
	LLVMPositionBuilderBefore(u->builder, access);
	if (writes)
		ferry_call_checker(u, "ferry_check_order", pointer,
				   ir_int(u->i32,
					  FERRY_ORDER_WRITE | (flags & FERRY_ORDER_RELEASE)));
	LLVMPositionBuilderBefore(u->builder, LLVMGetNextInstruction(access));
	if (reads)
		ferry_call_checker(u, "ferry_check_order", pointer,
				   ir_int(u->i32,
					  FERRY_ORDER_READ | (flags & FERRY_ORDER_ACQUIRE)));
}

void ferry_instrument_fence(struct ferry_checking *c)
{
	struct ferry_unit *u = c->unit;

	LLVMPositionBuilderBefore(u->builder, c->step->instruction);
	if (c->orders)
		ferry_call_checker(u, "ferry_check_order", LLVMConstNull(u->ptr),
				   ir_int(u->i32, order_flags(c->step->instruction)));
}

void ferry_instrument_load(struct ferry_checking *c)
{
	struct ferry_unit *u = c->unit;
	LLVMValueRef load = c->step->instruction, pointer = LLVMGetOperand(load, 0);
	uint64_t bytes = store_bytes(u, load);
	LLVMValueRef variable = accessed_variable(u, load), origin, site, shadow;

	if (LLVMIsAGlobalVariable(variable))
		return;
	if (variable) {
		LLVMPositionBuilderBefore(u->builder, load);
		shadow = shadow_address(u, variable, pointer);
		site = ferry_variable_site(c, g_hash_table_lookup(c->names, variable));
	} else {
		origin = ferry_origin_of(c, pointer);
		if (origin == c->origins.unchecked)
			return;
		site = ferry_site(c, access_flags(load));
		check_address(c, pointer, origin, site);
		shadow = redirect(c, 0, "ferry_check_load",
				  (LLVMValueRef[]){ pointer, ir_int(u->i64, bytes), origin, site },
				  4);
	}
	if (g_hash_table_contains(c->doubtful, load))
		ferry_set_shadow(c, load, load_shadow(u, LLVMTypeOf(load), shadow, site));
	if (!variable)
		note_order(c, pointer, true, false);
}

LLVMValueRef ferry_spill(struct ferry_checking *c, LLVMValueRef value)
{
	struct ferry_unit *u = c->unit;

	if (store_bytes(u, value) > ferry_variable_bytes(u, c->scratch))
		return LLVMConstNull(u->ptr);
	LLVMSetAlignment(LLVMBuildStore(u->builder, value, c->scratch), 1);
	return c->scratch;
}

/* Calls ferry_check_store(), and returns the address of the shadow. */
static LLVMValueRef check_write(struct ferry_checking *c, unsigned int operand, LLVMValueRef origin,
				LLVMValueRef value, LLVMValueRef site)
{
	struct ferry_unit *u = c->unit;
	LLVMValueRef access = c->step->instruction, pointer = LLVMGetOperand(access, operand);
	struct ferry_shadow shadow = ferry_shadow_of(c, value);
	LLVMValueRef args[] = { pointer,
				ir_int(u->i64, store_bytes(u, value)),
				origin,
				site,
				LLVMConstNull(u->ptr),
				ir_int(u->i64, 0) };

	check_address(c, pointer, origin, site);
	if (LLVMIsAStoreInst(access))
		args[4] = ferry_spill(c, value);
	if (shadow.bits)
		args[5] = ferry_source_if_unset(u, shadow.bits, shadow.source);
	return redirect(c, operand, "ferry_check_store", args, G_N_ELEMENTS(args));
}

void ferry_instrument_store(struct ferry_checking *c)
{
	struct ferry_unit *u = c->unit;
	LLVMValueRef store = c->step->instruction;
	LLVMValueRef value = LLVMGetOperand(store, 0), pointer = LLVMGetOperand(store, 1);
	LLVMValueRef variable = accessed_variable(u, store), origin;

	if (variable) {
		LLVMPositionBuilderBefore(u->builder, store);
		store_shadow(c, value, shadow_address(u, variable, pointer));
		return;
	}
	origin = ferry_written_origin(c, pointer);
	if (origin == c->origins.unchecked)
		return;
	store_shadow(c, value,
		     check_write(c, 1, origin, value,
				 ferry_site(c, access_flags(store) | FERRY_ACCESS_WRITE)));
	note_order(c, pointer, false, true);
}

void ferry_instrument_update(struct ferry_checking *c)
{
	struct ferry_unit *u = c->unit;
	LLVMValueRef update = c->step->instruction, pointer = LLVMGetOperand(update, 0);
	LLVMValueRef value = LLVMGetOperand(update, LLVMGetNumOperands(update) - 1), site;
	bool compares = LLVMIsAAtomicCmpXchgInst(update);
	uint32_t flags = access_flags(update) | FERRY_ACCESS_WRITE | FERRY_ACCESS_UPDATE;

	if (compares || LLVMGetAtomicRMWBinOp(update) != LLVMAtomicRMWBinOpXchg)
		flags |= FERRY_ACCESS_COMPUTES;
	site = ferry_site(c, flags);
	if (compares)
		ferry_check_use(c, LLVMGetOperand(update, 1), FERRY_USE_ARGUMENT, site);
	pointer = check_write(c, 0, ferry_written_origin(c, pointer), value, site);
	if (!(flags & FERRY_ACCESS_COMPUTES))
		ferry_set_shadow(c, update, load_shadow(u, LLVMTypeOf(update), pointer, site));
	note_order(c, LLVMGetOperand(update, 0), true, true);
}

/* Sets the bytes of a type's fields. Unions and arrays may rightly be set only in part. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void mark_fields(const struct ferry_unit *u, LLVMTypeRef type, char *bytes)
{
	if (ir_is_scalar(type) || ir_is_vector(type))
		memset(bytes, true, LLVMStoreSizeOfType(u->layout, type));
	if (LLVMGetTypeKind(type) != LLVMStructTypeKind ||
	    !g_str_has_prefix(LLVMGetStructName(type) ?: "", "struct."))
		return;
	for (unsigned int i = 0; i < LLVMCountStructElementTypes(type); i++) {
		LLVMTypeRef field = LLVMStructGetTypeAtIndex(type, i);

		/* Clang writes one byte of padding as it does a char. */
		if (field != u->i8)
			mark_fields(u, field, bytes + LLVMOffsetOfElement(u->layout, type, i));
	}
}

/* The type that @pointer's own instruction gives it, or NULL. */
static LLVMTypeRef pointee_type(LLVMValueRef pointer)
{
	LLVMTypeRef type;

	if (ferry_opcode(pointer) != LLVMGetElementPtr)
		return LLVMIsAAllocaInst(pointer) ? LLVMGetAllocatedType(pointer) : NULL;
	type = LLVMGetGEPSourceElementType(pointer);
	for (int i = 2; i < LLVMGetNumOperands(pointer); i++)
		type = LLVMGetTypeKind(type) == LLVMStructTypeKind ?
			       LLVMStructGetTypeAtIndex(type, LLVMConstIntGetZExtValue(
								      LLVMGetOperand(pointer, i))) :
			       LLVMGetElementType(type);
	return type;
}

static LLVMValueRef fields_of(struct ferry_unit *u, LLVMValueRef move, uint64_t bytes)
{
	for (int side = 0; side < 2 && bytes <= MAX_FIELD_BYTES; side++) {
		LLVMTypeRef type = pointee_type(LLVMGetOperand(move, side));
		char fields[MAX_FIELD_BYTES] = { 0 };

		if (!type || LLVMGetTypeKind(type) != LLVMStructTypeKind ||
		    LLVMABISizeOfType(u->layout, type) != bytes)
			continue;
		mark_fields(u, type, fields);
		return ir_constant(u, LLVMConstStringInContext(u->context, fields, bytes, true));
	}
	return LLVMConstNull(u->ptr);
}

/* Returns false unless both sides are fixed, or the source is the compiler's own. */
static bool move_shadow_in_place(struct ferry_checking *c, LLVMValueRef call, uint64_t bytes)
{
	struct ferry_unit *u = c->unit;
	LLVMValueRef dst = LLVMGetOperand(call, 0), src = LLVMGetOperand(call, 1);
	LLVMValueRef to = fixed_variable(u, dst, bytes, true);
	LLVMValueRef from = LLVMIsAMemSetInst(call) ? NULL : fixed_variable(u, src, bytes, false);

	if (!to ||
	    !(from || LLVMIsAMemSetInst(call) || ferry_origin_of(c, src) == c->origins.unchecked))
		return false;
	LLVMPositionBuilderBefore(u->builder, call);
	if (LLVMIsAAllocaInst(from))
		LLVMBuildMemMove(u->builder, shadow_address(u, to, dst), 1,
				 shadow_address(u, from, src), 1, ir_int(u->i64, bytes));
	else
		LLVMBuildMemSet(u->builder, shadow_address(u, to, dst), ir_int(u->i8, 0),
				ir_int(u->i64, bytes), 1);
	return true;
}

static LLVMValueRef side_site(struct ferry_checking *c, unsigned int side, uint32_t flags)
{
	LLVMValueRef call = c->step->instruction;
	LLVMAttributeRef align = LLVMGetCallSiteEnumAttribute(
		call, side + 1, LLVMGetEnumAttributeKindForName("align", strlen("align")));

	if (align)
		flags |= MIN(g_bit_nth_lsf(LLVMGetEnumAttributeValue(align), -1),
			     (int)FERRY_SITE_ALIGN_MASK)
			 << FERRY_SITE_ALIGN_SHIFT;
	if (!LLVMIsNull(LLVMGetOperand(call, 3)))
		flags |= FERRY_ACCESS_ATOMIC | FERRY_ACCESS_VOLATILE;
	return ferry_site(c, flags);
}

void ferry_instrument_block(struct ferry_checking *c)
{
	struct ferry_unit *u = c->unit;
	LLVMValueRef call = c->step->instruction, dst = LLVMGetOperand(call, 0);
	LLVMValueRef src = LLVMGetOperand(call, 1), count = LLVMGetOperand(call, 2);
	uint64_t bytes = LLVMIsAConstantInt(count) ? LLVMConstIntGetZExtValue(count) : UINT64_MAX;
	LLVMValueRef to, from, block[3];

	if (move_shadow_in_place(c, call, bytes))
		return;
	to = ferry_written_origin(c, dst);
	block[1] = side_site(c, 0, FERRY_ACCESS_WRITE);
	ferry_check_use(c, count, FERRY_USE_ARGUMENT, block[1]);
	check_address(c, dst, to, block[1]);
	count = LLVMBuildZExtOrBitCast(u->builder, count, u->i64, "");
	g_ptr_array_add(c->doomed, call);
	if (LLVMIsAMemSetInst(call)) {
		LLVMValueRef value = LLVMBuildZExt(u->builder, src, u->i32, "");

		ferry_call_checker(u, "ferry_check_fill", dst, value, count, to, block[1]);
		return;
	}

	from = ferry_origin_of(c, src);
	block[0] = side_site(c, 1, 0);
	block[2] = fields_of(u, call, bytes);
	check_address(c, src, from, block[0]);
	block[0] = ir_constant(u, LLVMConstArray(u->ptr, block, G_N_ELEMENTS(block)));
	ferry_call_checker(u, "ferry_check_move", dst, src, count, to, from, block[0]);
}
