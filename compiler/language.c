// SPDX-License-Identifier: MIT
/* What both front ends decide alike about a program's source. */
#include <string.h>

#include "compiler.h"
#include "language.h"

bool ferry_may_clash_with_halves(const char *source, const char *log)
{
	/* An error in a macro such as M_PI_H names the header that defines it. */
	return log && !strstr(source, FERRY_HALF_EXTENSION) &&
	       g_regex_match_simple("half|opencl-c-base\\.h|is ambiguous", log,
				    G_REGEX_RAW | G_REGEX_CASELESS, 0);
}
