/* The functions of floats that need doubles on the way, one value at a time. */
#ifndef LW_WIDE_MATH_H
#define LW_WIDE_MATH_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* As C's fmodf, and as exact. */
static inline float remainder_of(float a, float b) {
  double rest = __builtin_fabsf(a);
  const double divisor = __builtin_fabsf(b);
  if (rest < divisor) return a;
  if (!(divisor > 0 && rest < __builtin_inf())) return __builtin_nanf("");
  /* Long division, with digits that are short enough for exact products. */
  double place = divisor;
  while (place * 0x1p24 <= rest) place *= 0x1p24;
  while (place >= divisor) {
    rest -= (int32_t)(rest / place) * place;
    place *= 0x1p-24;
  }
  return __builtin_copysignf((float)rest, a);
}

static inline double series(const double *terms, size_t count, double x) {
  double sum = 0;
  while (count) sum = sum * x + terms[--count];
  return sum;
}

/* 1 + x^2 / 3! + x^4 / 5! ..., which is sinh(x) / x, and for a negative square sin(x) / x. */
static inline double sinh_ratio(double square) {
  static const double terms[] = {
      1, 1.0 / 6, 1.0 / 120, 1.0 / 5040, 1.0 / 362880, 1.0 / 39916800, 1.0 / 6227020800};
  return series(terms, sizeof terms / sizeof *terms, square);
}

/* sin(x + 2 pi * turns) */
static inline float shifted_sine(float x, float turns) {
  /* 1 / (2 pi) in pieces whose products with a float are exact, so whole turns drop out exactly. */
  static const double pieces[] = {0x28BE60Dp-28,  0xB939105p-56,  0x4A7F09Dp-84, 0x5F47D4Dp-112,
                                  0x377036Dp-140, 0x8A5664Fp-168, 0x10E4107p-196};
  if (x == 0 && turns == 0) return x;
  double angle = turns, part = 1;
  for (size_t i = 0; i < sizeof pieces / sizeof *pieces && __builtin_fabs(part) > 0x1p-36; i++) {
    part = x * pieces[i];
    angle += part - __builtin_rint(part);
  }
  const double half_turns = __builtin_rint(2 * angle);
  const double rest = (2 * angle - half_turns) * 3.141592653589793;
  const double sine = rest * sinh_ratio(-rest * rest);
  return (float)(__builtin_rint(half_turns / 2) * 2 == half_turns ? sine : -sine);
}

/* For a positive and finite x. */
static inline double wide_log2(double x) {
  static const double atanh_terms[] = {1, 1.0 / 3, 1.0 / 5, 1.0 / 7, 1.0 / 9, 1.0 / 11, 1.0 / 13};
  const uint64_t root_of_half = 0x3FE6A09E667F3BCD;
  uint64_t bits;
  memcpy(&bits, &x, sizeof bits);
  const int64_t whole = (int64_t)(bits - root_of_half) >> 52;
  bits -= (uint64_t)whole << 52;
  memcpy(&x, &bits, sizeof x);
  const double ratio = (x - 1) / (x + 1);
  const double half_log =
      ratio * series(atanh_terms, sizeof atanh_terms / sizeof *atanh_terms, ratio * ratio);
  return (double)whole + half_log * (2 / 0.6931471805599453);
}

static inline float wide_exp2(double x) {
  if (!(__builtin_fabs(x) < 200)) return x < 0 ? 0 : (float)(x * __builtin_inf());
  const double whole = __builtin_rint(x), rest = (x - whole) * 0.6931471805599453;
  const double odd_part = rest * sinh_ratio(rest * rest);
  const uint64_t bits = (uint64_t)(whole + 1023) << 52;
  double power;
  memcpy(&power, &bits, sizeof power);
  return (float)((odd_part + __builtin_sqrt(1 + odd_part * odd_part)) * power);
}

/* As C's powf. */
static inline float power_of(float base, float exponent) {
  const float size = __builtin_fabsf(base);
  if (exponent == 0 || base == 1 || (size == 1 && __builtin_isinf(exponent))) return 1;
  const bool is_ordinary = size > 0 && size < __builtin_inff();
  const bool is_whole = __builtin_rintf(exponent) == exponent;
  if (base < 0 && is_ordinary && !is_whole) return __builtin_nanf("");
  const double logarithm = is_ordinary ? wide_log2(size) : size == 0 ? -__builtin_inff() : size;
  const float result = wide_exp2(logarithm * exponent);
  const bool is_odd = is_whole && __builtin_rintf(exponent / 2) * 2 != exponent;
  return is_odd ? __builtin_copysignf(result, base) : result;
}

#endif
