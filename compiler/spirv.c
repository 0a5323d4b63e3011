// SPDX-License-Identifier: MIT
/*
 * Gives the translator's bitcode the form that Clang's has for the cores.
 *
 * It assumes valid IR for the SPIR target, and nothing about what that holds. It refuses what the
 * cores cannot run, and what the passes take on trust because OpenCL C cannot express it. It leaves
 * one address space, and names, initialisers and attributes from which the passes can tell what
 * the others meant.
 *
 *	@0 = addrspace(3) global [8 x i32] undef	=>	@k.unnamed = global [8 x i32] undef
 */
#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Target.h>
#include <string.h>

#include "llvm_spir.h"
#include "passes.h"
#include "spirv_tools.h"

/* SPIR's address spaces. */
enum space {
	PRIVATE,
	GLOBAL,
	CONSTANT,
	LOCAL,
};

/* For a function or variable that has no OpName. LLVM adds a number. */
#define NO_NAME "unnamed"

static unsigned int space_of(LLVMValueRef pointer)
{
	return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

static void set_name(LLVMValueRef value, const char *name)
{
	LLVMSetValueName2(value, name, strlen(name));
}

static bool check_addressing(struct ferry_unit *u)
{
	const char *triple = LLVMGetTarget(u->module);
	const unsigned int wanted = u->target->pointer_bits;
	const unsigned int bits = g_str_has_prefix(triple, "spir64-") ? 64 : 32;

	if (!g_str_has_prefix(triple, "spir"))
		return ferry_unit_fail(
			u, "the SPIR-V module is a shader; OpenCL needs Physical%u addressing",
			wanted);
	if (bits != wanted)
		return ferry_unit_fail(
			u,
			"the SPIR-V module has %u-bit pointers (Physical%u), and the cores have %u-bit ones; compile it for spirv%u",
			bits, bits, wanted, wanted);
	return true;
}

static bool starts_with_any(const char *name, const char *const *prefixes)
{
	while (*prefixes && !g_str_has_prefix(name, *prefixes))
		prefixes++;
	return *prefixes;
}

/* A module can import any name, and the code generator aborts at another CPU's intrinsic. */
static bool is_allowed_intrinsic(const char *name)
{
	static const char *const allowed[] = {
		"llvm.assume",	"llvm.bitreverse.", "llvm.bswap.",    "llvm.copysign.",
		"llvm.dbg.",	"llvm.expect.",	    "llvm.fshl.",     "llvm.fshr.",
		"llvm.memcpy.", "llvm.memset.",	    "llvm.lifetime.", "llvm.umul.with.overflow.",
		NULL,
	};

	return starts_with_any(name, allowed);
}

/* The translator keeps a UserSemantic decoration as these. It has no effect. */
static void drop_annotations(struct ferry_unit *u)
{
	static const char *const marks[] = { "llvm.var.annotation", "llvm.ptr.annotation", NULL };
	LLVMValueRef list = LLVMGetNamedGlobal(u->module, "llvm.global.annotations");

	if (list && !LLVMGetFirstUse(list))
		LLVMDeleteGlobal(list);
	for_each_function(function, u->module) {
		g_autoptr(GPtrArray) calls = ir_users(function);

		if (!LLVMGetIntrinsicID(function) || !starts_with_any(ir_name(function), marks))
			continue;
		for_each_value(call, calls) {
			if (LLVMGetFirstUse(call))
				LLVMReplaceAllUsesWith(call, LLVMGetOperand(call, 0));
			LLVMInstructionEraseFromParent(call);
		}
	}
}

static bool is_double(LLVMValueRef value)
{
	LLVMTypeRef type = LLVMTypeOf(value);

	return LLVMGetTypeKind(ir_is_vector(type) ? LLVMGetElementType(type) : type) ==
	       LLVMDoubleTypeKind;
}

static bool check_instruction(struct ferry_unit *u, LLVMValueRef instruction)
{
	const char *callee = ir_callee(instruction);

	for (int i = 0; !u->target->has_doubles && i < LLVMGetNumOperands(instruction); i++)
		if (is_double(instruction) || is_double(LLVMGetOperand(instruction, i)))
			return ferry_unit_fail(
				u, "the SPIR-V module uses doubles, which the cores do not have");
	if (g_str_has_prefix(callee, "llvm.") && !is_allowed_intrinsic(callee))
		return ferry_unit_fail(u, "the function '%s' is called but not defined", callee);
	if (!strcmp(callee, "printf") && LLVMIsDeclaration(LLVMGetCalledValue(instruction)) &&
	    (!LLVMGetNumArgOperands(instruction) || LLVMTypeOf(instruction) != u->i32 ||
	     LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(instruction, 0))) != LLVMPointerTypeKind))
		return ferry_unit_fail(u, "printf is called with other types than it takes");
	return true;
}

