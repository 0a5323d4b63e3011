// SPDX-License-Identifier: MIT
/*
 * The "lines" pass gives the image what the report of a fault needs: a line for each instruction
 * (ferry_lines.h), tables to walk the stack with, and symbols. The code stays as it is, but
 * that a call at a function's end stays a call, and that a dead end traps.
 *
 * It assumes the finished module. Its debug locations are Clang's, but the passes have moved them
 * into functions that DWARF knows nothing of. It leaves new, flat debug information, in which each
 * location has the number of a line record as its discriminator.
 *
 *	!DILocation(line: 3, inlinedAt: line 9)	=>	!DILocation(line: 3, discriminator: 2)
 *							record 2: line 3, called from record 1
 */
#include <llvm-c/DebugInfo.h>
#include <string.h>

#include "lines.h"
#include "passes.h"

#define DWARF_VERSION 4

/* The value of the attribute "uwtable" that asks for tables which hold at every instruction. */
#define ASYNCHRONOUS_TABLES 2

/* How many instructions the code generator is taken to fold a load through. */
#define FOLD_DEPTH 3

/**
 * struct pass - The state of the pass.
 * @u: The unit.
 * @table: The line records.
 * @numbers: From each instruction to the number of its record.
 * @builder: Makes the new debug information.
 * @unit_file: The file of its compile unit.
 */
struct pass {
	struct ferry_unit *u;
	struct ferry_line_table table;
	GHashTable *numbers;
	LLVMDIBuilderRef builder;
	LLVMMetadataRef unit_file;
};

static uint32_t number_of(const struct pass *pass, LLVMValueRef instruction)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(pass->numbers, instruction));
}

static void set_number(struct pass *pass, LLVMValueRef instruction, uint32_t number)
{
	g_hash_table_insert(pass->numbers, instruction, GUINT_TO_POINTER(number));
}

static uint32_t near(struct pass *pass, uint32_t number)
{
	struct ferry_line_record record = ferry_line_table_at(&pass->table, number);

	record.flags |= FERRY_LINE_NEAR;
	record.reads = 0;
	record.writes = 0;
	record.copies = 0;
	return ferry_line_table_add(&pass->table, record);
}

static uint32_t own_number(struct pass *pass, LLVMValueRef instruction)
{
	uint32_t number = ferry_line_table_locate(&pass->table, ferry_location_of(instruction));

	if (number && LLVMIsACallInst(instruction) &&
	    LLVMGetCallSiteStringAttribute(instruction, LLVMAttributeFunctionIndex,
					   FERRY_NEAR_ATTRIBUTE, strlen(FERRY_NEAR_ATTRIBUTE)))
		return near(pass, number);
	return number;
}

/* One that has lost its line is near what gives it its address, or else near the one before it. */
static uint32_t guess_number(struct pass *pass, LLVMValueRef instruction, uint32_t before)
{
	uint32_t number = 0;

	if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
		number = number_of(pass, ir_access_address(instruction));
	return number ? near(pass, number) : before;
}

static void number_instructions(struct pass *pass, GPtrArray *instructions)
{
	uint32_t first = 0, last = 0, guess;

	for_each_value(instruction, instructions) {
		set_number(pass, instruction, own_number(pass, instruction));
		first = first ?: number_of(pass, instruction);
	}
	/* A function with no line at all is a built-in, and its caller's line is what counts. */
	guess = first ? near(pass, first) :
			ferry_line_table_add(&pass->table, (struct ferry_line_record){ 0 });
	for_each_value(instruction, instructions) {
		if (number_of(pass, instruction)) {
			last = number_of(pass, instruction);
			continue;
		}
		if (last)
			guess = near(pass, last);
		last = 0;
		set_number(pass, instruction, guess_number(pass, instruction, guess));
	}
}

static bool can_take_load(LLVMValueRef user, LLVMValueRef load)
{
	return user && LLVMGetInstructionParent(user) == LLVMGetInstructionParent(load) &&
	       !LLVMIsAPHINode(user) && !LLVMIsAGetElementPtrInst(user) && !llvm_may_read(user) &&
	       !llvm_has_side_effects(user);
}

/*
 * The code generator folds a load into the instruction that uses it, and keeps only that one's
 * line. Only the load can fault, so the user takes the load's line. If two loads may end up in one
 * user, its record names both.
 *
 *	x = in[i];	// 5
 *	sum += x;	// 6	=>	add (%rdi,%rax,4), %ebx		// 5
 */
