/* Winograd's three transforms. Each is a constant matrix applied down a tile and then across it;
 * once the loops are unrolled, the compiler is left with only the terms that are not zero. */
#include "kernels/isa.h"
#include "kernels/winograd_coefficients.h"

enum { SIDE = LW_LARGEST_WINOGRAD_SIDE };

typedef enum { INPUT, FILTER, OUTPUT } transform;

typedef struct {
  float points[SIDE], divisors[SIDE], input[SIDE][SIDE];
} coefficients;

static const coefficients by_side[] = {
    {LW_WINOGRAD_4_POINTS, LW_WINOGRAD_4_DIVISORS, LW_WINOGRAD_4_INPUT},
    {LW_WINOGRAD_6_POINTS, LW_WINOGRAD_6_DIVISORS, LW_WINOGRAD_6_INPUT},
    {LW_WINOGRAD_8_POINTS, LW_WINOGRAD_8_DIVISORS, LW_WINOGRAD_8_INPUT}};

/* What links a point to a cell, tap or output, of which there are `count`. */
INLINE float coefficient(transform kind, int side, int count, int point, int index) {
  const coefficients *table = &by_side[side / 2 - 2];
  if (kind == INPUT) return table->input[point][index];
  if (point == side - 1) return index == count - 1 ? 1 : 0;
  float power = 1;
  UNROLLED
  for (int i = 0; i < index; i++) power *= table->points[point];
  return kind == FILTER ? power / table->divisors[point] : power;
}

/* The sum of factors[i] * terms[i], starting from a term that needs no product if there is one. */
INLINE vec weighted_sum(int count, const float *factors, const vec *terms) {
  int first = 0;
  UNROLLED
  for (int i = 0; i < count; i++) {
    if (factors[i] == 1 || (factors[i] != 0 && factors[first] == 0)) first = i;
  }
  /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): count is never 0. */
  vec sum = factors[first] == 1 ? terms[first] : vec_mul(terms[first], vec_splat(factors[first]));
  UNROLLED
  for (int i = 0; i < count; i++) {
    if (i == first || factors[i] == 0) continue;
    sum = factors[i] == 1    ? vec_add(sum, terms[i])
          : factors[i] == -1 ? vec_sub(sum, terms[i])
                             : vec_madd(terms[i], vec_splat(factors[i]), sum);
  }
  return sum;
}

/* One point's row, over the values whose index is `start` plus a multiple of `every`. */
INLINE vec row_part(transform kind, int side, int count, int point, int start, int every,
                    const vec *values) {
  float factors[SIDE];
  UNROLLED
  for (int i = 0; i < count; i++) {
    factors[i] = i % every == start ? coefficient(kind, side, count, point, i) : 0;
  }
  return weighted_sum(count, factors, values);
}

/* From cells or taps to points. The rows of +p and -p differ only in the sign of their odd terms.
 */
INLINE void to_points(transform kind, int side, int count, const vec *values, vec *points) {
  points[0] = row_part(kind, side, count, 0, 0, 1, values);
  UNROLLED
  for (int point = 1; point < side - 1; point += 2) {
    const vec even = row_part(kind, side, count, point, 0, 2, values);
    const vec odd = row_part(kind, side, count, point, 1, 2, values);
    points[point] = vec_add(even, odd);
    points[point + 1] = vec_sub(even, odd);
  }
  points[side - 1] = row_part(kind, side, count, side - 1, 0, 1, values);
}

/* From points to outputs. Even outputs see the sum of the products at +p and -p, odd ones their
 * difference. */
INLINE void from_points(int side, int count, const vec *points, vec *outputs) {
  UNROLLED
  for (int output = 0; output < count; output++) {
    float factors[SIDE];
    vec terms[SIDE];
    UNROLLED
    for (int point = 0; point < side; point++) {
      const bool is_end = point == 0 || point == side - 1, is_plus = !is_end && point % 2 == 1;
      factors[point] = is_end || is_plus ? coefficient(OUTPUT, side, count, point, output) : 0;
      terms[point] = !is_plus ? points[point]
                              : (output % 2 ? vec_sub : vec_add)(points[point], points[point + 1]);
    }
    outputs[output] = weighted_sum(side, factors, terms);
  }
}

