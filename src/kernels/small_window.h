/* Pooling with windows of up to 3x3, in one pass over memory. A window that hangs over an edge
 * repeats its last real cell. That changes no maximum, and a sum halves the cell it reads twice. */
#ifndef LW_SMALL_WINDOW_H
#define LW_SMALL_WINDOW_H

#include "kernels/reduction.h"

/* Some neighbouring outputs along one axis whose windows have the same shape. */
typedef struct {
  size_t input, output; /* offsets of the first */
  int32_t outputs;
  size_t hops[2]; /* from the first tap to the second, and on to the third */
  float weight;   /* of every tap after the first */
  float scale;    /* from the weighted sum to the average */
} stretch;

static inline stretch cut_stretch(const lw_block *block, int along, int32_t first) {
  const lw_axis *axis = &block->axis[along];
  const lw_range interior = lw_interior(axis), taps = lw_taps(axis, first);
  const int32_t size = block->axis[LW_X].kernel, real = lw_length(taps);
  const size_t step = block->input_step[along];
  const float weight = size == 3 && real == 2 ? 0.5F : 1;
  return (stretch){(size_t)lw_cell(axis, first, taps.begin) * step,
                   (size_t)first * block->output_step[along],
                   lw_holds(interior, first) ? interior.end - first : 1,
                   {real > 1 ? step : 0, real > 2 ? step : 0},
                   weight,
                   (float)real / ((1 + (float)(size - 1) * weight) * divisor(block, along, first))};
}

INLINE vec combine_weighted(reduction how, vec a, vec b, vec weight) {
  if (how != SUM) return combine(how, a, b);
  vec sum = vec_madd(b, weight, a);
  KEEP_ORDER(sum);
  return sum;
}

/* How to read down a window. */
typedef struct {
  size_t hops[2];
  vec weight;
} column_shape;

INLINE column_shape shape_of(const stretch *rows) {
  return (column_shape){{rows->hops[0], rows->hops[1]}, vec_splat(rows->weight)};
}

/* Reduces one column of a window, and folds what it reads into `witness`. */
INLINE vec take_column(reduction how, int size, bool single, const float *top, int offset,
                       const column_shape *shape, vec *witness) {
  const float *middle = lw_from(top, shape->hops[0]);
  const vec a = load_cells(how, single, top + offset), b = load_cells(how, single, middle + offset);
  if (size == 2) {
    if (needs_witness(how)) witness_two(witness, a, b);
    return combine(how, a, b);
  }
  const vec c = load_cells(how, single, lw_from(middle, shape->hops[1]) + offset);
  if (needs_witness(how)) *witness = combine(SUM, *witness, vec_madd(a, b, c));
  return combine_weighted(how, a, combine(how, b, c), shape->weight);
}

/* Pools a rectangle. Returns true if a NaN may have been dropped. */
typedef bool patch_function(const lw_block *block, const stretch *rows, const stretch *columns);

/* Defines a table, indexed by reduction, of a body that returns its witness. */
#define DEFINE_PATCHES(name, takes_halves, body, ...)                                              \
  DEFINE_PATCH(name##_quickly, body, QUICK_MAX, __VA_ARGS__)                                       \
  DEFINE_PATCH(name##_exactly, body, EXACT_MAX, __VA_ARGS__)                                       \
  DEFINE_PATCH(name##_summing, body, SUM, __VA_ARGS__)                                             \
  DEFINE_PATCH(name##_of_halves, body, HALF_MAX, __VA_ARGS__)                                      \
  static patch_function *const name[] = {name##_quickly,                                           \
                                         QUICK_MAX_KEEPS_NAN ? NULL : name##_exactly,              \
                                         name##_summing, (takes_halves) ? name##_of_halves : NULL}
#define DEFINE_PATCH(name, body, ...)                                                              \
  static bool name(const lw_block *block, const stretch *rows, const stretch *columns) {           \
    return vec_any_nan(body(__VA_ARGS__, block, rows, columns));                                   \
  }

static inline void pool_patch(patch_function *const *table, const lw_block *block,
                              const stretch *rows, const stretch *columns) {
  if (table[first_try(block)](block, rows, columns)) table[EXACT_MAX](block, rows, columns);
}

#endif
