// SPDX-License-Identifier: MIT
/* The part of llvm_extras.h that edits debug information. */
#include <cstdlib>

#include <llvm/ADT/SmallString.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>

#include "llvm_extras.h"

using namespace llvm;

LLVMMetadataRef llvm_with_discriminator(LLVMMetadataRef location, unsigned int discriminator)
{
	return wrap(unwrap<DILocation>(location)->cloneWithDiscriminator(discriminator));
}

LLVMMetadataRef llvm_outermost_function(LLVMMetadataRef location)
{
	return wrap(unwrap<DILocation>(location)->getInlinedAtScope()->getSubprogram());
}

static void forget_global(DICompileUnit *unit, DIGlobalVariableExpression *global)
{
	SmallVector<Metadata *> others;

	for (DIGlobalVariableExpression *other : unit->getGlobalVariables())
		if (other != global)
			others.push_back(other);
	unit->replaceGlobalVariables(MDTuple::get(unit->getContext(), others));
}

static bool declares(Function &function, StringRef name)
{
	for (Instruction &instruction : instructions(function))
		if (auto *declaration = dyn_cast<DbgDeclareInst>(&instruction))
			if (declaration->getVariable()->getScope() == function.getSubprogram() &&
			    declaration->getVariable()->getName() == name)
				return true;
	return false;
}

void llvm_move_variable(LLVMValueRef global, LLVMValueRef store)
{
	StoreInst *address = unwrap<StoreInst>(store);
	DISubprogram *function = address->getFunction()->getSubprogram();
	DIBuilder builder(*address->getModule(), false, function->getUnit());
	SmallVector<DIGlobalVariableExpression *> descriptions;

	unwrap<GlobalVariable>(global)->getDebugInfo(descriptions);
	for (DIGlobalVariableExpression *description : descriptions) {
		DIGlobalVariable *old = description->getVariable();

		/* Another scope's variable must not hide one of the function's own. */
		if (old->getName().empty() || (old->getScope() != function &&
					       declares(*address->getFunction(), old->getName())))
			continue;
		forget_global(function->getUnit(), description);
		builder.insertDeclare(
			address->getPointerOperand(),
			builder.createAutoVariable(function, old->getName(), old->getFile(),
						   old->getLine(), old->getType()),
			builder.createExpression({ dwarf::DW_OP_deref }),
			DILocation::get(function->getContext(), old->getLine(), 0, function),
			address->getNextNode());
	}
}

void llvm_rename_files(LLVMModuleRef module, llvm_rename_fn rename, void *data)
{
	DebugInfoFinder finder;

	finder.processModule(*unwrap(module));
	for (DISubprogram *function : finder.subprograms()) {
		DICompileUnit *unit = function->getUnit();

		for (DIScope *scope : std::initializer_list<DIScope *>{ function, unit }) {
			DIFile *file = unit ? scope->getFile() : nullptr;
			SmallString<128> path;
			char *name;

			if (!file)
				continue;
			if (!sys::path::is_absolute(file->getFilename()))
				path = file->getDirectory();
			sys::path::append(path, file->getFilename());
			name = rename(path.c_str(), unit->getFlags().str().c_str(), data);
			if (name)
				file->replaceOperandWith(0,
							 MDString::get(file->getContext(), name));
			free(name);
		}
	}
}
