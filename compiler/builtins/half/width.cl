// SPDX-License-Identifier: MIT
/* For library.cl: all the built-ins for one width, which N and LANES give. */

/* TO() converts each component as a cast does, and truthN is the type of a comparison. */
#if LANES == 1
#define TO(type, x) ((type)(x))
#define truthN int
#else
#define TO(type, x) __builtin_convertvector(x, type)
#define truthN shortN
#endif

#include "convert.cl"
#include "maths.cl"
#include "moves.cl"
#include "relations.cl"

#undef truthN
#undef TO
#undef LANES
#undef N
