/* Max pooling. Small windows use tiles; all others reduce rows first and then columns. */
#include "kernels/tiles.h"

#include <math.h>

enum { WIDEST_SPAN = 18, LINES_AT_ONCE = 8 };

/* Where the quick maximum can drop a NaN, the inputs are also summed, at one operation each in
 * place of two. Only if that sum is NaN is the block redone with the exact maximum. */
typedef enum { QUICK_MAX, EXACT_MAX } reduction;

INLINE vec combine(reduction how, vec a, vec b) {
  return how == QUICK_MAX ? vec_max_quick(a, b) : vec_max(a, b);
}

INLINE bool may_drop_nan(reduction how) { return how == QUICK_MAX && !QUICK_MAX_KEEPS_NAN; }

/* Starts, or combines into, `span` results from cells `step` apart. Returns the cells' sum. */
INLINE vec take_cells(reduction how, bool is_first, int span, int reach, vec *results,
                      const float *cell, size_t step, int32_t skip_left, int32_t skip_right) {
  vec sum = vec_splat(-0.0F);
  UNROLLED
  for (int i = 0; i < span; i++) {
    if (is_first) results[i] = vec_splat(-INFINITY);
    if (!is_input(i, span, reach, skip_left, skip_right)) continue;
    const vec value = vec_load(cell);
    cell += step;
    results[i] = is_first ? value : combine(how, results[i], value);
    sum = vec_add(sum, value);
  }
  return sum;
}

/* Reduces `count` cells `tap_step` apart for each of `span` results. Returns `witness` plus them. */
INLINE vec reduce_cells(reduction how, int span, int reach, vec *results, const float *cell,
                        size_t step, size_t tap_step, int32_t count, int32_t skip_left,
                        int32_t skip_right, vec witness) {
  witness =
      vec_add(witness, take_cells(how, true, span, reach, results, cell, step, skip_left, skip_right));
  while (--count > 0) {
    cell += tap_step;
    witness = vec_add(
        witness, take_cells(how, false, span, reach, results, cell, step, skip_left, skip_right));
  }
  return witness;
}

INLINE void store_results(int count, vec *results, const lw_clamp *clamp, float *to, size_t step) {
  if (clamp->enabled) {
    const vec min = vec_splat(clamp->min), max = vec_splat(clamp->max);
    UNROLLED
    for (int i = 0; i < count; i++) results[i] = vec_clamp(results[i], min, max);
  }
  UNROLLED
  for (int i = 0; i < count; i++, to += step) vec_store(to, results[i]);
}

INLINE bool pool_run(reduction how, int kernel, int stride, int width, const lw_block *block,
                     const lw_run *run) {
  const int span = (width - 1) * stride + kernel;
  const size_t pixel = block->input_step[LW_X], output_pixel = block->output_step[LW_X];
  const size_t row_step = block->input_step[LW_Y];
  const size_t last = (size_t)block->channels - LANES;
  const int32_t skip_left = run->skip_left, skip_right = run->skip_right;
  const int32_t rows = lw_length(run->rows);
  const float *input = run->input;
  float *output = run->output;
  vec witness = vec_splat(0);

  for (int32_t tiles = run->tiles; tiles > 0; tiles--) {
    for (size_t channel = 0; channel <= last; channel = next_vector(channel, last)) {
      vec columns[WIDEST_SPAN], results[WIDEST_SPAN];
      witness = reduce_cells(how, span, tile_reach(kernel, width), columns, input + channel, pixel,
                             row_step, rows, skip_left, skip_right, witness);
      UNROLLED
      for (int i = 0; i < width; i++) {
        /* From the right, so that the compiler finds what neighbouring windows share. */
        results[i] = columns[i * stride + kernel - 1];
        UNROLLED
        for (int tap = kernel - 2; tap >= 0; tap--) {
          results[i] = combine(how, columns[i * stride + tap], results[i]);
        }
      }
      store_results(width, results, &block->clamp, output + channel, output_pixel);
    }
    input += pixel * (size_t)(width * stride);
    output += output_pixel * (size_t)width;
  }
  return !may_drop_nan(how) || !vec_any_nan(witness);
}

#define DEFINE_TILE(width, kernel, stride)                                                         \
  static bool tile_##kernel##_##stride##_##width(const lw_block *block, const lw_run *run) {       \
    return pool_run(QUICK_MAX, kernel, stride, width, block, run);                                 \
  }
