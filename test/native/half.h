/* IEEE binary16 from its definition, sharing nothing with the library's conversions. */
#ifndef HALF_H
#define HALF_H

#include <math.h>
#include <stdint.h>

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7C00, HALF_NAN = 0x7E00 };

static inline double half_value(uint16_t bits) {
  const int exponent = bits >> 10 & 31, fraction = bits & 1023;
  const double magnitude = exponent == 31  ? (fraction ? NAN : INFINITY)
                           : exponent == 0 ? fraction * 0x1p-24
                                           : (1024 + fraction) * 0x1p-25 * (1 << exponent);
  return bits & HALF_SIGN ? -magnitude : magnitude;
}

/* To nearest, ties to even. */
static inline uint16_t half_bits(double value) {
  const int sign = signbit(value) ? HALF_SIGN : 0;
  const double magnitude = fabs(value);
  if (isnan(value)) return (uint16_t)(sign | HALF_NAN);
  if (magnitude >= 65520) return (uint16_t)(sign | HALF_INFINITY);
  const int exponent = magnitude < 0x1p-14 ? -14 : ilogb(magnitude);
  return (uint16_t)(sign | ((exponent + 14) * 1024 + (int)rint(ldexp(magnitude, 10 - exponent))));
}

#endif
