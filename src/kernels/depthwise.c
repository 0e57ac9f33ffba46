/* Depthwise convolution. Only the window's width and horizontal stride are compiled in: its rows
 * are a real loop, which gives any height, vertical stride, dilation and padding. */
#include "kernels/tiles.h"

enum { ANY = 0, WIDEST_KERNEL = 7, WIDEST_TILE = 14 };

/* Adds one row of the window to a tile's sums. Column j is tap j - i * stride of output i. */
INLINE void add_row(int kernel, int stride, int width, vec *sums, const float *cell, size_t step,
                    const float *weights, int32_t skip_left, int32_t skip_right) {
  const int span = (width - 1) * stride + kernel;
  vec taps[WIDEST_KERNEL];
  UNROLLED
  for (int tap = 0; tap < kernel; tap++) taps[tap] = vec_load(weights + tap * LANES);
  UNROLLED
  for (int column = 0; column < span; column++) {
    if (!is_input(column, span, tile_reach(kernel, width), skip_left, skip_right)) continue;
    const vec value = vec_load(cell);
    cell += step;
    UNROLLED
    for (int i = 0; i < width; i++) {
      const int tap = column - i * stride;
      if (tap >= 0 && tap < kernel) sums[i] = vec_madd(value, taps[tap], sums[i]);
    }
  }
}

INLINE bool convolve_run(int kernel, int stride, int width, const lw_block *block,
                         const lw_run *run) {
  const lw_axis *x = &block->axis[LW_X];
  const size_t pixel = block->input_step[LW_X], output_pixel = block->output_step[LW_X];
  const size_t row_step = block->input_step[LW_Y] * (size_t)block->axis[LW_Y].dilation;
  const size_t neighbour = pixel * (size_t)(kernel == ANY ? x->stride : stride);
  const size_t row_weights = (size_t)(kernel == ANY ? x->kernel : kernel) * LANES;
  const size_t vector_weights = LANES + (size_t)block->axis[LW_Y].kernel * row_weights;
  const size_t first_weight = LANES + (size_t)run->rows.begin * row_weights;
  const size_t end_weight = LANES + (size_t)run->rows.end * row_weights;
  const size_t last = (size_t)block->channels - LANES;
  const int32_t skip_left = run->skip_left, skip_right = run->skip_right;
  const float *input = run->input;
  float *output = run->output;

  for (int32_t tiles = run->tiles; tiles > 0; tiles--) {
    const float *bias = block->weights;
    for (size_t channel = 0; channel <= last; channel = next_vector(channel, last)) {
      vec sums[WIDEST_TILE];
      UNROLLED
      for (int i = 0; i < width; i++) sums[i] = vec_load(bias);

      const float *row = input + channel;
      for (const float *weights = bias + first_weight; weights != bias + end_weight;
           weights += row_weights, row += row_step) {
        if (kernel != ANY) {
          add_row(kernel, stride, width, sums, row, pixel, weights, skip_left, skip_right);
          continue;
        }
        const float *cell = row;
        for (int32_t tap = skip_left; tap < x->kernel - skip_right; tap++) {
          add_row(1, 1, width, sums, cell, neighbour, weights + (size_t)tap * LANES, 0, 0);
          cell += pixel * (size_t)x->dilation;
        }
      }

      const vec min = vec_splat(block->clamp.min), max = vec_splat(block->clamp.max);
      float *result = output + channel;
      UNROLLED
      for (int i = 0; i < width; i++, result += output_pixel) {
        vec_store(result, vec_clamp(sums[i], min, max));
      }
      bias += vector_weights;
    }
    input += neighbour * (size_t)width;
    output += output_pixel * (size_t)width;
  }
  return true;
}

#if REGISTERS >= 32
#define EACH_WIDTH(DO, ...) DO(14, __VA_ARGS__) EACH_NARROW_WIDTH(DO, __VA_ARGS__)
#else
#define EACH_WIDTH EACH_NARROW_WIDTH
#endif
#define EACH_NARROW_WIDTH(DO, ...)                                                                 \
  DO(8, __VA_ARGS__) DO(7, __VA_ARGS__) DO(4, __VA_ARGS__) DO(2, __VA_ARGS__) DO(1, __VA_ARGS__)

#define DEFINE_TILE(width, kernel, stride)                                                         \
  static bool tile_##kernel##_##stride##_##width(const lw_block *block, const lw_run *run) {       \
    return convolve_run(kernel, stride, width, block, run);                                        \
  }
#define LIST_TILE(width, kernel, stride) {width, tile_##kernel##_##stride##_##width},
#define DEFINE_TILES(kernel, stride)                                                               \
  EACH_WIDTH(DEFINE_TILE, kernel, stride)                                                          \
  static const lw_tile tiles_##kernel##_##stride[] = {EACH_WIDTH(LIST_TILE, kernel, stride)}

DEFINE_TILES(3, 1);
DEFINE_TILES(3, 2);
DEFINE_TILES(5, 1);
DEFINE_TILES(5, 2);
DEFINE_TILES(7, 1);
DEFINE_TILES(7, 2);
DEFINE_TILES(ANY, ANY);

/* Every d-th output of a dilated, unstrided row is an undilated row over every d-th input. */
static lw_block dilation_phase(const lw_block *block, int32_t phase) {
  const lw_axis *x = &block->axis[LW_X];
  const int32_t start = phase - x->pad;
  const int32_t pad = start < 0 ? lw_divide_up(-start, x->dilation) : 0;
  const int32_t first_cell = start + pad * x->dilation;
  lw_block part = *block;
  part.axis[LW_X].in = lw_max(lw_divide_up(x->in - first_cell, x->dilation), 0);
  part.axis[LW_X].out = lw_divide_up(x->out - phase, x->dilation);
  part.axis[LW_X].dilation = 1;
  part.axis[LW_X].pad = pad;
  part.input += (size_t)lw_min(first_cell, x->in - 1) * block->input_step[LW_X];
  part.output += (size_t)phase * block->output_step[LW_X];
  part.input_step[LW_X] *= (size_t)x->dilation;
  part.output_step[LW_X] *= (size_t)x->dilation;
  return part;
}

void lw_depthwise(const lw_block *block) {
  static const lw_tile *const tuned[WIDEST_KERNEL + 1][2] = {
      [3] = {tiles_3_1, tiles_3_2}, [5] = {tiles_5_1, tiles_5_2}, [7] = {tiles_7_1, tiles_7_2}};
  const lw_axis *x = &block->axis[LW_X];
  const bool is_listed = x->kernel <= WIDEST_KERNEL && x->stride <= 2;
  const lw_tile *tiles = is_listed ? tuned[x->kernel][x->stride - 1] : NULL;
  if (tiles && x->dilation == 1) {
    lw_sweep_tiles(block, tiles, x->kernel);
  } else if (tiles && x->stride == 1) {
    for (int32_t phase = 0; phase < lw_min(x->dilation, x->out); phase++) {
      const lw_block part = dilation_phase(block, phase);
      lw_sweep_tiles(&part, tiles, x->kernel);
    }
  } else {
    lw_sweep_tiles(block, tiles_ANY_ANY, ANY);
  }
}