#define TILE(width, kernel, stride) {width, tile_##kernel##_##stride##_##width}
#define DEFINE_TILES(kernel, stride, wide, narrow) \
  DEFINE_TILE(wide, kernel, stride) DEFINE_TILE(narrow, kernel, stride) DEFINE_TILE(1, kernel, stride) \
  static const lw_tile tiles_##kernel##_##stride[] = {TILE(wide, kernel, stride), TILE(narrow, kernel, stride), TILE(1, kernel, stride)}

DEFINE_TILES(2, 2, 4, 3);
DEFINE_TILES(3, 1, 7, 4);
DEFINE_TILES(3, 2, 4, 3);

static const lw_tile *tiles_for(const lw_block *block) {
  const lw_axis *x = &block->axis[LW_X], *y = &block->axis[LW_Y];
  const bool has_rows = lw_length(lw_taps(y, 0)) > 0 && lw_length(lw_taps(y, y->out - 1)) > 0;
  if (!has_rows || x->dilation != 1 || y->dilation != 1) return NULL;
  if (x->kernel == 2 && x->stride == 2) return tiles_2_2;
  if (x->kernel == 3 && x->stride <= 2) return x->stride == 1 ? tiles_3_1 : tiles_3_2;
  return NULL;
}

/* Reduces the taps of one output along axis `along`, for `count` lines across it. */
INLINE vec reduce_lines(reduction how, int count, const lw_block *block, int along, int32_t taps,
                        const float *input, float *output, vec witness) {
  const size_t tap_step = block->input_step[along] * (size_t)block->axis[along].dilation;
  const size_t input_step = block->input_step[!along], output_step = block->output_step[!along];
  const size_t last = (size_t)block->channels - LANES;
  for (size_t channel = 0; channel <= last; channel = next_vector(channel, last)) {
    vec results[LINES_AT_ONCE];
    if (taps > 0) {
      witness = reduce_cells(how, count, 0, results, input + channel, input_step, tap_step, taps, 0,
                             0, witness);
    } else {
      UNROLLED
      for (int i = 0; i < count; i++) results[i] = vec_splat(-INFINITY);
    }
    store_results(count, results, &block->clamp, output + channel, output_step);
  }
  return witness;
}

/* Pools along one axis only; the other has `out` lines, in the input as in the output. */
INLINE bool pool_axis(reduction how, const lw_block *block, int along) {
  const lw_axis *axis = &block->axis[along];
  const int32_t lines = block->axis[!along].out;
  vec witness = vec_splat(0);
  for (int32_t index = 0; index < axis->out; index++) {
    const lw_range taps = lw_taps(axis, index);
    const int32_t cell = lw_length(taps) > 0 ? lw_cell(axis, index, taps.begin) : 0;
    for (int32_t line = 0; line < lines;) {
      const float *input = block->input + (size_t)cell * block->input_step[along] +
                           (size_t)line * block->input_step[!along];
      float *output = block->output + (size_t)index * block->output_step[along] +
                      (size_t)line * block->output_step[!along];
      if (lines - line >= LINES_AT_ONCE) {
        witness = reduce_lines(how, LINES_AT_ONCE, block, along, lw_length(taps), input, output, witness);
        line += LINES_AT_ONCE;
      } else if (lines - line >= 3) {
        witness = reduce_lines(how, 3, block, along, lw_length(taps), input, output, witness);
        line += 3;
      } else {
        witness = reduce_lines(how, 1, block, along, lw_length(taps), input, output, witness);
        line++;
      }
    }
  }
  return !may_drop_nan(how) || !vec_any_nan(witness);
}

typedef bool axis_function(const lw_block *block, int along);

static bool quick_max_axis(const lw_block *block, int along) {
  return pool_axis(QUICK_MAX, block, along);
}

static bool exact_max_axis(const lw_block *block, int along) {
  return pool_axis(EXACT_MAX, block, along);
}

static bool pool_separably(const lw_block *block, axis_function *pool) {
  const size_t pixel = (size_t)block->channels, row = pixel * (size_t)block->axis[LW_X].in;
  lw_block down = *block, across = *block;
  down.axis[LW_X].out = block->axis[LW_X].in;
  down.clamp.enabled = false;
  across.input = down.output = block->scratch;
  across.input_step[LW_Y] = down.output_step[LW_Y] = row;
  across.input_step[LW_X] = down.output_step[LW_X] = pixel;
  return pool(&down, LW_Y) && pool(&across, LW_X);
}

void lw_maxpool(const lw_block *block) {
  const lw_tile *tiles = tiles_for(block);
  const bool is_done = tiles ? lw_sweep_tiles(block, tiles, block->axis[LW_X].kernel)
                             : pool_separably(block, quick_max_axis);
  if (!QUICK_MAX_KEEPS_NAN && !is_done) pool_separably(block, exact_max_axis);
}
