// SPDX-License-Identifier: MIT
/*
 * The built-in library declares over 14,000 functions, and reading just those declarations takes
 * as long as all the rest of a small program's build. LLVM's linker consumes its source, so it is
 * given a copy of only the functions that a program needs. The C API can neither read one function
 * of a lazy module nor copy it.
 */
#include <map>
#include <mutex>

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "library.h"

using namespace llvm;

/* A function's code is read when it is first needed. The lock covers the context. */
struct ferry_library {
	std::mutex lock;
	LLVMContext context;
	std::unique_ptr<Module> module;
};

namespace
{
/* Copies globals to another module. LLVM calls materialize() for each that a copy refers to. */
struct Copier final : ValueMaterializer {
	Module &to;
	ValueToValueMapTy copies;
	SmallVector<GlobalValue *> undefined;

	explicit Copier(Module &to) : to(to)
	{
	}

	Value *materialize(Value *value) override
	{
		auto *global = dyn_cast<GlobalValue>(value);

		if (!global)
			return nullptr;
		undefined.push_back(global);
		if (auto *type = dyn_cast<FunctionType>(global->getValueType()))
			return Function::Create(type, GlobalValue::ExternalLinkage,
						global->getAddressSpace(), global->getName(), &to);
		return new GlobalVariable(to, global->getValueType(), false,
					  GlobalValue::ExternalLinkage, nullptr, global->getName(),
					  nullptr, GlobalValue::NotThreadLocal,
					  global->getAddressSpace());
	}

	Constant *copy_of(Constant *constant)
	{
		return MapValue(constant, copies, RF_None, nullptr, this);
	}

	void define(Function *from)
	{
		auto *copy = cast<Function>(copy_of(from));
		SmallVector<ReturnInst *> returns;

		for (Argument &argument : from->args())
			copies[&argument] = copy->getArg(argument.getArgNo());
		copy->setLinkage(from->getLinkage());
		CloneFunctionInto(copy, from, copies, CloneFunctionChangeType::ClonedModule,
				  returns, "", nullptr, nullptr, this);
	}

	void define(GlobalVariable *from)
	{
		auto *copy = cast<GlobalVariable>(copy_of(from));

		copy->setLinkage(from->getLinkage());
		copy->copyAttributesFrom(from);
		copy->setConstant(from->isConstant());
		if (from->hasInitializer())
			copy->setInitializer(copy_of(from->getInitializer()));
	}

	bool define_all()
	{
		while (!undefined.empty()) {
			GlobalValue *global = undefined.pop_back_val();

			if (errorToBool(global->materialize()))
				return false;
			if (auto *function = dyn_cast<Function>(global))
				define(function);
			else if (auto *variable = dyn_cast<GlobalVariable>(global))
				define(variable);
		}
		return true;
	}
};
} // namespace

static ferry_library *open_library(const char *path)
{
	auto library = std::make_unique<ferry_library>();
	auto file = MemoryBuffer::getFile(path);

	if (!file || errorToBool(getOwningLazyBitcodeModule(std::move(*file), library->context)
					 .moveInto(library->module)))
		return nullptr;
	return library.release();
}

ferry_library *ferry_library_get(const char *path)
{
	/* Never destroyed, because another thread may be building while the program exits. */
	static auto *libraries = new std::map<std::string, ferry_library *>;
	static std::mutex lock;
	std::lock_guard<std::mutex> guard(lock);
	ferry_library *&library = (*libraries)[path];

	if (!library)
		library = open_library(path);
	return library;
}

bool ferry_library_has(ferry_library *library, const char *name)
{
	std::lock_guard<std::mutex> guard(library->lock);

	return library->module->getFunction(name);
}

static bool write_part(ferry_library *library, const Module &user, raw_ostream &bitcode)
{
	std::lock_guard<std::mutex> guard(library->lock);
	Module part("library", library->context);
	Copier copier(part);

	part.setTargetTriple(library->module->getTargetTriple());
	part.setDataLayout(library->module->getDataLayout());
	for (const GlobalValue &wanted : user.global_values()) {
		GlobalValue *found = library->module->getNamedValue(wanted.getName());

		if (found && wanted.isDeclaration())
			copier.copy_of(found);
	}
	if (!copier.define_all())
		return false;
	WriteBitcodeToFile(part, bitcode);
	return true;
}

/* Bitcode is the only way from one context to another. */
LLVMModuleRef ferry_library_extract(ferry_library *library, LLVMModuleRef module)
{
	std::unique_ptr<Module> part;
	std::string bitcode;
	raw_string_ostream stream(bitcode);

	if (!write_part(library, *unwrap(module), stream) ||
	    errorToBool(parseBitcodeFile(MemoryBufferRef(bitcode, "library"),
					 unwrap(module)->getContext())
				.moveInto(part)))
		return nullptr;
	return wrap(part.release());
}