/* NULL unless one of a kernel's lists has a text for that argument. */
static const char *argument_text(struct ferry_unit *u, LLVMValueRef kernel, const char *list,
				 unsigned int i)
{
	LLVMValueRef string = llvm_metadata_operand(kernel, list, i);
	unsigned int length = 0;
	const char *text = string ? LLVMGetMDString(string, &length) : NULL;

	return text ? g_string_chunk_insert_len(u->names, text, length) : NULL;
}

/* Of the opaque types, which are all pointers, a launch can only give images and samplers. */
static bool can_be_given(struct ferry_unit *u, LLVMValueRef kernel, unsigned int i)
{
	const char *type = argument_text(u, kernel, "kernel_arg_base_type", i);
	LLVMValueRef argument = LLVMGetParam(kernel, i);
	unsigned int space;

	if (LLVMGetTypeKind(LLVMTypeOf(argument)) != LLVMPointerTypeKind)
		return true;
	space = space_of(argument);
	if (ir_byval_type(kernel, i))
		return space == PRIVATE;
	return space >= GLOBAL && space <= LOCAL &&
	       (g_str_has_suffix(type, "*") || g_str_has_prefix(type, "image") ||
		!strcmp(type, "sampler_t"));
}

static void name_arguments(struct ferry_unit *u, LLVMValueRef kernel)
{
	static const char list[] = "kernel_arg_name";
	const unsigned int count = LLVMCountParams(kernel);
	g_autofree LLVMMetadataRef *names = g_new(LLVMMetadataRef, count);

	for (unsigned int i = 0; i < count; i++) {
		const char *given = argument_text(u, kernel, list, i);
		g_autofree char *name = given && *given ? g_strdup(given) :
							  g_strdup_printf("arg%u", i);

		names[i] = LLVMMDStringInContext2(u->context, name, strlen(name));
	}
	LLVMGlobalSetMetadata(kernel, LLVMGetMDKindIDInContext(u->context, list, strlen(list)),
			      LLVMMDNodeInContext2(u->context, names, count));
}

static bool convert_kernel(struct ferry_unit *u, LLVMValueRef kernel)
{
	/* A module can give the first two as strings. PoCL expects one item for each argument. */
	static const char *const lists[] = { "kernel_arg_type", "kernel_arg_type_qual",
					     "kernel_arg_base_type", "kernel_arg_access_qual" };
	const unsigned int count = LLVMCountParams(kernel);
	const char *name = ir_name(kernel);

	if (!*name || LLVMIsDeclaration(kernel) || !ir_is_kernel(kernel) ||
	    LLVMGetTypeKind(LLVMGetReturnType(LLVMGlobalGetValueType(kernel))) != LLVMVoidTypeKind)
		return ferry_unit_fail(u, "the entry point '%s' is no kernel", name);
	for (size_t l = 0; l < G_N_ELEMENTS(lists); l++)
		if (llvm_metadata_operand(kernel, lists[l], count) ||
		    (count && !argument_text(u, kernel, lists[l], count - 1)))
			return ferry_unit_fail(u, "the %s of '%s' does not fit its %u arguments",
					       lists[l], name, count);
	for (unsigned int i = 0; i < count; i++)
		if (!can_be_given(u, kernel, i))
			return ferry_unit_fail(
				u, "argument %u of '%s' has a type that no launch can give", i,
				name);
	name_arguments(u, kernel);
	return true;
}

