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

/* These points magnify rounding errors a fifth as much as the usual 1 and 2. */
#define LW_WINOGRAD_6_POINTS   {0, 0.625F, -0.625F, 1.5F, -1.5F}
#define LW_WINOGRAD_6_DIVISORS {0.87890625F, -1.45263671875F, -1.45263671875F, 8.3671875F, 8.3671875F}
#define LW_WINOGRAD_6_INPUT {                                  \
  {0.87890625F,           0, -2.640625F,          0, 1, 0},    \
  {          0,   -1.40625F,     -2.25F,     0.625F, 1, 0},    \
  {          0,    1.40625F,     -2.25F,    -0.625F, 1, 0},    \
  {          0, -0.5859375F, -0.390625F,       1.5F, 1, 0},    \
  {          0,  0.5859375F, -0.390625F,      -1.5F, 1, 0},    \
  {          0, 0.87890625F,          0, -2.640625F, 0, 1}}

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
