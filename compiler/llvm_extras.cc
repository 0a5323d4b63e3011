// SPDX-License-Identifier: MIT
#include <cstring>

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Scalar/Scalarizer.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "llvm_extras.h"

using namespace llvm;

bool llvm_link_needed(LLVMModuleRef module, LLVMModuleRef source)
{
	return !Linker::linkModules(*unwrap(module), std::unique_ptr<Module>(unwrap(source)),
				    Linker::LinkOnlyNeeded);
}

LLVMBasicBlockRef llvm_split_block(LLVMValueRef first)
{
	Instruction *instruction = unwrap<Instruction>(first);

	return wrap(instruction->getParent()->splitBasicBlock(instruction));
}

LLVMValueRef llvm_constant_as_instruction(LLVMValueRef constant)
{
	return wrap(unwrap<ConstantExpr>(constant)->getAsInstruction());
}

char *llvm_constant_string(LLVMValueRef pointer)
{
	StringRef text;

	return getConstantStringInfo(unwrap(pointer), text) ? strdup(text.str().c_str()) : nullptr;
}

char *llvm_debug_flags(LLVMMetadataRef location)
{
	DISubprogram *function = unwrap<DILocation>(location)->getScope()->getSubprogram();

	return strdup(function->getUnit()->getFlags().str().c_str());
}

bool llvm_has_metadata(LLVMValueRef global, const char *kind)
{
	return unwrap<GlobalObject>(global)->hasMetadata(kind);
}

LLVMValueRef llvm_metadata_operand(LLVMValueRef global, const char *kind, unsigned int index)
{
	MDNode *node = unwrap<GlobalObject>(global)->getMetadata(kind);

	if (!node || index >= node->getNumOperands())
		return nullptr;
	if (auto *constant = dyn_cast<ConstantAsMetadata>(node->getOperand(index)))
		return wrap(constant->getValue());
	return wrap(MetadataAsValue::get(node->getContext(), node->getOperand(index)));
}

void llvm_erase_global(LLVMValueRef global)
{
	unwrap<GlobalValue>(global)->eraseFromParent();
}

bool llvm_has_side_effects(LLVMValueRef instruction)
{
	return unwrap<Instruction>(instruction)->mayHaveSideEffects();
}

bool llvm_may_read(LLVMValueRef instruction)
{
	return unwrap<Instruction>(instruction)->mayReadFromMemory();
}

bool llvm_may_write(LLVMValueRef instruction)
{
	return unwrap<Instruction>(instruction)->mayWriteToMemory();
}

bool llvm_cannot_be_poison(LLVMValueRef instruction)
{
	return programUndefinedIfPoison(unwrap<Instruction>(instruction));
}

unsigned int llvm_base_objects(LLVMValueRef pointer, LLVMValueRef *bases, unsigned int most)
{
	SmallVector<const Value *> objects;

	getUnderlyingObjects(unwrap(pointer), objects);
	if (objects.size() > most)
		return 0;
	for (const Value *object : objects)
		*bases++ = wrap(object);
	return objects.size();
}

void llvm_restore_sums(LLVMValueRef function)
{
	Function &body = *unwrap<Function>(function);
	AssumptionCache assumptions(body);
	std::vector<Instruction *> sums;
	DominatorTree tree(body);

	for (Instruction &i : instructions(body))
		if (i.getOpcode() == Instruction::Or && !i.getType()->isIntOrIntVectorTy(1) &&
		    haveNoCommonBitsSet(i.getOperand(0), i.getOperand(1),
					body.getParent()->getDataLayout(), &assumptions, &i, &tree))
			sums.push_back(&i);
	for (Instruction *i : sums)
		ReplaceInstWithInst(i, BinaryOperator::CreateNSWAdd(i->getOperand(0),
								    i->getOperand(1)));
}

