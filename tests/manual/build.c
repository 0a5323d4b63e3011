// SPDX-License-Identifier: MIT
/* Builds the OpenCL C on standard input, for a sample in the manual. */
#include <stdio.h>
#include <stdlib.h>

#include "ocl.h"

int main(void)
{
	char *source = NULL;
	size_t size = 0;
	struct ocl ocl;

	if (getdelim(&source, &size, '\0', stdin) < 0)
		return EXIT_FAILURE;
	ocl_open(&ocl);
	OCL_CHECK(clReleaseProgram(ocl_build(&ocl, source, NULL)));
	ocl_close(&ocl);
	free(source);
	return EXIT_SUCCESS;
}
