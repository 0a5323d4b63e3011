// SPDX-License-Identifier: MIT
/* For width.cl: conversions to and from halves. */

/*
 * Rounding twice can go wrong: a number just above the midpoint of two halves becomes the float at
 * that midpoint, and then goes to the even half. So the first rounding is "to odd": of the two
 * floats round an inexact number it takes the one whose last bit is set, which is no midpoint and
 * no half. @too_large says whether @nearest lies further from zero than the number does.
 */
static floatN BUILTIN round_to_odd(floatN nearest, intN inexact, intN too_large)
{
	return AS(floatN, (AS(intN, nearest) - (too_large & 1)) | (inexact & 1));
}

/* A float that gives the same half as @x does, in each rounding mode. */
static floatN BUILTIN stand_in(doubleN x)
{
	floatN nearest = TO(floatN, x);
	doubleN back = TO(doubleN, nearest);

	return round_to_odd(nearest, TO(intN, back != x),
			    TO(intN,
			       __builtin_elementwise_abs(back) > __builtin_elementwise_abs(x)));
}

/*
 * Rounds away from zero where @outwards is true, and otherwise towards it. Sizes are compared as
 * integers, which is right even if the cores flush denormal floats.
 */
static halfN BUILTIN round_directed(floatN x, intN outwards)
{
	halfN nearest = NARROW(x);
	intN wanted = AS(intN, x) & INT_MAX, got = AS(intN, WIDE(nearest)) & INT_MAX;
	intN change = outwards ? (got < wanted) & 1 : -((got > wanted) & 1);

	return FROM_BITS(BITS(nearest) + TO(ushortN, x == x ? change : 0));
}

#define CONVERT(type, suffix) PASTE(PASTE(convert_##type, N), suffix)
#define OWN_CONVERT(type, suffix) PASTE(_cl_, CONVERT(type, suffix))

#define TO_HALF_ROUNDED(type, mode, as_float, result)              \
	halfN BUILTIN OWN_CONVERT(half, mode)(PASTE(type, N) from) \
	{                                                          \
		floatN x = as_float(from);                         \
                                                                   \
		return result;                                     \
	}
#define TO_HALF(type, as_float)                                                    \
	TO_HALF_ROUNDED(type, , as_float, NARROW(x))                               \
	TO_HALF_ROUNDED(type, _rte, as_float, NARROW(x))                           \
	TO_HALF_ROUNDED(type, _rtz, as_float, round_directed(x, (intN)0))          \
	TO_HALF_ROUNDED(type, _rtp, as_float, round_directed(x, AS(intN, x) >= 0)) \
	TO_HALF_ROUNDED(type, _rtn, as_float, round_directed(x, AS(intN, x) < 0))

#define FROM_HALF(type, suffix, result)                           \
	PASTE(type, N) BUILTIN OWN_CONVERT(type, suffix)(halfN x) \
	{                                                         \
		return result;                                    \
	}
#define EACH_ROUNDING(define, type) \
	define(type, ) define(type, _rte) define(type, _rtz) define(type, _rtp) define(type, _rtn)

#define TO_REAL(type, mode) FROM_HALF(type, mode, TO(PASTE(type, N), x))
#define TO_INTEGER(type, mode)                              \
	FROM_HALF(type, mode, CONVERT(type, mode)(WIDE(x))) \
	FROM_HALF(type, _sat##mode, CONVERT(type, _sat##mode)(WIDE(x)))

/* An integer that no float holds is far beyond the largest half, however it is rounded. */
#define INTEGER(type) TO_HALF(type, WIDE) EACH_ROUNDING(TO_INTEGER, type)

INTEGER(char)
INTEGER(uchar)
INTEGER(short)
INTEGER(ushort)
INTEGER(int)
INTEGER(uint)
INTEGER(long)
INTEGER(ulong)
TO_HALF(float, WIDE)
TO_HALF(double, stand_in)
EACH_ROUNDING(TO_REAL, half)
EACH_ROUNDING(TO_REAL, float)
EACH_ROUNDING(TO_REAL, double)