LLVMValueRef llvm_constant_offset(LLVMValueRef pointer, LLVMModuleRef module, uint64_t *offset)
{
	const DataLayout &layout = unwrap(module)->getDataLayout();
	APInt sum(layout.getIndexTypeSizeInBits(unwrap(pointer)->getType()), 0);
	Value *base = unwrap(pointer)->stripAndAccumulateConstantOffsets(layout, sum, true);

	*offset = sum.getSExtValue();
	return wrap(base);
}

LLVMAtomicOrdering llvm_fence_ordering(LLVMValueRef fence)
{
	/* The two enumerations have the same values. */
	return static_cast<LLVMAtomicOrdering>(unwrap<FenceInst>(fence)->getOrdering());
}

unsigned int llvm_trailing_zeros(LLVMValueRef value, LLVMModuleRef module)
{
	return computeKnownBits(unwrap(value), unwrap(module)->getDataLayout())
		.countMinTrailingZeros();
}

void llvm_copy_flags(LLVMValueRef to, LLVMValueRef from)
{
	if (auto *instruction = dyn_cast<Instruction>(unwrap(to)))
		instruction->copyIRFlags(unwrap(from));
}

void llvm_drop_poison_flags(LLVMValueRef instruction)
{
	unwrap<Instruction>(instruction)->dropPoisonGeneratingFlags();
}

void llvm_mark_unlikely(LLVMValueRef branch)
{
	Instruction *instruction = unwrap<Instruction>(branch);

	instruction->setMetadata(
		LLVMContext::MD_prof,
		MDBuilder(instruction->getContext()).createBranchWeights(1, 1 << 20));
}

void llvm_forbid_unrolling(LLVMValueRef latch)
{
	Instruction *branch = unwrap<Instruction>(latch);
	LLVMContext &context = branch->getContext();
	MDNode *option = MDNode::get(context, MDString::get(context, "llvm.loop.unroll.disable"));
	MDNode *loop = MDNode::getDistinct(context, { nullptr, option });

	loop->replaceOperandWith(0, loop);
	branch->setMetadata(LLVMContext::MD_loop, loop);
}

void llvm_lower_atomic(LLVMValueRef atomic)
{
	Value *value = unwrap(atomic);

	if (auto *update = dyn_cast<AtomicRMWInst>(value))
		lowerAtomicRMWInst(update);
	else if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(value))
		lowerAtomicCmpXchgInst(exchange);
	else if (auto *load = dyn_cast<LoadInst>(value))
		load->setAtomic(AtomicOrdering::NotAtomic);
	else
		cast<StoreInst>(value)->setAtomic(AtomicOrdering::NotAtomic);
}

void llvm_inline_call(LLVMValueRef call)
{
	InlineFunctionInfo info;

	InlineFunction(*unwrap<CallBase>(call), info);
}

void llvm_post_dominators(LLVMValueRef function, LLVMBasicBlockRef *result)
{
	PostDominatorTree tree(*unwrap<Function>(function));

	for (BasicBlock &block : *unwrap<Function>(function))
		*result++ = wrap(tree.getNode(&block)->getIDom()->getBlock());
}

using BlocksByLoop = DenseMap<const Loop *, std::vector<BasicBlock *>>;

/* @members has each loop's own blocks and its inner loops' headers, in order. */
static void order_loop(const BlocksByLoop &members, const LoopInfo &loops, const Loop *loop,
		       std::vector<BasicBlock *> &result)
{
	for (BasicBlock *block : members.find(loop)->second) {
		if (loops.getLoopFor(block) == loop)
			result.push_back(block);
		else
			order_loop(members, loops, loops.getLoopFor(block), result);
	}
}

