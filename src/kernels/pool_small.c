/* Max pooling with windows of up to 3x3, in one pass over memory. Reading a cell twice does not
 * change a maximum, so a window that hangs over an edge repeats its last real cell. */
#include "kernels/reduction.h"

#include <math.h>

/* A cache line of vectors at a time, so that pixels which share a cache set do no harm. */
enum { CHUNK = 4 };
/* Strided windows wait on memory, which is fastest read in order: a few pixels, then all chunks. */
enum { SEGMENT = 3 };

/* A rectangle of outputs whose windows have the same shape. */
typedef struct {
  const float *input;
  float *output;
  int32_t outputs[2];
  size_t hops[2][2]; /* for each axis, from the first tap to the second and on to the third */
} patch;

/* The maximum of one column of a window. Adds what it reads to `witness`. */
INLINE vec column_max(reduction how, int size, bool single, const float *top, int offset,
                      const size_t hops[2], vec *witness) {
  vec cells[3], max = cells[0] = load_cells(single, top + offset);
  UNROLLED
  for (int y = 1; y < size; y++) {
    top = lw_from(top, hops[y - 1]);
    cells[y] = load_cells(single, top + offset);
    max = combine(how, max, cells[y]);
  }
  if (needs_witness(how) && size == 2) witness_two(witness, cells[0], cells[1]);
  if (needs_witness(how) && size == 3)
    *witness = combine(SUM, *witness, vec_madd(cells[0], cells[1], cells[2]));
  return max;
}

/* Slides the window over `outputs` pixels for `count` vectors of channels. What a window shares
 * with the next stays in registers: `shared` is the maximum over it, and `last` over its last
 * column. */
INLINE void slide(reduction how, int size, int stride, int count, const float *cell, float *output,
                  int32_t outputs, const lw_block *block, const patch *area, size_t advance,
                  vec *witnesses) {
  const size_t *down = area->hops[LW_Y], *across = area->hops[LW_X];
  const int spread = stride == 1 ? 2 : CHUNK; /* as many witnesses as there are registers for */
  vec shared[CHUNK], last[CHUNK];
  UNROLLED
  for (int i = 0; i < count && size == 3; i++) {
    shared[i] = column_max(how, size, false, cell, i * LANES, down, &witnesses[i % spread]);
    if (stride != 1) continue;
    last[i] = column_max(how, size, false, lw_from(cell, across[0]), i * LANES, down,
                         &witnesses[i % spread]);
    shared[i] = combine(how, shared[i], last[i]);
  }
  if (stride == 1) cell = lw_from(cell, across[0]);
  do {
    const float *inner = stride == 2 ? lw_from(cell, across[0]) : cell;
    const float *outer = lw_from(inner, across[size - 2]);
    UNROLLED
    for (int i = 0; i < count; i++) {
      vec result =
          size == 3 ? shared[i]
                    : column_max(how, size, false, inner, i * LANES, down, &witnesses[i % spread]);
      if (stride == 2)
        result =
            combine(how, result,
                    column_max(how, size, false, inner, i * LANES, down, &witnesses[i % spread]));
      const vec column =
          column_max(how, size, false, outer, i * LANES, down, &witnesses[i % spread]);
      vec_store(output + i * LANES, combine(how, result, column));
      shared[i] = stride == 1 ? combine(how, last[i], column) : column;
      last[i] = column;
    }
    cell = size == 3 ? outer : lw_from(cell, advance);
    output = lw_to(output, block->output_step[LW_X]);
  } while (--outputs > 0);
}

/* Lanes hold channels. `stride` is 0 where it is not compiled in. Returns the witness. */
INLINE vec pool_channels(reduction how, int size, int stride, const lw_block *block,
                         const patch *given) {
  const patch area = *given;
  const size_t advance = block->input_step[LW_X] * (size_t)block->axis[LW_X].stride;
  const size_t bytes = (size_t)block->channels * sizeof(float), chunk = CHUNK * sizeof(vec);
  const int32_t segment = stride == 1 || bytes <= chunk ? area.outputs[LW_X] : SEGMENT;
  vec witnesses[CHUNK] = {vec_splat(0), vec_splat(0), vec_splat(0), vec_splat(0)};
  for (size_t row = 0; row < (size_t)area.outputs[LW_Y]; row++) {
    const float *input =
        lw_from(area.input, row * block->input_step[LW_Y] * (size_t)block->axis[LW_Y].stride);
    float *output = lw_to(area.output, row * block->output_step[LW_Y]);
    for (int32_t left = area.outputs[LW_X]; left > 0; left -= segment) {
      const int32_t outputs = lw_min(left, segment);
      size_t at = 0;
      for (; how == QUICK_MAX && at + chunk <= bytes; at += chunk) {
        slide(how, size, stride, CHUNK, lw_from(input, at), lw_to(output, at), outputs, block,
              &area, advance, witnesses);
      }
      for (; at < bytes; at += sizeof(vec)) {
        const size_t from = at < bytes - sizeof(vec) ? at : bytes - sizeof(vec);
        slide(how, size, stride, 1, lw_from(input, from), lw_to(output, from), outputs, block,
              &area, advance, witnesses);
      }
      input = lw_from(input, advance * (size_t)outputs);
      output = lw_to(output, block->output_step[LW_X] * (size_t)outputs);
    }
  }
  return vec_add(vec_add(witnesses[0], witnesses[1]), vec_add(witnesses[2], witnesses[3]));
}