INLINE void transform_line(transform kind, int side, int count, const vec *from, vec *to) {
  if (kind == OUTPUT) {
    from_points(side, count, from, to);
  } else {
    to_points(kind, side, count, from, to);
  }
}

/* Transforms one vector of channels. Returns a vector that holds NaN if an output is not finite. */
INLINE vec transform_vector(transform kind, int side, int count, const lw_transform *job,
                            size_t at) {
  const int before = kind == OUTPUT ? side : count, after = kind == OUTPUT ? count : side;
  const size_t from_pixel = job->from_step[LW_X], to_pixel = job->to_step[LW_X];
  vec halfway[SIDE * SIDE], from[SIDE], to[SIDE], witness = vec_splat(0);

  const float *row = lw_from(job->from, at);
  for (vec *line = halfway; line != halfway + before;
       line++, row = lw_from(row, job->from_step[LW_Y])) {
    const float *cell = row;
    UNROLLED
    for (int i = 0; i < before; i++, cell = lw_from(cell, from_pixel)) from[i] = vec_load(cell);
    transform_line(kind, side, count, from, to);
    UNROLLED
    for (int i = 0; i < after; i++) line[i * before] = to[i];
  }

  const size_t to_row = job->to_step[LW_Y];
  float *column = lw_to(job->to, at);
  for (const vec *line = halfway; line != halfway + after * before;
       line += before, column = lw_to(column, to_pixel)) {
    transform_line(kind, side, count, line, to);
    if (kind == OUTPUT) {
      const vec bias = vec_load(lw_from(job->bias, at));
      const vec min = vec_splat(job->clamp.min), max = vec_splat(job->clamp.max);
      /* The first and last outputs between them use every product. */
      const vec ends = vec_add(to[0], to[after - 1]);
      witness = vec_add(witness, vec_sub(ends, ends));
      UNROLLED
      for (int i = 0; i < after; i++) to[i] = vec_clamp(vec_add(to[i], bias), min, max);
    }
    float *cell = column;
    UNROLLED
    for (int i = 0; i < after; i++, cell = lw_to(cell, to_row)) vec_store(cell, to[i]);
  }
  return witness;
}

INLINE bool transform_tile(transform kind, int side, int count, const lw_transform *job) {
  const size_t last = (job->channels - LANES) * sizeof(float);
  vec witness = vec_splat(0);
  for (size_t at = 0;; at = at + sizeof(vec) < last ? at + sizeof(vec) : last) {
    witness = vec_add(witness, transform_vector(kind, side, count, job, at));
    if (at == last) return kind != OUTPUT || !vec_any_nan(witness);
  }
}

#define DEFINE_TRANSFORM(kind, side, count)                                                        \
  static bool kind##_##side##_##count(const lw_transform *job) {                                   \
    return transform_tile(kind, side, count, job);                                                 \
  }

DEFINE_TRANSFORM(INPUT, 4, 4)
DEFINE_TRANSFORM(INPUT, 6, 6)
DEFINE_TRANSFORM(INPUT, 8, 8)
DEFINE_TRANSFORM(FILTER, 4, 3)
DEFINE_TRANSFORM(FILTER, 6, 3)
DEFINE_TRANSFORM(FILTER, 8, 3)
DEFINE_TRANSFORM(FILTER, 6, 5)
DEFINE_TRANSFORM(FILTER, 8, 5)
DEFINE_TRANSFORM(OUTPUT, 4, 2)
DEFINE_TRANSFORM(OUTPUT, 6, 2)
DEFINE_TRANSFORM(OUTPUT, 6, 4)
DEFINE_TRANSFORM(OUTPUT, 8, 4)
DEFINE_TRANSFORM(OUTPUT, 8, 6)

/* docs/accuracy.md derives the longest sums and the allowances. */
const lw_winograd lw_winograd_tiles[LW_WINOGRAD_TILES] = {
    {2, 3, 512, 25000, INPUT_4_4, FILTER_4_3, OUTPUT_4_2},
    {4, 3, 128, 1000, INPUT_6_6, FILTER_6_3, OUTPUT_6_4},
    {6, 3, 32, 96, INPUT_8_8, FILTER_8_3, OUTPUT_8_6},
    {2, 5, 256, 4500, INPUT_6_6, FILTER_6_5, OUTPUT_6_2},
    {4, 5, 64, 216, INPUT_8_8, FILTER_8_5, OUTPUT_8_4}};