static void pass_line_to_users(struct pass *pass, LLVMValueRef load, GHashTable *taken)
{
	uint32_t number = number_of(pass, load);
	struct ferry_line_record record = ferry_line_table_at(&pass->table, number);
	LLVMValueRef user = ir_only_user(load);
	struct ferry_line_record loads;

	if (!record.number || record.flags & FERRY_LINE_NEAR)
		return;
	loads = record;
	loads.flags |= FERRY_LINE_LOAD;
	set_number(pass, load, ferry_line_table_add(&pass->table, loads));

	for (int depth = 0; depth < FOLD_DEPTH && can_take_load(user, load); depth++) {
		void *rival;

		/* The load that is nearer to the user is the one that can be folded. */
		if (g_hash_table_lookup_extended(taken, user, NULL, &rival) &&
		    GPOINTER_TO_INT(rival) <= depth) {
			record.other = number_of(pass, user);
			if (GPOINTER_TO_INT(rival) == depth && record.other != number)
				set_number(pass, user, ferry_line_table_add(&pass->table, record));
			return;
		}
		g_hash_table_insert(taken, user, GINT_TO_POINTER(depth));
		set_number(pass, user, number);
		user = ir_only_user(user);
	}
}

static void number_function(struct pass *pass, LLVMValueRef function)
{
	g_autoptr(GPtrArray) instructions = ir_instructions(function);
	g_autoptr(GHashTable) taken = ir_map_new(NULL);

	number_instructions(pass, instructions);
	if (pass->u->mode == FERRY_MODE_DEBUG)
		return;
	for_each_value(instruction, instructions)
		if (LLVMIsALoadInst(instruction))
			pass_line_to_users(pass, instruction, taken);
}

static LLVMMetadataRef file_of(struct pass *pass, uint32_t number)
{
	const char *name = pass->table.strings->str +
			   ferry_line_table_at(&pass->table, number).file;

	if (!*name)
		name = ferry_line_table_at(&pass->table, number).number ? FERRY_PROGRAM_FILE :
									  "<built-in>";
	return LLVMDIBuilderCreateFile(pass->builder, name, strlen(name), "", 0);
}

/* LLVM leaves out the discriminator of line 0, which a built-in has. */
static unsigned int line_of(const struct pass *pass, uint32_t number)
{
	return ferry_line_table_at(&pass->table, number).number ?: 1;
}

/* What the compiler itself has made of the kernel goes by the kernel's name. */
static char *name_of(const struct ferry_unit *u, LLVMValueRef function)
{
	if (ir_in_family(ir_name(function), "__ferry_"))
		return g_strdup(u->name);
	return ir_is_own(function) ? ir_source_name(function) : g_strdup(ir_name(function));
}

