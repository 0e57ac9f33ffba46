/* Exponentials, and the functions that are made of them, on vectors. All keep NaN. The polynomials
 * are minimax fits, lowest power first. docs/accuracy.md has the errors. */
#ifndef LW_CURVES_H
#define LW_CURVES_H

#include "simd/simd.h"

#define LN_2 0.69314718F
#define LOG2_E 1.44269504F
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

INLINE vec scaled_term(const float *terms, int power, float factor, float unit) {
  double term = (double)terms[power] * factor;
  UNROLLED
  for (int i = 0; i < power; i++) term *= unit;
  return vec_constant((float)term);
}

/* The polynomial's value at unit * x, times `factor`. Those two go into the coefficients, of which
 * there are an even number. Taking them in pairs halves the chain that the processor waits for. */
INLINE vec scaled_polynomial(const float *terms, int count, float factor, float unit, vec x) {
  vec sum = x;
  UNROLLED
  for (int i = count - 2; i >= 0; i -= 2) {
    const vec pair =
        vec_madd(x, scaled_term(terms, i + 1, factor, unit), scaled_term(terms, i, factor, unit));
    sum = i == count - 2 ? pair : vec_madd(sum, vec_mul(x, x), pair);
  }
  return sum;
}

INLINE vec polynomial(const float *terms, int count, vec x) {
  return scaled_polynomial(terms, count, 1, 1, x);
}

/* An exponential is 2^n, for a whole n, times that of a small rest. */
typedef struct {
  vec whole, rest;
  vec power; /* 2^whole, where -127 gives 0 and 128 infinity */
} exponent_parts;

/* 1.5 * 2^23 rounds what it is added to, and 127 is the bias of a float's exponent. */
#define SHIFTER (0x1.8p23F + 127)

INLINE exponent_parts parts_of(vec shifted) {
  return (exponent_parts){.whole = vec_sub(shifted, vec_constant(SHIFTER)),
                          .power = from_bits(to_bits(shifted) << 23)};
}

/* e^(rate * x) = 2^whole * e^(rate * rest). `rate` is plus or minus a power of two. */
INLINE exponent_parts split_exponent(float rate, vec x) {
  exponent_parts parts = parts_of(vec_madd(x, vec_constant(rate * LOG2_E), vec_constant(SHIFTER)));
  /* ln 2 in two pieces, the first short enough for an exact product. */
  const vec nearly = vec_madd(parts.whole, vec_constant(-0.693359375F / rate), x);
  parts.rest = vec_madd(parts.whole, vec_constant(2.12194440e-4F / rate), nearly);
  return parts;
}

/* e^(rate * rest), for a product within ln 2 / 2 of zero. */
INLINE vec exp_of_rest(float rate, vec rest) {
  static const float terms[] = {1,           0.9999997F,   0.49999148F,
                                0.16667654F, 0.041898172F, 0.0082891565F};
  return scaled_polynomial(terms, COUNT_OF(terms), 1, rate, rest);
}

/* 2^x, for x from -127, which gives 0, to 128, which gives infinity. */
INLINE vec bounded_exp2(vec x) {
  const exponent_parts parts = parts_of(vec_add(x, vec_constant(SHIFTER)));
  return vec_mul(exp_of_rest(LN_2, vec_sub(x, parts.whole)), parts.power);
}

/* e^(rate * x) - 1, accurate near zero too, for a product from -88 to 0. */
INLINE vec bounded_expm1(float rate, vec x) {
  static const float terms[] = {
      1, 0.49999997F, 0.16666546F, 0.041667435F, 0.008366262F, 0.0013870663F};
  const exponent_parts parts = split_exponent(rate, x);
  const vec slope = scaled_polynomial(terms, COUNT_OF(terms), rate, rate, parts.rest);
  return vec_madd(vec_mul(parts.rest, parts.power), slope, vec_sub(parts.power, vec_constant(1)));
}

/* Two factors reach the largest floats and the subnormal ones, which one power of two cannot. */
INLINE vec vec_exp(vec x) {
  const exponent_parts parts =
      split_exponent(1, vec_clamp(x, vec_constant(-104), vec_constant(89)));
  const word_lanes one = to_bits(vec_constant(1));
  const word_lanes shifted = to_bits(vec_add(parts.whole, vec_constant(0x1.8p23F)));
  const vec first = from_bits((shifted >> 1 << 23) + one);
  const vec second = from_bits((shifted << 23) - to_bits(first) + one + one);
  return vec_mul(vec_mul(exp_of_rest(1, parts.rest), first), second);
}

