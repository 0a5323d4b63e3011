// SPDX-License-Identifier: MIT
/* For width.cl: tests and comparisons of halves, and choices between them. */

#define TEST(name, holds)                           \
	truthN BUILTIN _cl_##name(halfN x)          \
	{                                           \
		ushortN size = BITS(x) & SIZE_BITS; \
                                                    \
		return holds;                       \
	}
#define COMPARISON(name, holds)                     \
	truthN BUILTIN _cl_##name(halfN x, halfN y) \
	{                                           \
		return holds;                       \
	}
#define SELECT(type)                                               \
	halfN BUILTIN _cl_select(halfN x, halfN y, type condition) \
	{                                                          \
		return condition ? y : x;                          \
	}

TEST(isfinite, size < INFINITY_BITS)
TEST(isinf, size == INFINITY_BITS)
TEST(isnan, size > INFINITY_BITS)
TEST(isnormal, (size >= LEAST_NORMAL_BITS) & (size < INFINITY_BITS))
TEST(signbit, size != BITS(x))

COMPARISON(isequal, x == y)
COMPARISON(isnotequal, x != y)
COMPARISON(isgreater, x > y)
COMPARISON(isgreaterequal, x >= y)
COMPARISON(isless, x < y)
COMPARISON(islessequal, x <= y)
COMPARISON(islessgreater, (x < y) | (x > y))
COMPARISON(isordered, (x == x) & (y == y))
COMPARISON(isunordered, (x != x) | (y != y))

SELECT(shortN)
SELECT(ushortN)

halfN BUILTIN _cl_bitselect(halfN x, halfN y, halfN mask)
{
	return FROM_BITS((BITS(x) & ~BITS(mask)) | (BITS(y) & BITS(mask)));
}
