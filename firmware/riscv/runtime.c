// SPDX-License-Identifier: MIT
/* The imports that neither picolibc nor this libgcc has. LLVM passes a half as an integer. */
#include <math.h>
#include <stdint.h>

#define HALF_SIGN 0x8000
#define HALF_INFINITY 0x7c00
#define HALF_NAN 0x7e00
#define HALF_FRACTION_BITS 10
#define HALF_MIN_EXPONENT (-14)
#define HALF_MAX_EXPONENT 15

float half_to_float(uint16_t half) __asm__("__extendhfsf2");
uint16_t float_to_half(float value) __asm__("__truncsfhf2");
uint16_t double_to_half(double value) __asm__("__truncdfhf2");
double round_to_even(double value) __asm__("roundeven");
float round_float_to_even(float value) __asm__("roundevenf");

/* The cores always round to nearest. */
double round_to_even(double value)
{
	return rint(value);
}

float round_float_to_even(float value)
{
	return rintf(value);
}

float half_to_float(uint16_t half)
{
	const int bits = half & (HALF_SIGN - 1);
	/* Subnormal numbers have the spacing of the smallest normal ones. */
	const int binade = bits >> HALF_FRACTION_BITS ? (bits >> HALF_FRACTION_BITS) - 1 : 0;
	float size = ldexpf((float)(bits - (binade << HALF_FRACTION_BITS)),
			    binade + HALF_MIN_EXPONENT - HALF_FRACTION_BITS);

	if (bits >= HALF_INFINITY)
		size = bits == HALF_INFINITY ? INFINITY : NAN;
	return half & HALF_SIGN ? -size : size;
}

uint16_t double_to_half(double value)
{
	const int sign = signbit(value) ? HALF_SIGN : 0;
	const double size = fabs(value);
	int exponent;

	if (isnan(value))
		return sign | HALF_NAN;
	if (size >= 2 << HALF_MAX_EXPONENT)
		return sign | HALF_INFINITY;
	exponent = ilogb(fmax(size, ldexp(1, HALF_MIN_EXPONENT)));
	/* A fraction that rounds up to the next power of two carries into the exponent. */
	return sign | (((exponent - HALF_MIN_EXPONENT) << HALF_FRACTION_BITS) +
		       (int)rint(ldexp(size, HALF_FRACTION_BITS - exponent)));
}

uint16_t float_to_half(float value)
{
	return double_to_half(value);
}
