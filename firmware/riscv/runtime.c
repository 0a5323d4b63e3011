// SPDX-License-Identifier: MIT
/* The imports that neither picolibc nor this libgcc has. LLVM passes a half as an integer. */
#include <math.h>
#include <stdint.h>

#define HALF_SIGN 0x8000
#define HALF_INFINITY 0x7c00
#define HALF_NAN 0x7e00
#define HALF_LEAST_NORMAL 0x0400
#define FLOAT_SIGN 0x80000000
#define FLOAT_INFINITY 0x7f800000

/* A float's sign lies this much higher, its fraction has more bits, and its exponent more bias. */
#define SIGN_SHIFT 16
#define MORE_FRACTION_BITS 13
#define MORE_BIAS ((127 - 15) << 23)

/* The spacing of subnormal halves, the least normal half, and the least size that overflows. */
#define HALF_STEP 0x1p-24f
#define HALF_MIN 0x1p-14f
#define HALF_OVERFLOW 65520.0f

union single {
	float value;
	uint32_t bits;
};

/* The upper bits of a register that holds a half may be anything. */
float half_to_float(unsigned long half) __asm__("__extendhfsf2");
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

float half_to_float(unsigned long half)
{
	const uint32_t size = half & (HALF_SIGN - 1);
	union single result = { .bits = size << MORE_FRACTION_BITS };

	if (size < HALF_LEAST_NORMAL)
		result.value = (float)size * HALF_STEP;
	else if (size < HALF_INFINITY)
		result.bits += MORE_BIAS;
	else
		result.bits |= FLOAT_INFINITY;
	result.bits |= (uint32_t)(half & HALF_SIGN) << SIGN_SHIFT;
	return result.value;
}

uint16_t float_to_half(float value)
{
	const union single whole = { value }, size = { fabsf(value) };
	const uint32_t sign = (whole.bits & FLOAT_SIGN) >> SIGN_SHIFT;
	const uint32_t midpoint = 1U << (MORE_FRACTION_BITS - 1);
	const uint32_t odd = size.bits >> MORE_FRACTION_BITS & 1;

	if (size.bits > FLOAT_INFINITY)
		return sign | HALF_NAN;
	if (size.value >= HALF_OVERFLOW)
		return sign | HALF_INFINITY;
	if (size.value < HALF_MIN)
		return sign | lrintf(size.value / HALF_STEP);
	/* A fraction that rounds up to the next power of two carries into the exponent. */
	return sign | (size.bits - MORE_BIAS + midpoint - 1 + odd) >> MORE_FRACTION_BITS;
}

/* Of the two floats round an inexact number, the odd one is never a midpoint of two halves. */
uint16_t double_to_half(double value)
{
	union single near = { (float)value };

	near.bits -= fabs(near.value) > fabs(value);
	near.bits |= near.value != value;
	return float_to_half(near.value);
}