static void describe_function(struct pass *pass, LLVMValueRef function)
{
	uint32_t first = number_of(pass, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
	unsigned int line = line_of(pass, first);
	g_autofree char *name = name_of(pass->u, function);
	g_autoptr(GHashTable) locations = ir_map_new(NULL);
	LLVMMetadataRef file = file_of(pass, first), subprogram;

	subprogram = LLVMDIBuilderCreateFunction(
		pass->builder, pass->unit_file, name, strlen(name), "", 0, file, line,
		LLVMDIBuilderCreateSubroutineType(pass->builder, file, NULL, 0, LLVMDIFlagZero),
		false, true, line, LLVMDIFlagZero, true);
	LLVMSetSubprogram(function, subprogram);

	for_each_block(block, function) {
		for_each_instruction(instruction, block) {
			uint32_t number = number_of(pass, instruction);
			LLVMMetadataRef location = g_hash_table_lookup(locations,
								       GUINT_TO_POINTER(number));

			if (!location) {
				location = LLVMDIBuilderCreateDebugLocation(
					pass->u->context, line_of(pass, number), 0,
					LLVMDIBuilderCreateLexicalBlockFile(pass->builder,
									    subprogram,
									    file_of(pass, number),
									    number),
					NULL);
				g_hash_table_insert(locations, GUINT_TO_POINTER(number), location);
			}
			LLVMInstructionSetDebugLoc(instruction, location);
		}
	}
}

static void require_flag(struct ferry_unit *u, const char *name, unsigned int value)
{
	if (!LLVMGetModuleFlag(u->module, name, strlen(name)))
		LLVMAddModuleFlag(u->module, LLVMModuleFlagBehaviorWarning, name, strlen(name),
				  LLVMValueAsMetadata(ir_int(u->i32, value)));
}

static void replace_debug_information(struct pass *pass)
{
	struct ferry_unit *u = pass->u;

	LLVMStripModuleDebugInfo(u->module);
	require_flag(u, "Dwarf Version", DWARF_VERSION);
	require_flag(u, "Debug Info Version", LLVMDebugMetadataVersion());

	pass->builder = LLVMCreateDIBuilder(u->module);
	pass->unit_file = LLVMDIBuilderCreateFile(pass->builder, u->name, strlen(u->name), "", 0);
	LLVMDIBuilderCreateCompileUnit(pass->builder, LLVMDWARFSourceLanguageC99, pass->unit_file,
				       "", 0, true, "", 0, 0, "", 0, LLVMDWARFEmissionFull, 0,
				       false, false, "", 0, "", 0);
	for_each_function(function, u->module)
		if (!LLVMIsDeclaration(function))
			describe_function(pass, function);
	LLVMDIBuilderFinalize(pass->builder);
	LLVMDisposeDIBuilder(pass->builder);
}

/* A debugger needs the rest of Clang's information, so only the discriminators are added. */
static void add_discriminators(struct pass *pass, LLVMValueRef function)
{
	for_each_block(block, function) {
		for_each_instruction(instruction, block) {
			LLVMMetadataRef location = ferry_location_of(instruction);

			if (location && !LLVMIsADbgInfoIntrinsic(instruction))
				LLVMInstructionSetDebugLoc(
					instruction,
					llvm_with_discriminator(location,
								number_of(pass, instruction)));
		}
	}
}

/* A jump to memcpy(), in place of a call, would leave no trace of the line that it came from. */
static void keep_calls(LLVMValueRef function)
{
	for_each_block(block, function)
		for_each_instruction(instruction, block)
			if (LLVMIsACallInst(instruction) &&
			    !ir_in_family(ir_callee(instruction), "__ferry_"))
				LLVMSetTailCall(instruction, false);
}

/*
 * LLVM removes code whose behaviour it has proved undefined, and a core would run on into whatever
 * follows. That leaves a function that ends at once, or after a call which does return.
 */
static void trap_at_dead_ends(struct ferry_unit *u, LLVMValueRef function)
{
	for_each_block(block, function) {
		LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
		const char *before = LLVMGetPreviousInstruction(end) ?
					     ir_callee(LLVMGetPreviousInstruction(end)) :
					     NULL;

		if (!LLVMIsAUnreachableInst(end) ||
		    (before ? !strcmp(before, "ferry_barrier_diverged") ||
				      !strcmp(before, "llvm.trap") :
			      block != LLVMGetEntryBasicBlock(function)))
			continue;
		LLVMPositionBuilderBefore(u->builder, end);
		ir_call(u, ir_intrinsic(u, "llvm.trap", NULL, 0), NULL);
	}
}

/* A suffix keeps a kernel's symbol from taking the place of an import with the same name. */
static void add_symbol(struct ferry_unit *u, LLVMValueRef function)
{
	g_autofree char *name = g_strconcat(u->name, ".kernel", NULL);

	if (LLVMGetLinkage(function) == LLVMExternalLinkage)
		function = LLVMAddAlias2(u->module, LLVMGlobalGetValueType(function), 0, function,
					 name);
	else if (ir_in_family(ir_name(function), "__ferry_"))
		LLVMSetValueName2(function, name, strlen(name));
	LLVMSetLinkage(function, LLVMInternalLinkage);
}

bool ferry_describe_lines(struct ferry_unit *u)
{
	g_autoptr(GHashTable) numbers = ir_map_new(NULL);
	struct pass pass = { .u = u, .numbers = numbers };

	ferry_line_table_init(&pass.table, u);
	for_each_function(function, u->module) {
		if (LLVMIsDeclaration(function))
			continue;
		keep_calls(function);
		trap_at_dead_ends(u, function);
		number_function(&pass, function);
	}
	if (u->mode != FERRY_MODE_DEBUG)
		replace_debug_information(&pass);

	for_each_function(function, u->module) {
		if (LLVMIsDeclaration(function))
			continue;
		if (u->mode == FERRY_MODE_DEBUG)
			add_discriminators(&pass, function);
		ir_add_attribute(function, LLVMAttributeFunctionIndex, "uwtable",
				 ASYNCHRONOUS_TABLES);
		add_symbol(u, function);
	}
	ferry_line_table_write(&pass.table);
	ferry_line_table_clear(&pass.table);
	return true;
}