/* One row of a plane, whose lanes hold neighbouring outputs. Its last vector ends with the row, and
 * may overlap the one before. */
typedef struct {
  const float *input;
  float *output, *last_output;
  const float *last_cell; /* of the last window, or the one before if that is padding */
  bool pads_left, pads_right;
  size_t down[2];
} plane_row;

INLINE vec single_column(reduction how, bool is_padding, const float *cell, const plane_row *row, vec *witness) {
  return is_padding ? vec_splat(-INFINITY) : column_max(how, 3, true, cell, 0, row->down, witness);
}

/* Two vectors of cells, split into evens and odds, are two taps of each window. The third is one of
 * those moved by a lane. */
INLINE void pool_strided_row(reduction how, int size, const plane_row *row, vec witnesses[2]) {
  vec before = single_column(how, size == 2 || row->pads_left, row->input, row, &witnesses[0]);
  const float *cells = row->input + (size == 3 && !row->pads_left);
  for (float *to = row->output; to < row->last_output; to += LANES, cells += 2 * LANES) {
    const vec low = column_max(how, size, false, cells, 0, row->down, &witnesses[0]);
    const vec high = column_max(how, size, false, cells, LANES, row->down, &witnesses[1]);
    const vec odds = vec_odds(low, high), pair = combine(how, vec_evens(low, high), odds);
    vec_store(to, size == 3 ? combine(how, pair, vec_shift_in(before, odds)) : pair);
    before = odds;
  }

  cells = row->last_cell - 2 * LANES + (size == 2 || row->pads_right);
  const vec low = column_max(how, size, false, cells, 0, row->down, &witnesses[0]);
  const vec high = column_max(how, size, false, cells, LANES, row->down, &witnesses[1]);
  const vec evens = vec_evens(low, high);
  vec result = vec_odds(low, high);
  if (size == 3 || !row->pads_right) result = combine(how, result, evens);
  if (size == 3 || row->pads_right) {
    const vec after = single_column(how, size == 2 || row->pads_right, row->last_cell, row, &witnesses[0]);
    result = combine(how, result, vec_shift_out(evens, after));
  }
  vec_store(row->last_output, result);
}

/* A vector of cells is one tap of each window, and the other two are it moved by a lane or two. */
INLINE void pool_unstrided_row(reduction how, const plane_row *row, vec witnesses[2]) {
  const float *cells = row->input + !row->pads_left;
  vec middle = single_column(how, row->pads_left, row->input, row, &witnesses[0]);
  vec right = single_column(how, false, cells++, row, &witnesses[1]);
  for (float *to = row->output; to < row->last_output; to += LANES, cells += LANES) {
    const vec next_right = column_max(how, 3, false, cells, 0, row->down, &witnesses[0]);
    const vec next_middle = vec_shift_in(right, next_right);
    vec_store(to, combine(how, combine(how, next_middle, next_right), vec_shift_in(middle, next_middle)));
    middle = next_middle;
    right = next_right;
  }

  cells = row->last_cell - LANES - !row->pads_right;
  const vec left = column_max(how, 3, false, cells, 0, row->down, &witnesses[1]);
  middle = vec_shift_out(left, single_column(how, false, cells + LANES, row, &witnesses[0]));
  right = vec_shift_out(middle, single_column(how, row->pads_right, row->last_cell, row, &witnesses[1]));
  vec_store(row->last_output, combine(how, combine(how, left, middle), right));
}