/* @function may be a call. The translator marks built-ins so, even some that read the ids. */
static void forget_effects(LLVMValueRef function)
{
	ir_remove_attribute(function, LLVMAttributeFunctionIndex, "memory");
	ir_remove_attribute(function, LLVMAttributeFunctionIndex, "willreturn");
}

/* LLVM's linker drops a LinkOnceODR definition that only a later object would use. */
static void keep_for_others(LLVMValueRef global)
{
	if (LLVMGetLinkage(global) == LLVMLinkOnceODRLinkage)
		LLVMSetLinkage(global, LLVMWeakODRLinkage);
}

static bool convert_function(struct ferry_unit *u, LLVMValueRef function)
{
	if (LLVMGetIntrinsicID(function))
		return true;
	if (LLVMGetFunctionCallConv(function) != LLVMSPIRKERNELCallConv)
		LLVMSetFunctionCallConv(function, LLVMCCallConv);
	else if (!convert_kernel(u, function))
		return false;
	if (!*ir_name(function))
		set_name(function, NO_NAME);
	keep_for_others(function);
	forget_effects(function);
	ir_add_attribute(function, LLVMAttributeFunctionIndex, "convergent", 0);
	LLVMAddTargetDependentFunctionAttr(function, "no-jump-tables", "true");
	LLVMAddTargetDependentFunctionAttr(function, FERRY_SPIRV_ATTRIBUTE, "");

	for_each_block(block, function) {
		for_each_instruction(instruction, block) {
			if (!check_instruction(u, instruction))
				return false;
			/* OpUndef is some value, but LLVM deletes a branch that depends on undef. */
			ferry_zero_operands(instruction, LLVMIsUndef);
			if (LLVMIsACallInst(instruction)) {
				LLVMSetInstructionCallConv(instruction, LLVMCCallConv);
				forget_effects(instruction);
			}
			/* The checker takes a variable with no name for one of Clang's own. */
			if (LLVMIsAAllocaInst(instruction) && !*ir_name(instruction))
				set_name(instruction, NO_NAME);
		}
	}
	return true;
}

static LLVMValueRef function_of(LLVMValueRef instruction)
{
	return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

/* One of the kernels that use @variable, by way of constants and calls too; or NULL. */
static LLVMValueRef find_kernel(LLVMValueRef variable)
{
	g_autoptr(GPtrArray) reached = g_ptr_array_new();
	g_autoptr(GHashTable) seen = ir_map_new(NULL);

	g_ptr_array_add(reached, variable);
	for_each_value(value, reached) {
		if (LLVMIsAFunction(value) && ir_is_kernel(value))
			return value;
		for_each_use(use, value) {
			LLVMValueRef user = LLVMGetUser(use);

			user = LLVMIsAInstruction(user) ? function_of(user) : user;
			if (g_hash_table_add(seen, user))
				g_ptr_array_add(reached, user);
		}
	}
	return NULL;
}

/* Clang calls one KERNEL.VARIABLE. PoCL finds it by the first part, and the checker the second. */
static bool convert_local(struct ferry_unit *u, LLVMValueRef variable)
{
	const char *given = ir_name(variable), *dot = strchr(given, '.');
	LLVMValueRef kernel = find_kernel(variable);
	g_autofree char *name = g_strconcat(kernel ? ir_name(kernel) : "", ".",
					    dot ? dot + 1 : given, NULL);

	if (!ir_is_local_variable(variable))
		return ferry_unit_fail(u,
				       "the Workgroup variable '%s' cannot have an initial value",
				       given);
	set_name(variable, name);
	return true;
}

/*
 * The translator makes one global of a Function variable that has an initial value, and all
 * work-items would share that. It becomes the constant from which each fills its own.
 */
static bool convert_private(struct ferry_unit *u, LLVMValueRef variable)
{
	LLVMTypeRef type = LLVMGlobalGetValueType(variable);
	LLVMValueRef function = NULL, first, own;

	for_each_use(use, variable) {
		LLVMValueRef user = LLVMGetUser(use);

		if (!LLVMIsAInstruction(user) || (function && function != function_of(user)))
			return ferry_unit_fail(u, "the private variable '%s' is in no function",
					       ir_name(variable));
		function = function_of(user);
	}
	LLVMSetGlobalConstant(variable, true);
	if (!function)
		return true;

	first = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));
	while (LLVMIsAAllocaInst(first))
		first = LLVMGetNextInstruction(first);
	LLVMPositionBuilderBefore(u->builder, first);
	own = LLVMBuildAlloca(u->builder, type, ir_name(variable));
	LLVMSetAlignment(own, LLVMGetAlignment(variable));
	LLVMReplaceAllUsesWith(variable, own);
	if (ir_is_scalar(type) || ir_is_vector(type))
		LLVMBuildStore(u->builder, LLVMGetInitializer(variable), own);
	else
		LLVMBuildMemCpy(u->builder, own, 1, variable, 1,
				ir_int(u->size, LLVMABISizeOfType(u->layout, type)));
	return true;
}

