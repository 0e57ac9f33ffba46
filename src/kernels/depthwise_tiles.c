/* Only the window's width and horizontal stride are compiled in: its rows are a real loop, which
 * gives any height, vertical stride, dilation and padding. */
#include "kernels/depthwise_tiles.h"

enum { ANY = 0, WIDEST_KERNEL = 7, WIDEST_TILE = 14 };

/* Adds one row of the window to a tile's sums. Column j is tap j - i * stride of output i. */
INLINE void add_row(int kernel, int stride, int width, vec *sums, const float *cell, size_t step,
                    const float *weights, int32_t skip_left, int32_t skip_right) {
  const int span = (width - 1) * stride + kernel, reach = width == 1 ? kernel : kernel / 2;
  vec taps[WIDEST_KERNEL];
  UNROLLED
  for (int tap = 0; tap < kernel; tap++) taps[tap] = vec_load(weights + tap * LANES);
  UNROLLED
  for (int column = 0; column < span; column++) {
    const int from_right = span - 1 - column;
    if ((column < reach && column < skip_left) || (from_right < reach && from_right < skip_right))
      continue;
    const vec value = vec_load(cell);
    cell = lw_from(cell, step);
    if (LOADS_FIRST && kernel > 1 && column >= reach && from_right > reach &&
        column % (2 * stride) == 0) {
      /* Never true, but a branch is the one thing that such engines move no arithmetic past. */
      KEEP_ORDER(skip_left);
      if (column < skip_left) continue;
    }
    UNROLLED
    for (int i = 0; i < width; i++) {
      const int tap = column - i * stride;
      if (tap < 0 || tap >= kernel) continue;
      sums[i] = vec_madd(value, taps[tap], sums[i]);
      KEEP_ORDER(sums[i]);
    }
  }
}

INLINE void convolve_run(int kernel, int stride, int width, const lw_block *block,
                         const lw_run *run) {
  const lw_axis *x = &block->axis[LW_X];
  const size_t pixel = block->input_step[LW_X];
  const size_t neighbour = pixel * (size_t)(kernel == ANY ? x->stride : stride);
  const size_t row_weights = (size_t)(kernel == ANY ? x->kernel : kernel) * LANES;
  const size_t row_step = run->row_step, last = run->last_vector;
  const int32_t skip_left = run->skip_left, skip_right = run->skip_right;
  const float *input = run->input;
  float *output = run->output;

  int32_t tiles = run->tiles;
  do {
    const float *bias = block->weights;
    for (size_t at = 0;;) {
      vec sums[WIDEST_TILE];
      UNROLLED
      for (int i = 0; i < width; i++) sums[i] = vec_load(bias);

      const float *row = lw_from(input, at);
      const float *weights = lw_from(bias, run->first_weight),
                  *end = lw_from(bias, run->end_weight);
      for (; weights != end; weights += row_weights, row = lw_from(row, row_step)) {
        if (kernel != ANY) {
          add_row(kernel, stride, width, sums, row, pixel, weights, skip_left, skip_right);
          continue;
        }
        const float *cell = row;
        for (int32_t tap = skip_left; tap < x->kernel - skip_right; tap++) {
          add_row(1, 1, width, sums, cell, neighbour, weights + (size_t)tap * LANES, 0, 0);
          cell = lw_from(cell, pixel * (size_t)x->dilation);
        }
      }

      const vec min = vec_load(run->min), max = vec_load(run->max);
      const size_t output_pixel = block->output_step[LW_X];
      float *result = lw_to(output, at);
      UNROLLED
      for (int i = 0; i < width; i++, result = lw_to(result, output_pixel)) {
        vec_store(result, vec_clamp(sums[i], min, max));
      }
      if (at == last) break;
      at = at + sizeof(vec) < last ? at + sizeof(vec) : last;
      bias = lw_from(bias, run->vector_weights);
    }
    input = lw_from(input, neighbour * (size_t)width);
    output = lw_to(output, block->output_step[LW_X] * (size_t)width);
  } while (--tiles > 0);
}

#if REGISTERS >= 32
#define EACH_WIDTH(DO, ...) DO(14, __VA_ARGS__) EACH_NARROW_WIDTH(DO, __VA_ARGS__)
#else
#define EACH_WIDTH EACH_NARROW_WIDTH
#endif
/* A module's download has room for the widest tile only under the commonest window. */
#ifdef __wasm__
#define EACH_RARER_WIDTH EACH_NARROW_WIDTH
#else
#define EACH_RARER_WIDTH EACH_WIDTH
#endif
#define EACH_NARROW_WIDTH(DO, ...)                                                                 \
  DO(8, __VA_ARGS__) DO(7, __VA_ARGS__) DO(4, __VA_ARGS__) DO(2, __VA_ARGS__) DO(1, __VA_ARGS__)

#define DEFINE_TILE(width, kernel, stride)                                                         \
  static void tile_##kernel##_##stride##_##width(const lw_block *block, const lw_run *run) {       \
    convolve_run(kernel, stride, width, block, run);                                               \
  }
#define LIST_TILE(width, kernel, stride) {width, tile_##kernel##_##stride##_##width},
#define DEFINE_TILES(EACH, kernel, stride)                                                         \
  EACH(DEFINE_TILE, kernel, stride)                                                                \
  static const lw_tile tiles_##kernel##_##stride[] = {EACH(LIST_TILE, kernel, stride)}

DEFINE_TILES(EACH_WIDTH, 3, 1);
DEFINE_TILES(EACH_RARER_WIDTH, 3, 2);
DEFINE_TILES(EACH_RARER_WIDTH, 5, 1);
DEFINE_TILES(EACH_RARER_WIDTH, 5, 2);
DEFINE_TILES(EACH_RARER_WIDTH, 7, 1);
DEFINE_TILES(EACH_RARER_WIDTH, 7, 2);
DEFINE_TILES(EACH_RARER_WIDTH, ANY, ANY);

lw_tile_set lw_depthwise_tiles(int32_t kernel, int32_t stride, int32_t dilation) {
  static const lw_tile *const tuned[WIDEST_KERNEL + 1][2] = {
      [3] = {tiles_3_1, tiles_3_2}, [5] = {tiles_5_1, tiles_5_2}, [7] = {tiles_7_1, tiles_7_2}};
  const bool is_listed = kernel <= WIDEST_KERNEL && stride <= 2 && dilation == 1;
  const lw_tile *tiles = is_listed ? tuned[kernel][stride - 1] : NULL;
  return tiles ? (lw_tile_set){tiles, kernel / 2} : (lw_tile_set){tiles_ANY_ANY, 0};
}