INLINE vec pool_planes(reduction how, int size, int stride, const lw_block *block, const patch *area) {
  const lw_axis *x = &block->axis[LW_X];
  const size_t input_row = block->input_step[LW_Y] * (size_t)block->axis[LW_Y].stride;
  const int32_t last_tap = lw_cell(x, x->out - 1, size - 1);
  const size_t last_cell = (size_t)lw_min(last_tap, x->in - 1), last_output = (size_t)(x->out - LANES);
  plane_row row = {.pads_left = x->pad > 0, .pads_right = last_tap >= x->in, .down = {area->hops[LW_Y][0], area->hops[LW_Y][1]}};
  vec witnesses[2] = {vec_splat(0), vec_splat(0)};
  for (size_t plane = 0; plane < (size_t)block->planes; plane++) {
    row.input = lw_from(area->input, plane * block->input_step[LW_CHANNEL]);
    row.output = lw_to(area->output, plane * block->output_step[LW_CHANNEL]);
    for (int32_t rows = area->outputs[LW_Y]; rows > 0; rows--) {
      row.last_cell = row.input + last_cell;
      row.last_output = row.output + last_output;
      if (stride == 2) {
        pool_strided_row(how, size, &row, witnesses);
      } else {
        pool_unstrided_row(how, &row, witnesses);
      }
      row.input = lw_from(row.input, input_row);
      row.output = lw_to(row.output, block->output_step[LW_Y]);
    }
  }
  return vec_add(witnesses[0], witnesses[1]);
}

/* Returns true if a NaN may have been dropped. */
typedef bool patch_function(const lw_block *block, const patch *area);

#define DEFINE_PATCH(name, body, ...)                                                              \
  static bool name##_quickly(const lw_block *block, const patch *area) {                           \
    return vec_any_nan(body(QUICK_MAX, __VA_ARGS__, block, area));                                 \
  }                                                                                                \
  static bool name##_exactly(const lw_block *block, const patch *area) {                           \
    return vec_any_nan(body(EXACT_MAX, __VA_ARGS__, block, area));                                 \
  }                                                                                                \
  static patch_function *const name[] = {name##_quickly,                                           \
                                         QUICK_MAX_KEEPS_NAN ? NULL : name##_exactly}

DEFINE_PATCH(channels_2, pool_channels, 2, 0);
DEFINE_PATCH(channels_3_1, pool_channels, 3, 1);
DEFINE_PATCH(channels_3_2, pool_channels, 3, 2);
DEFINE_PATCH(planes_2, pool_planes, 2, 2);
DEFINE_PATCH(planes_3_1, pool_planes, 3, 1);
DEFINE_PATCH(planes_3_2, pool_planes, 3, 2);

/* Narrows a patch to the outputs from `first` that share their taps along one axis. */
static void cut_patch(const lw_block *block, int index, int32_t first, patch *area) {
  const lw_axis *axis = &block->axis[index];
  const lw_range interior = lw_interior(axis), taps = lw_taps(axis, first);
  const size_t step = block->input_step[index];
  area->outputs[index] = lw_holds(interior, first) ? interior.end - first : 1;
  area->input = lw_from(area->input, (size_t)lw_cell(axis, first, taps.begin) * step);
  area->output = lw_to(area->output, (size_t)first * block->output_step[index]);
  for (int hop = 0; hop < 2; hop++) area->hops[index][hop] = hop + 1 < lw_length(taps) ? step : 0;
}

static void pool_patch(patch_function *const *functions, const lw_block *block, const patch *area) {
  if (functions[QUICK_MAX](block, area)) functions[EXACT_MAX](block, area);
}

void lw_maxpool_channels(const lw_block *block) {
  const lw_axis *x = &block->axis[LW_X];
  patch_function *const *functions = x->kernel == 2   ? channels_2
                                     : x->stride == 1 ? channels_3_1
                                                      : channels_3_2;
  for (int32_t row = 0; row < block->axis[LW_Y].out;) {
    patch band = {.input = block->input, .output = block->output};
    cut_patch(block, LW_Y, row, &band);
    /* The interior goes first, as it reads memory in order and leaves the edges in cache. */
    for (int32_t done = 0, start = lw_interior(x).begin; done < x->out;) {
      patch area = band;
      cut_patch(block, LW_X, (start + done) % x->out, &area);
      pool_patch(functions, block, &area);
      done += area.outputs[LW_X];
    }
    row += band.outputs[LW_Y];
  }
}

void lw_maxpool_planes(const lw_block *block) {
  for (int32_t row = 0; row < block->axis[LW_Y].out;) {
    patch band = {.input = block->input, .output = block->output};
    cut_patch(block, LW_Y, row, &band);
    pool_patch(block->axis[LW_X].kernel == 2 ? planes_2 : block->axis[LW_X].stride == 1 ? planes_3_1 : planes_3_2, block, &band);
    row += band.outputs[LW_Y];
  }
}