unsigned int llvm_order_blocks(LLVMValueRef function, LLVMBasicBlockRef *blocks,
			       unsigned int *loop_depths, bool *irreducible)
{
	ReversePostOrderTraversal<Function *> order(unwrap<Function>(function));
	DominatorTree tree(*unwrap<Function>(function));
	std::vector<BasicBlock *> result;
	BlocksByLoop members;
	LoopInfo loops(tree);

	for (BasicBlock *block : order) {
		members[loops.getLoopFor(block)].push_back(block);
		if (loops.isLoopHeader(block))
			members[loops.getLoopFor(block)->getParentLoop()].push_back(block);
	}
	*irreducible = containsIrreducibleCFG<BasicBlock *>(order, loops);
	order_loop(members, loops, nullptr, result);
	for (BasicBlock *block : result) {
		*blocks++ = wrap(block);
		*loop_depths++ = loops.getLoopDepth(block);
	}
	return result.size();
}

static const SCEV *without_constant(ScalarEvolution &evolution, const SCEV *value)
{
	const SCEV *start = value;

	while (auto *steps = dyn_cast<SCEVAddRecExpr>(start))
		start = steps->getStart();
	auto *sum = dyn_cast<SCEVAddExpr>(start);

	if (sum && isa<SCEVConstant>(sum->getOperand(0)))
		return evolution.getMinusSCEV(value, sum->getOperand(0));
	return value;
}

static Instruction *entry_if_steps(const SCEV *value, const Loop *loop)
{
	auto *steps = dyn_cast<SCEVAddRecExpr>(value);

	if (!steps || steps->getLoop() != loop || !steps->isAffine() || !loop->getLoopPredecessor())
		return nullptr;
	return loop->getLoopPredecessor()->getTerminator();
}

void llvm_find_cheap_addresses(LLVMValueRef function,
			       void (*found)(struct llvm_address address, void *data), void *data)
{
	Function &code = *unwrap<Function>(function);
	TargetLibraryInfoImpl no_target;
	TargetLibraryInfo library(no_target);
	AssumptionCache assumptions(code);
	DominatorTree tree(code);
	LoopInfo loops(tree);
	ScalarEvolution evolution(code, library, assumptions, tree, loops);
	DenseMap<const SCEV *, Instruction *> known;

	for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&code)) {
		for (Instruction &instruction : *block) {
			auto *address = dyn_cast<GetElementPtrInst>(&instruction);

			if (!address || !address->getType()->isPointerTy())
				continue;
			const SCEV *value = evolution.getSCEV(address);
			Instruction *entry = entry_if_steps(value, loops.getLoopFor(block));
			Instruction *&earlier = known[without_constant(evolution, value)];
			bool has_neighbour = earlier && (entry || tree.dominates(earlier, address));

			if (!has_neighbour)
				earlier = address;
			if (entry || (has_neighbour && !address->hasAllConstantIndices()))
				found({ wrap(address), has_neighbour, wrap(entry) }, data);
		}
	}
}

static void run_passes(Function &function, FunctionPassManager &passes)
{
	ModuleAnalysisManager module_analyses;
	FunctionAnalysisManager analyses;
	PassBuilder builder;

	builder.registerModuleAnalyses(module_analyses);
	builder.registerFunctionAnalyses(analyses);
	analyses.registerPass([&] { return ModuleAnalysisManagerFunctionProxy(module_analyses); });
	passes.run(function, analyses);
}

void llvm_run_function_passes(LLVMValueRef function, const char *pipeline)
{
	FunctionPassManager passes;

	cantFail(PassBuilder().parsePassPipeline(passes, pipeline));
	run_passes(*unwrap<Function>(function), passes);
}

LLVMValueRef llvm_scalarised_copy(LLVMValueRef function)
{
	ValueToValueMapTy map;
	Function *copy = CloneFunction(unwrap<Function>(function), map);
	FunctionPassManager passes;
	ScalarizerPass scalarizer;

	scalarizer.setScalarizeLoadStore(true);
	passes.addPass(std::move(scalarizer));
	run_passes(*copy, passes);
	return wrap(copy);
}

unsigned int llvm_vector_bits(LLVMTargetMachineRef machine, LLVMValueRef function)
{
	return reinterpret_cast<TargetMachine *>(machine)
		->getTargetTransformInfo(*unwrap<Function>(function))
		.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector)
		.getFixedValue();
}
