// SPDX-License-Identifier: MIT
/* LLVM's -O2, which its C API cannot run with the SLP vectoriser for only some functions. */
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>

#include "llvm_extras.h"

using namespace llvm;

/* Whether it could be one step of a sum, a product, a minimum or the like. */
static bool may_reduce(const Instruction &step)
{
	return step.isAssociative() || isa<MinMaxIntrinsic, SelectInst>(step) ||
	       (isa<IntrinsicInst>(step) && step.isCommutative());
}

/* LLVM 16's SLP vectoriser crashes on a reduction of lanes that several blocks have extracted. */
static bool suits_slp(const Function &function)
{
	for (const Instruction &step : instructions(function))
		for (const Value *operand : step.operands())
			if (auto *lane = dyn_cast<ExtractElementInst>(operand))
				if (lane->getParent() != step.getParent() && may_reduce(step))
					return false;
	return true;
}

/* Notes which function the vectorisers are about to get. */
struct NoteFunction : PassInfoMixin<NoteFunction> {
	const Function **current;

	PreservedAnalyses run(Function &function, FunctionAnalysisManager &)
	{
		*current = &function;
		return PreservedAnalyses::all();
	}
};

void llvm_optimise(LLVMModuleRef module, LLVMTargetMachineRef machine, bool unroll)
{
	LoopAnalysisManager loops;
	FunctionAnalysisManager functions;
	CGSCCAnalysisManager calls;
	ModuleAnalysisManager modules;
	PassInstrumentationCallbacks callbacks;
	const Function *current = nullptr;
	PipelineTuningOptions options;

	options.LoopUnrolling = unroll;
	options.SLPVectorization = true;
	callbacks.registerShouldRunOptionalPassCallback([&](StringRef pass, Any) {
		return pass != "SLPVectorizerPass" || (current && suits_slp(*current));
	});
	PassBuilder builder(reinterpret_cast<TargetMachine *>(machine), options, std::nullopt,
			    &callbacks);

	builder.registerVectorizerStartEPCallback(
		[&](FunctionPassManager &passes, OptimizationLevel) {
			passes.addPass(NoteFunction{ {}, &current });
		});
	builder.registerLoopAnalyses(loops);
	builder.registerFunctionAnalyses(functions);
	builder.registerCGSCCAnalyses(calls);
	builder.registerModuleAnalyses(modules);
	builder.crossRegisterProxies(loops, functions, calls, modules);
	builder.buildPerModuleDefaultPipeline(OptimizationLevel::O2).run(*unwrap(module), modules);
}