static bool convert_variable(struct ferry_unit *u, LLVMValueRef variable)
{
	LLVMTypeRef type = LLVMGlobalGetValueType(variable);

	if (ir_is_llvm_variable(variable) || LLVMIsDeclaration(variable))
		return true;
	if (g_str_has_prefix(ir_name(variable), "llvm.global_"))
		return ferry_unit_fail(u, "the cores run no Initializer or Finalizer");
	if (!*ir_name(variable))
		set_name(variable, NO_NAME);
	if (!LLVMGetAlignment(variable))
		LLVMSetAlignment(variable, LLVMABIAlignmentOfType(u->layout, type));
	if (LLVMGetLinkage(variable) == LLVMCommonLinkage)
		LLVMSetLinkage(variable, LLVMExternalLinkage);
	keep_for_others(variable);
	if (space_of(variable) == LOCAL)
		return convert_local(u, variable);

	/* Only local memory may start undefined; see ir_is_local_variable(). */
	if (LLVMIsUndef(LLVMGetInitializer(variable)))
		LLVMSetInitializer(variable, LLVMConstNull(type));
	if (space_of(variable) == CONSTANT)
		LLVMSetGlobalConstant(variable, true);
	return space_of(variable) != PRIVATE || LLVMIsGlobalConstant(variable) ||
	       convert_private(u, variable);
}

static bool verify(struct ferry_unit *u)
{
	char *message;

	if (LLVMVerifyModule(u->module, LLVMReturnStatusAction, &message))
		ferry_unit_fail(u, "the SPIR-V module does not translate to valid code: %s",
				message);
	LLVMDisposeMessage(message);
	return !u->log->len;
}

static bool convert(struct ferry_unit *u)
{
	if (!verify(u) || !check_addressing(u))
		return false;
	LLVMSetTarget(u->module, u->target->triple);
	LLVMSetModuleDataLayout(u->module, u->layout);
	llvm_reset_module_metadata(u->module);
	drop_annotations(u);
	for_each_function(function, u->module)
		if (!convert_function(u, function))
			return false;
	for_each_variable(variable, u->module) if (!convert_variable(u, variable)) return false;
	llvm_flatten_address_spaces(u->module);
	return verify(u);
}

GBytes *ferry_spirv_translate(const struct ferry_target *target, GBytes *module, GArray *constants,
			      GError **error)
{
	g_autoptr(GBytes) spir = ferry_spirv_to_spir(module, constants, error), bitcode = NULL;
	const struct ferry_options options = { 0 };
	struct ferry_unit u;

	if (!spir)
		return NULL;
	if (ferry_unit_init(&u, target, &options) && ferry_unit_read(&u, spir) && convert(&u))
		bitcode = ferry_unit_write(&u);
	return ferry_unit_finish(&u, error) ? g_steal_pointer(&bitcode) : NULL;
}
