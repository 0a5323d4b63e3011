// SPDX-License-Identifier: MIT
/*
 * Times building and first launching a kernel of one shape, in a small and a ten times larger size,
 * for rows_compiler.py. Each step of every shape moves the values one place round the group.
 */
#include <err.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ocl.h"

#define ITEMS 64
#define GROWTH 10

#define BARRIER "barrier(CLK_LOCAL_MEM_FENCE);\n"
#define ROTATE "tile[l] = x;\n" BARRIER "x = tile[(l + 1) % ITEMS];\n" BARRIER

/**
 * struct shape - A kind of kernel. In its texts, an at sign is the number of the step.
 * @name: Its name on the command line.
 * @steps: The steps of the small kernel.
 * @open: What each step starts with.
 * @close: What each adds after all have started.
 */
static const struct shape {
	const char *name;
	int steps;
	const char *open, *close;
} shapes[] = {
	{ "barriers", 10, "if (ones[@]) {\n" ROTATE "}\n", "" },
	{ "copies", 10,
	  "event_t e@ = async_work_group_copy(tile, ones + @, ITEMS, 0);\n"
	  "wait_group_events(1, &e@);\n"
	  "x = (x + tile[l]) % ITEMS;\n" BARRIER,
	  "" },
	{ "nesting", 3, "for (int i@ = 0; i@ < ones[@]; i@++) {\n" ROTATE, "}\n" },
};

static char *write_source(const struct shape *shape, int steps)
{
	GString *source = g_string_new("kernel void k(global const int *ones, global int *out) {\n"
				       "local int tile[ITEMS];\n"
				       "int l = get_local_id(0), x = l;\n");

	for (int step = 0; step < steps; step++) {
		g_autofree char *number = g_strdup_printf("%d", step);
		g_autoptr(GString) text = g_string_new(shape->open);

		g_string_replace(text, "@", number, 0);
		g_string_append(source, text->str);
	}
	for (int step = 0; step < steps; step++)
		g_string_append(source, shape->close);
	return g_string_free(g_string_append(source, "out[l] = x;\n}\n"), FALSE);
}

static double milliseconds(const struct ocl *ocl, const struct shape *shape, int steps)
{
	g_autofree char *source = write_source(shape, steps);
	g_autofree cl_int *ones = g_new(cl_int, ITEMS + steps);
	const size_t items = ITEMS;
	cl_int results[ITEMS];
	cl_kernel kernel;
	double seconds;
	cl_mem in, out;

	for (int i = 0; i < ITEMS + steps; i++)
		ones[i] = 1;
	in = ocl_buffer(ocl, sizeof(*ones) * (ITEMS + steps), ones);
	out = ocl_buffer(ocl, sizeof(results), NULL);

	seconds = -ocl_now();
	kernel = ocl_kernel(ocl_build(ocl, source, "-DITEMS=" G_STRINGIFY(ITEMS)), "k");
	OCL_ARG(kernel, 0, in);
	OCL_ARG(kernel, 1, out);
	ocl_run(ocl, kernel, 1, &items, &items);
	seconds += ocl_now();

	ocl_read(ocl, out, sizeof(results), results);
	for (int i = 0; i < ITEMS; i++)
		if (results[i] != (i + steps) % ITEMS)
			errx(EXIT_FAILURE, "%s, %d steps: result %d is wrong", shape->name, steps,
			     i);
	return seconds * 1e3;
}

int main(int argc, char **argv)
{
	struct ocl ocl;

	for (size_t i = 0; argc == 2 && i < G_N_ELEMENTS(shapes); i++) {
		if (strcmp(argv[1], shapes[i].name) != 0)
			continue;
		ocl_open(&ocl);
		/* The first build of a process also loads LLVM. */
		printf("cold %f\n", milliseconds(&ocl, &shapes[i], 1));
		printf("small %f\n", milliseconds(&ocl, &shapes[i], shapes[i].steps));
		printf("large %f\n", milliseconds(&ocl, &shapes[i], GROWTH * shapes[i].steps));
		return EXIT_SUCCESS;
	}
	errx(EXIT_FAILURE, "usage: compile barriers|copies|nesting");
}
