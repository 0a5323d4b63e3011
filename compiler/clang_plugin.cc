// SPDX-License-Identifier: MIT
/*
 * A Clang plugin that stops Clang from folding a bad division of constants.
 *
 * As Clang writes bitcode it folds 7 / 0 to poison, and with it every constant expression round it.
 * In OpenCL the quotient is some value, so 0 * (7 / 0) + 5 is 5. No later pass could tell that from
 * the poison. So each integer divisor goes through memory, unless the quotient has a proper value:
 *
 *	7 / 0	=>	7 / (int){ 0 }
 *
 * So does a constant subscript that passes its row, which would be folded into the next row before
 * the checker saw it.
 */
#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

#include "language.h"

using namespace clang;

static Expr *through_memory(ASTContext &context, Expr *value)
{
	QualType type = value->getType();
	Expr *literal = new (context)
		CompoundLiteralExpr(value->getBeginLoc(), context.getTrivialTypeSourceInfo(type),
				    type, VK_LValue, value, false);

	return ImplicitCastExpr::Create(context, type, CK_LValueToRValue, literal, nullptr,
					VK_PRValue, FPOptionsOverride());
}

/* Only a divisor that is not known to be harmless, so that constant expressions stay constant. */
static bool may_be_bad(ASTContext &context, const BinaryOperator *operation)
{
	Expr::EvalResult divisor;

	if ((operation->getOpcode() != BO_Div && operation->getOpcode() != BO_Rem) ||
	    operation->containsErrors() || !operation->getType()->hasIntegerRepresentation())
		return false;
	if (operation->getRHS()->EvaluateAsInt(divisor, context) &&
	    divisor.Val.getInt().isStrictlyPositive())
		return false;
	return !operation->isEvaluatable(context);
}

static bool passes_its_row(ASTContext &context, const ArraySubscriptExpr *subscript)
{
	const Expr *row = subscript->getLHS()->IgnoreParenImpCasts();
	const ConstantArrayType *type = context.getAsConstantArrayType(row->getType());
	Expr::EvalResult index;

	return type && !isa<DeclRefExpr>(row) && !subscript->containsErrors() &&
	       subscript->getRHS()->EvaluateAsInt(index, context) &&
	       (index.Val.getInt().isNegative() ||
		index.Val.getInt().getLimitedValue() >= type->getSize().getLimitedValue());
}

/* Only of an element that is read or written, since an address may have to stay a constant. */
static void guard_subscripts(ASTContext &context, Stmt *statement)
{
	auto *cast = dyn_cast<ImplicitCastExpr>(statement);
	auto *binary = dyn_cast<BinaryOperator>(statement);
	auto *unary = dyn_cast<UnaryOperator>(statement);
	Expr *element = nullptr;

	if (cast && cast->getCastKind() == CK_LValueToRValue)
		element = cast->getSubExpr();
	else if (binary && binary->isAssignmentOp())
		element = binary->getLHS();
	else if (unary && unary->isIncrementDecrementOp())
		element = unary->getSubExpr();

	while (auto *subscript =
		       element ? dyn_cast<ArraySubscriptExpr>(element->IgnoreParenImpCasts()) :
				 nullptr) {
		if (passes_its_row(context, subscript))
			subscript->setRHS(through_memory(context, subscript->getRHS()));
		element = subscript->getLHS();
	}
}

static void guard_constants(ASTContext &context, Stmt *body)
{
	/* A list and not recursion, because a long sum is a very deep tree. */
	SmallVector<Stmt *> statements = { body };

	while (!statements.empty()) {
		Stmt *statement = statements.pop_back_val();
		auto *operation = dyn_cast_or_null<BinaryOperator>(statement);

		if (!statement)
			continue;
		statements.append(statement->child_begin(), statement->child_end());
		guard_subscripts(context, statement);
		if (operation && may_be_bad(context, operation))
			operation->setRHS(through_memory(context, operation->getRHS()));
	}
}

namespace
{
struct Consumer : ASTConsumer {
	bool HandleTopLevelDecl(DeclGroupRef declarations) override
	{
		for (Decl *declaration : declarations) {
			auto *function = dyn_cast<FunctionDecl>(declaration);

			if (function && function->doesThisDeclarationHaveABody())
				guard_constants(function->getASTContext(), function->getBody());
		}
		return true;
	}
};

struct Action : PluginASTAction {
	std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &, StringRef) override
	{
		return std::make_unique<Consumer>();
	}

	bool ParseArgs(const CompilerInstance &, const std::vector<std::string> &) override
	{
		return true;
	}

	/* Another OpenCL platform in the same process does not ask for it, and does not get it. */
	ActionType getActionType() override
	{
		return CmdlineBeforeMainAction;
	}
};

FrontendPluginRegistry::Add<Action> registration(FERRY_CLANG_PLUGIN_NAME, "Ferry's divisions");
} // namespace