INLINE vec vec_sigmoid(vec x) {
  const vec one = vec_constant(1);
  const exponent_parts parts =
      split_exponent(-1, vec_clamp(x, vec_constant(-89), vec_constant(32)));
  return vec_div(one, vec_madd(exp_of_rest(-1, parts.rest), parts.power, one));
}

INLINE vec vec_tanh(vec x) {
  const vec less_one = bounded_expm1(-2, vec_min_quick(vec_abs(x), vec_constant(10)));
  return vec_copy_sign(vec_div(less_one, vec_add(less_one, vec_constant(2))), x);
}

/* x / (1 + 2^exponent), for an exponent of at most 128. */
INLINE vec gated(vec x, vec exponent) {
  return vec_div(
      x, vec_add(bounded_exp2(vec_max_quick(exponent, vec_constant(-64))), vec_constant(1)));
}

/* In these two, the lowest x is where the exponent reaches 128, and the result 0. */
INLINE vec vec_silu(vec x) {
  x = vec_max_quick(x, vec_constant(-88.7F));
  return gated(x, vec_mul(x, vec_constant(-LOG2_E)));
}

INLINE vec vec_gelu_tanh(vec x) {
  /* -2 * sqrt(2 / pi) / ln 2 * (1 + 0.044715 * x^2) */
  static const float terms[] = {-2.3022082F, -0.10294324F};
  x = vec_max_quick(x, vec_constant(-10.06F));
  return gated(x, vec_mul(x, polynomial(terms, COUNT_OF(terms), vec_mul(x, x))));
}

/* ReLU less |x| times the normal distribution's tail, whose logarithm is nearly a parabola. */
INLINE vec vec_gelu(vec x) {
  static const float log2_tail[] = {-1,           -1.1510005F,   -0.45959598F,
                                    -0.05214649F, 0.0071986583F, -0.0004880933F};
  /* Here the polynomial reaches -127, and the tail 0. */
  const vec size = vec_min_quick(vec_abs(x), vec_constant(11.513F));
  const vec tail = bounded_exp2(polynomial(log2_tail, COUNT_OF(log2_tail), size));
  return vec_sub(vec_max_quick(x, vec_constant(0)), vec_mul(size, tail));
}

INLINE vec vec_erf(vec x) {
  /* ln(1 - erf x) / x */
  static const float terms[] = {-1.1283792F,  -0.63661516F,   -0.10282795F,  0.019368889F,
                                -0.00027939F, -0.0011953536F, 0.0003604033F, -3.785026e-05F};
  const vec size = vec_min_quick(vec_abs(x), vec_constant(4));
  return vec_copy_sign(bounded_expm1(1, vec_mul(size, polynomial(terms, COUNT_OF(terms), size))),
                       x);
}

/* 2 atanh x = ln((1 + x) / (1 - x)), by its Taylor series, for x within 1/3 of zero. */
INLINE vec twice_atanh(vec x) {
  static const float terms[] = {2.0F / 3, 2.0F / 5, 2.0F / 7, 2.0F / 9, 2.0F / 11, 2.0F / 13};
  const vec square = vec_mul(x, x);
  return vec_madd(vec_mul(x, square), polynomial(terms, COUNT_OF(terms), square), vec_add(x, x));
}

/* ln x, for a finite x that is positive and not subnormal. Anything else gives rubbish. */
INLINE vec bounded_log(vec x) {
  /* x = 2^whole * rest, with the rest between the square roots of 1/2 and 2. */
  const signed_lanes whole = (signed_lanes)(to_bits(x) - to_bits(vec_splat(0.70710678F))) >> 23;
  const vec rest = from_bits(to_bits(x) - ((word_lanes)whole << 23)), one = vec_constant(1);
  return vec_madd(vec_from_integers(whole), vec_constant(LN_2),
                  twice_atanh(vec_div(vec_sub(rest, one), vec_add(rest, one))));
}

INLINE vec vec_log(vec x) {
  const vec infinity = vec_constant(__builtin_inff()), zero = vec_constant(0);
  const word_lanes is_tiny = vec_less(x, vec_constant(0x1p-126F));
  const vec lifted = vec_select(is_tiny, vec_mul(x, vec_constant(0x1p24F)), x);
  const vec ordinary = vec_sub(bounded_log(lifted), vec_keep(is_tiny, vec_constant(24 * LN_2)));
  /* The square root is the logarithm of infinity, NaN and negative numbers. */
  const vec special = vec_select(vec_equal(x, zero), vec_sub(zero, infinity), vec_sqrt(x));
  return vec_select(vec_less(zero, x) & vec_less(x, infinity), ordinary, special);
}

#endif
