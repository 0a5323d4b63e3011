// SPDX-License-Identifier: MIT
/* Describes the cores that this build of Ferry has a linker and built-ins for. */
#include <string.h>

#include "ferry_cpus.h"
#include "ferry_hw.h"
#include "ir.h"

/* Asks LLVM's tables about the CPU, not the host. */
static bool measure(struct ferry_target *target, GError **error)
{
	const struct ferry_options options = { 0 };
	struct ferry_unit u;
	bool known = ferry_unit_init(&u, target, &options);

	if (known) {
		LLVMTypeRef type = LLVMFunctionType(u.i8, NULL, 0, false);

		target->vector_bits = llvm_vector_bits(u.machine, ir_new_function(&u, "", type));
	}
	return ferry_unit_finish(&u, error) && known;
}

static void describe_host(struct ferry_target *target, const char *directory)
{
	target->cpu = g_strdup(target->name);
	target->clang_options = "";
	target->features = g_strdup("");
	target->linker = g_strdup(FERRY_LINKER);
	target->builtins = g_build_filename(directory, "compiler/ferry-builtins.bc", NULL);
	/* No other CPU's library will do: how a wide vector is passed depends on the CPU. */
	target->library = g_strdup_printf("%s/pocl/share/pocl/kernel-%s-%s.bc", directory,
					  target->triple, target->cpu);
}

/* The vector extension does not change how arguments are passed, so one library serves both. */
static void describe_riscv(struct ferry_target *target, const char *directory)
{
	const bool has_vectors = !strcmp(target->name, FERRY_RV64GCV);

	target->cpu = g_strdup("generic-rv64");
	target->clang_options = "-target-abi lp64d -target-feature +m -target-feature +a "
				"-target-feature +f -target-feature +d";
	target->features = g_strconcat("+m,+a,+f,+d,+c", has_vectors ? ",+v" : "", NULL);
	target->converts_only_scalars = has_vectors;
	target->linker = g_strdup(FERRY_CROSS_LINKER);
	target->builtins = g_build_filename(directory, "riscv/ferry-builtins-rv64.bc", NULL);
	target->library = g_build_filename(directory, "riscv/rv64.bc", NULL);
}

struct ferry_target *ferry_target_new(const char *triple, const char *cpu, const char *directory,
				      GError **error)
{
	const bool is_riscv = !strcmp(triple, FERRY_RISCV64_TRIPLE);
	struct ferry_target *target = g_new(struct ferry_target, 1);

	*target = (struct ferry_target){
		.triple = g_strdup(triple),
		.name = g_strdup(cpu),
		.pointer_bits = FERRY_POINTER_BITS,
		/* With no limit yet, LLVM reports the widest registers that the CPU has. */
		.vector_bits = FERRY_MAX_VECTOR_BITS,
		/* A chip may put its device window anywhere below the host window. */
		.window_bytes = FERRY_HOST_WINDOW,
	};
	(is_riscv ? describe_riscv : describe_host)(target, directory);

	if (g_file_test(target->library, G_FILE_TEST_EXISTS)) {
		if (measure(target, error))
			return target;
	} else if (is_riscv) {
		g_set_error(error, FERRY_COMPILER_ERROR, 0, "there is no %s; " FERRY_RISCV_ADVICE,
			    target->library);
	} else {
		g_set_error(error, FERRY_COMPILER_ERROR, 0,
			    "there is no %s; build Ferry with POCL_CPUS=%s", target->library, cpu);
	}
	ferry_target_free(target);
	return NULL;
}

void ferry_target_free(struct ferry_target *target)
{
	if (!target)
		return;
	g_free(target->triple);
	g_free(target->name);
	g_free(target->cpu);
	g_free(target->features);
	g_free(target->linker);
	g_free(target->builtins);
	g_free(target->library);
	g_free(target);
}
