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
	target->pointer_bits = 64;
	target->has_doubles = true;
	target->converts_half_vectors = true;
	target->has_mask_registers = strstr(target->cpu, "avx512");
	target->has_vector_maths = true;
	target->linker = g_strdup(FERRY_LINKER);
	target->builtins = g_build_filename(directory, "compiler/ferry-builtins.bc", NULL);
	/* No other CPU's library will do: how a wide vector is passed depends on the CPU. */
	target->halves = g_strdup_printf("%s/compiler/ferry-halves-%s.bc", directory, target->cpu);
	target->sub_groups = g_strdup_printf("%s/compiler/ferry-sub-groups-%s.bc", directory,
					     target->cpu);
	target->library = g_strdup_printf("%s/pocl/share/pocl/kernel-%s-%s.bc", directory,
					  target->triple, target->cpu);
}

#define RISCV_CLANG_OPTIONS "-target-feature +m -target-feature +a -target-feature +f"
#define RV64_CLANG_OPTIONS "-target-abi lp64d " RISCV_CLANG_OPTIONS " -target-feature +d"

/* The fields are those of &struct ferry_target. */
static const struct riscv_cores {
	const char *name;
	const char *triple;
	const char *clang_options;
	const char *features;
	unsigned int pointer_bits;
	bool has_doubles;
	bool converts_only_scalars;
} riscv_cores[] = {
	{ FERRY_RV64GC, FERRY_RISCV64_TRIPLE, RV64_CLANG_OPTIONS, "+m,+a,+f,+d,+c", 64, true,
	  false },
	{ FERRY_RV64GCV, FERRY_RISCV64_TRIPLE, RV64_CLANG_OPTIONS, "+m,+a,+f,+d,+c,+v", 64, true,
	  true },
	{ FERRY_RV32IMAFC, FERRY_RISCV32_TRIPLE, "-target-abi ilp32f " RISCV_CLANG_OPTIONS,
	  "+m,+a,+f,+c", 32, false, false },
};

static const struct riscv_cores *find_riscv(const char *cpu)
{
	for (size_t i = 0; i < G_N_ELEMENTS(riscv_cores); i++)
		if (!strcmp(cpu, riscv_cores[i].name))
			return &riscv_cores[i];
	return NULL;
}

const char *ferry_target_triple(const char *cpu)
{
	return find_riscv(cpu) ? find_riscv(cpu)->triple : NULL;
}

/* The vector extension does not change how arguments are passed, so one library serves both. */
static void describe_riscv(struct ferry_target *target, const char *directory)
{
	const struct riscv_cores *cores = find_riscv(target->name);
	const unsigned int bits = cores->pointer_bits;

	target->cpu = g_strdup_printf("generic-rv%u", bits);
	target->clang_options = cores->clang_options;
	target->features = g_strdup(cores->features);
	target->pointer_bits = bits;
	target->has_doubles = cores->has_doubles;
	target->converts_only_scalars = cores->converts_only_scalars;
	target->has_mask_registers = true;
	target->divides_vectors = true;
	target->linker = g_strdup(FERRY_CROSS_LINKER);
	target->builtins = g_strdup_printf("%s/riscv/ferry-builtins-rv%u.bc", directory, bits);
	target->halves = g_strdup_printf("%s/riscv/ferry-halves-rv%u.bc", directory, bits);
	target->sub_groups = g_strdup_printf("%s/riscv/ferry-sub-groups-rv%u.bc", directory, bits);
	target->library = g_strdup_printf("%s/riscv/rv%u.bc", directory, bits);
}

struct ferry_target *ferry_target_new(const char *triple, const char *cpu, const char *directory,
				      GError **error)
{
	const bool is_riscv = !g_strcmp0(triple, ferry_target_triple(cpu));
	struct ferry_target *target = g_new(struct ferry_target, 1);

	*target = (struct ferry_target){
		.triple = g_strdup(triple),
		.name = g_strdup(cpu),
		/* With no limit yet, LLVM reports the widest registers that the CPU has. */
		.vector_bits = FERRY_MAX_VECTOR_BITS,
		.probes_stack = !is_riscv,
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

/* Atomic operations are no wider than a pointer. */
char *ferry_target_extensions(const struct ferry_target *target)
{
	return g_strconcat(target->has_doubles ? " cl_khr_fp64" : "",
			   target->pointer_bits == 64 ?
				   " cl_khr_int64_base_atomics cl_khr_int64_extended_atomics" :
				   "",
			   NULL);
}

const char *ferry_target_features(const struct ferry_target *target)
{
	return target->has_doubles ? " __opencl_c_fp64" : "";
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
	g_free(target->halves);
	g_free(target->sub_groups);
	g_free(target->library);
	g_free(target);
}
