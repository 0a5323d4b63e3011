// SPDX-License-Identifier: MIT
/* The C API can change neither the type of a value nor a module's named metadata. */
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include "llvm_spir.h"

using namespace llvm;

/* The translator gives every module this named metadata. */
#define SPIRV_MARK "spirv.Source"

namespace
{
/* LLVM's ValueMapper asks this for the new form of each type, and of each constant. */
struct Flattener final : ValueMapTypeRemapper, ValueMaterializer {
	const RemapFlags flags = RF_IgnoreMissingLocals | RF_NoModuleLevelChanges;
	ValueToValueMapTy values;
	DenseMap<Type *, Type *> types;

	static Type *with_parts(Type *type, ArrayRef<Type *> parts)
	{
		if (auto *array = dyn_cast<ArrayType>(type))
			return ArrayType::get(parts[0], array->getNumElements());
		if (auto *vector = dyn_cast<VectorType>(type))
			return VectorType::get(parts[0], vector);
		if (auto *function = dyn_cast<FunctionType>(type))
			return FunctionType::get(parts[0], parts.drop_front(),
						 function->isVarArg());
		return StructType::get(type->getContext(), parts,
				       cast<StructType>(type)->isPacked());
	}

	/* NOLINTNEXTLINE(misc-no-recursion) */
	Type *remapType(Type *type) override
	{
		SmallVector<Type *> parts;

		if (type->isPointerTy())
			return PointerType::get(type->getContext(), 0);
		if (Type *known = types.lookup(type))
			return known;
		for (Type *part : type->subtypes())
			parts.push_back(remapType(part));
		return types[type] = type->subtypes().equals(parts) ? type :
								      with_parts(type, parts);
	}

	Constant *flat(Constant *constant)
	{
		return MapValue(constant, values, flags, this, this);
	}

	Value *materialize(Value *value) override
	{
		auto *expression = dyn_cast<ConstantExpr>(value);

		if (expression && expression->getOpcode() == Instruction::AddrSpaceCast)
			return flat(expression->getOperand(0));
		return nullptr;
	}

	static std::string take_name(GlobalValue *from)
	{
		std::string name = from->getName().str();

		from->setName("");
		return name;
	}

	void declare(GlobalVariable *from)
	{
		auto *to = new GlobalVariable(*from->getParent(), remapType(from->getValueType()),
					      from->isConstant(), from->getLinkage(), nullptr,
					      take_name(from));

		to->copyAttributesFrom(from);
		to->copyMetadata(from, 0);
		values[from] = to;
	}

	void declare(Function *from)
	{
		auto *to = Function::Create(cast<FunctionType>(remapType(from->getFunctionType())),
					    from->getLinkage(), take_name(from), from->getParent());

		to->copyAttributesFrom(from);
		to->copyMetadata(from, 0);
		values[from] = to;
		for (Argument &old : from->args()) {
			Argument *argument = to->getArg(old.getArgNo());

			argument->takeName(&old);
			values[&old] = argument;
			for (auto kind : { Attribute::ByVal, Attribute::StructRet }) {
				if (!old.hasAttribute(kind))
					continue;
				argument->removeAttr(kind);
				argument->addAttr(Attribute::get(
					to->getContext(), kind,
					remapType(old.getAttribute(kind).getValueAsType())));
			}
		}
	}

	void define(Function *from)
	{
		auto *to = cast<Function>(values[from]);

		to->splice(to->end(), from);
		RemapFunction(*to, values, flags, this, this);
	}
};
} // namespace

static void drop_casts(Function &function)
{
	for (Instruction &cast : make_early_inc_range(instructions(function))) {
		if (!isa<AddrSpaceCastInst, BitCastInst>(cast) ||
		    cast.getType() != cast.getOperand(0)->getType())
			continue;
		cast.replaceAllUsesWith(cast.getOperand(0));
		cast.eraseFromParent();
	}
}

void llvm_flatten_address_spaces(LLVMModuleRef wrapped)
{
	Module &module = *unwrap(wrapped);
	auto variables = to_vector(make_pointer_range(module.globals()));
	auto functions = to_vector(make_pointer_range(module.functions()));
	SmallVector<GlobalObject *> old(variables.begin(), variables.end());
	Flattener flattener;

	for (GlobalVariable *variable : variables)
		flattener.declare(variable);
	for (Function *function : functions)
		flattener.declare(function);
	for (GlobalVariable *variable : variables) {
		if (!variable->hasInitializer())
			continue;
		cast<GlobalVariable>(flattener.values[variable])
			->setInitializer(flattener.flat(variable->getInitializer()));
		variable->setInitializer(nullptr);
	}
	for (Function *function : functions)
		flattener.define(function);

	flattener.values.clear();
	old.append(functions.begin(), functions.end());
	for (GlobalObject *global : old) {
		global->removeDeadConstantUsers();
		global->eraseFromParent();
	}
	for (Function &function : make_early_inc_range(module)) {
		drop_casts(function);
		/* An intrinsic's name spells its address spaces: llvm.memcpy.p0.p2.i64. */
		if (auto renamed = Intrinsic::remangleIntrinsicFunction(&function)) {
			function.replaceAllUsesWith(*renamed);
			function.eraseFromParent();
		}
	}
}

bool llvm_has_spirv(LLVMModuleRef module)
{
	return unwrap(module)->getNamedMetadata(SPIRV_MARK);
}

void llvm_reset_module_metadata(LLVMModuleRef wrapped)
{
	Module &module = *unwrap(wrapped);

	for (NamedMDNode &node : make_early_inc_range(module.named_metadata()))
		if (node.getName() != "llvm.dbg.cu" && node.getName() != SPIRV_MARK)
			node.eraseFromParent();
	module.addModuleFlag(Module::Max, "Dwarf Version", 4);
	module.addModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
	module.setPICLevel(PICLevel::BigPIC);
}
