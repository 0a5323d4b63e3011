// SPDX-License-Identifier: MIT
/* Describes the cores that this build of Ferry has a linker and built-ins for. */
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

struct ferry_target *ferry_target_new(const char *triple, const char *cpu, const char *directory,
				      GError **error)
{
	struct ferry_target *target = g_new(struct ferry_target, 1);

	*target = (struct ferry_target){
		.triple = g_strdup(triple),
		.cpu = g_strdup(cpu),
		.features = g_strdup(""),
		.pointer_bits = FERRY_POINTER_BITS,
		/* A chip may put its device window anywhere below the host window. */
		.window_bytes = FERRY_HOST_WINDOW,
		.linker = g_strdup(FERRY_LINKER),
		.builtins = g_build_filename(directory, "compiler/ferry-builtins.bc", NULL),
		/*
		 * No other CPU's library will do: how a wide vector is passed depends on the CPU.
		 */
		.library = g_strdup_printf("%s/pocl/share/pocl/kernel-%s-%s.bc", directory, triple,
					   cpu),
	};
	/* With no limit yet, LLVM reports the widest registers that the CPU has. */
	target->vector_bits = FERRY_MAX_VECTOR_BITS;

	if (!g_file_test(target->library, G_FILE_TEST_EXISTS))
		g_set_error(error, FERRY_COMPILER_ERROR, 0,
			    "there is no %s; build Ferry with POCL_CPUS=%s", target->library, cpu);
	else if (measure(target, error))
		return target;
	ferry_target_free(target);
	return NULL;
}

void ferry_target_free(struct ferry_target *target)
{
	if (!target)
		return;
	g_free(target->triple);
	g_free(target->cpu);
	g_free(target->features);
	g_free(target->linker);
	g_free(target->builtins);
	g_free(target->library);
	g_free(target);
}
