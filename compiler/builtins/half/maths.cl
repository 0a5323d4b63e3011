// SPDX-License-Identifier: MIT
/* For width.cl: the mathematical, common and geometric functions of halves. */

#define UNARY(name)                           \
	halfN BUILTIN _cl_##name(halfN x)     \
	{                                     \
		return NARROW(name(WIDE(x))); \
	}
#define BINARY(name)                                   \
	halfN BUILTIN _cl_##name(halfN x, halfN y)     \
	{                                              \
		return NARROW(name(WIDE(x), WIDE(y))); \
	}
#define TERNARY(name)                                           \
	halfN BUILTIN _cl_##name(halfN x, halfN y, halfN z)     \
	{                                                       \
		return NARROW(name(WIDE(x), WIDE(y), WIDE(z))); \
	}
#define WITH_INTEGER(name)                        \
	halfN BUILTIN _cl_##name(halfN x, intN n) \
	{                                         \
		return NARROW(name(WIDE(x), n));  \
	}

UNARY(acos) UNARY(acosh) UNARY(acospi) UNARY(asin) UNARY(asinh) UNARY(asinpi) UNARY(atan)
UNARY(atanh) UNARY(atanpi) UNARY(cbrt) UNARY(ceil) UNARY(cos) UNARY(cosh) UNARY(cospi)
UNARY(degrees) UNARY(erf) UNARY(erfc) UNARY(exp) UNARY(exp10) UNARY(exp2) UNARY(expm1)
UNARY(floor) UNARY(lgamma) UNARY(log) UNARY(log10) UNARY(log1p) UNARY(log2) UNARY(logb)
UNARY(radians) UNARY(rint) UNARY(round) UNARY(rsqrt) UNARY(sign) UNARY(sin) UNARY(sinh)
UNARY(sinpi) UNARY(sqrt) UNARY(tan) UNARY(tanh) UNARY(tanpi) UNARY(tgamma) UNARY(trunc)

BINARY(atan2) BINARY(atan2pi) BINARY(fdim) BINARY(fmax) BINARY(fmin) BINARY(fmod) BINARY(hypot)
BINARY(max) BINARY(maxmag) BINARY(min) BINARY(minmag) BINARY(pow) BINARY(powr) BINARY(remainder)
BINARY(step)

TERNARY(clamp) TERNARY(mad) TERNARY(mix) TERNARY(smoothstep)

WITH_INTEGER(ldexp) WITH_INTEGER(pown) WITH_INTEGER(rootn)

intN BUILTIN _cl_ilogb(halfN x)
{
	return ilogb(WIDE(x));
}

halfN BUILTIN _cl_fabs(halfN x)
{
	return FROM_BITS(BITS(x) & SIZE_BITS);
}

halfN BUILTIN _cl_copysign(halfN x, halfN y)
{
	return FROM_BITS((BITS(x) & SIZE_BITS) | (BITS(y) & SIGN_BIT));
}

halfN BUILTIN _cl_nan(ushortN code)
{
	return FROM_BITS(NAN_BITS | (code & SIZE_BITS));
}

/* Halves of one sign are in the order of their bits. */
halfN BUILTIN _cl_nextafter(halfN x, halfN y)
{
	const ushort one = 1;
	ushortN next = (x < y) == (x > 0.0h) ? BITS(x) + one : BITS(x) - one;

	next = x == 0.0h ? (BITS(y) & SIGN_BIT) | one : next;
	return x < y || x > y ? FROM_BITS(next) : x == y ? y : x + y;
}

/* The product is exact in a float, and Knuth's two-sum gives what the sum's rounding lost. */
halfN BUILTIN _cl_fma(halfN x, halfN y, halfN z)
{
	floatN product = WIDE(x) * WIDE(y), sum = product + WIDE(z);
	floatN added = sum - product;
	floatN lost = (product - (sum - added)) + (WIDE(z) - added);
	/* An infinite sum makes @lost a NaN, which must count as exact. */
	intN inexact = (lost < 0.0f) | (lost > 0.0f);

	return NARROW(round_to_odd(sum, inexact, inexact & ((lost < 0.0f) != (sum < 0.0f))));
}

#define LARGEST_BELOW_ONE 0x1.ffcp-1f

#define WITH_TWO_RESULTS(space)                                                     \
	halfN BUILTIN _cl_fract(halfN x, space halfN *whole)                        \
	{                                                                           \
		floatN other, part = fract(WIDE(x), &other);                        \
                                                                                    \
		*whole = NARROW(other);                                             \
		return NARROW(part > LARGEST_BELOW_ONE ? LARGEST_BELOW_ONE : part); \
	}                                                                           \
	halfN BUILTIN _cl_modf(halfN x, space halfN *whole)                         \
	{                                                                           \
		floatN other, part = modf(WIDE(x), &other);                         \
                                                                                    \
		*whole = NARROW(other);                                             \
		return NARROW(part);                                                \
	}                                                                           \
	halfN BUILTIN _cl_sincos(halfN x, space halfN *cosine)                      \
	{                                                                           \
		floatN other, sine = sincos(WIDE(x), &other);                       \
                                                                                    \
		*cosine = NARROW(other);                                            \
		return NARROW(sine);                                                \
	}                                                                           \
	halfN BUILTIN _cl_frexp(halfN x, space intN *exponent)                      \
	{                                                                           \
		return NARROW(frexp(WIDE(x), exponent));                            \
	}                                                                           \
	halfN BUILTIN _cl_lgamma_r(halfN x, space intN *gamma_sign)                 \
	{                                                                           \
		return NARROW(lgamma_r(WIDE(x), gamma_sign));                       \
	}                                                                           \
	halfN BUILTIN _cl_remquo(halfN x, halfN y, space intN *quotient)            \
	{                                                                           \
		return NARROW(remquo(WIDE(x), WIDE(y), quotient));                  \
	}

EACH_WRITABLE_SPACE(WITH_TWO_RESULTS)

#if LANES > 1
/* The forms in which a scalar stands for all components. */
#define WITH_SCALAR(name, type)                          \
	halfN BUILTIN _cl_##name(halfN x, type y)        \
	{                                                \
		return _cl_##name(x, (PASTE(type, N))y); \
	}

WITH_SCALAR(fmax, half)
WITH_SCALAR(fmin, half)
WITH_SCALAR(max, half)
WITH_SCALAR(min, half)
WITH_SCALAR(ldexp, int)

halfN BUILTIN _cl_clamp(halfN x, half low, half high)
{
	return _cl_clamp(x, (halfN)low, (halfN)high);
}

halfN BUILTIN _cl_mix(halfN x, halfN y, half part)
{
	return _cl_mix(x, y, (halfN)part);
}

halfN BUILTIN _cl_step(half edge, halfN x)
{
	return _cl_step((halfN)edge, x);
}

halfN BUILTIN _cl_smoothstep(half low, half high, halfN x)
{
	return _cl_smoothstep((halfN)low, (halfN)high, x);
}
#endif

#if LANES <= 4
UNARY(normalize)

half BUILTIN _cl_dot(halfN x, halfN y)
{
	return (half)dot(WIDE(x), WIDE(y));
}

half BUILTIN _cl_length(halfN x)
{
	return (half)length(WIDE(x));
}

half BUILTIN _cl_distance(halfN x, halfN y)
{
	return (half)distance(WIDE(x), WIDE(y));
}
#endif

#if LANES == 3 || LANES == 4
BINARY(cross)
#endif
