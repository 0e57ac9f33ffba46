/* The coefficients of Winograd's F(m, r), which makes m outputs of an r-tap filter from
 * n = m + r - 1 products. Nothing here but macros, so that a Metal shader can include it.
 *
 * They depend only on n. The interpolation points p[0..n-2] are 0 and then pairs +p, -p; the last
 * point is infinity. With M(x) the product of (x - p[i]):
 *
 *   input    row i is the coefficients of M(x) / (x - p[i]), lowest first; the last is M(x)'s
 *   filter   row i is p[i]^tap / DIVISORS[i], the divisor being that row's polynomial at p[i];
 *            the last row takes the last tap
 *   output   row j is p[i]^j; the last product goes to the last output only
 *
 * Every number is exact in binary floating point. */
#ifndef LW_WINOGRAD_COEFFICIENTS_H
#define LW_WINOGRAD_COEFFICIENTS_H

/* clang-format off */
#define LW_WINOGRAD_4_POINTS   { 0, 1, -1}
#define LW_WINOGRAD_4_DIVISORS {-1, 2,  2}
#define LW_WINOGRAD_4_INPUT { \
  {-1,  0, 1, 0},             \
  { 0,  1, 1, 0},             \
  { 0, -1, 1, 0},             \
  { 0, -1, 0, 1}}

#define LW_WINOGRAD_6_POINTS   {0,  1, -1,  2, -2}
#define LW_WINOGRAD_6_DIVISORS {4, -6, -6, 24, 24}
#define LW_WINOGRAD_6_INPUT { \
  {4,  0, -5,  0, 1, 0},      \
  {0, -4, -4,  1, 1, 0},      \
  {0,  4, -4, -1, 1, 0},      \
  {0, -2, -1,  2, 1, 0},      \
  {0,  2, -1, -2, 1, 0},      \
  {0,  4,  0, -5, 0, 1}}

#define LW_WINOGRAD_8_POINTS   { 0,     1,    -1,  2, -2,     0.5F,    -0.5F}
#define LW_WINOGRAD_8_DIVISORS {-1, -4.5F, -4.5F, 90, 90, 1.40625F, 1.40625F}
#define LW_WINOGRAD_8_INPUT {                        \
  {-1,     0, 5.25F,      0, -5.25F,      0, 1, 0},  \
  { 0,     1,     1, -4.25F, -4.25F,      1, 1, 0},  \
  { 0,    -1,     1,  4.25F, -4.25F,     -1, 1, 0},  \
  { 0,  0.5F, 0.25F,  -2.5F, -1.25F,      2, 1, 0},  \
  { 0, -0.5F, 0.25F,   2.5F, -1.25F,     -2, 1, 0},  \
  { 0,     2,     4,  -2.5F,     -5,   0.5F, 1, 0},  \
  { 0,    -2,     4,   2.5F,     -5,  -0.5F, 1, 0},  \
  { 0,    -1,     0,  5.25F,      0, -5.25F, 0, 1}}
/* clang-format on */

#endif
