#include "cpu/conv/conv.h"

/* Costs are measured, in the time of one vector multiply-add of the matrix product. */
#define TRANSFORM_COST 12.0F     /* of a vector of channels at one point, in or out */
#define TILE_COST 900.0F         /* of finding a tile's cells and outputs */
#define SCATTERED_COST 10.0F     /* more for a point, if other groups lie between its cells */
#define WIDENING_COST 16.0F      /* more for a point, if its inputs must be made up to a vector */
#define PART_COST 7.0F           /* of carrying a vector from one part of a sum to the next */
#define JUDGING_COST 12.0F       /* of comparing an output's window with its tile */
#define WINDOW_COST 3.0F         /* of copying a vector of a window */
#define PIXEL_COST 15.0F         /* of reading a window in place instead */
#define RESULT_COST 4.0F         /* of starting and storing a vector of direct sums */
#define THIN_COST 1.4F           /* of a multiply-add, where a product is only one vector wide */
#define UNCACHED_BYTE_COST 0.45F /* of reading a filter that no cache holds */
#define PACKED_BYTE_COST 1.0F    /* of writing a transformed filter into fresh memory */
#define UNHIDDEN_SHARE 0.4F      /* of the shorter of reading and arithmetic, which overlap */
#define ROWS_AT_FULL_RATE 4.0F
#define CACHED_FILTER_BYTES 1.2e7F
/* A transformed filter is up to seven times the size. The larger the network, the less of that any
 * cache holds and the more its memory matters, so with this many bytes of weights each byte
 * costs 1. */
#define COSTLY_WEIGHTS 6e7F
/* With fewer, ordinary windows are too often quiet by chance, and would be redone directly. */
enum { FEWEST_WINOGRAD_INPUTS = 4 };

static float transform_cost(int32_t lanes) {
#ifdef __wasm__
  /* Without vectors, engines run the transforms much worse than the product. */
  if (lanes == 1) return 2 * TRANSFORM_COST;
#endif
  (void)lanes;
  return TRANSFORM_COST;
}

/* A product of `rows` rows, which is no faster than its filter can be read. */
static float product_cost(float rows, float filter_vectors, float filter_bytes) {
  const float arithmetic = (rows < ROWS_AT_FULL_RATE ? ROWS_AT_FULL_RATE : rows) * filter_vectors;
  const float reading = filter_bytes > CACHED_FILTER_BYTES ? filter_bytes * UNCACHED_BYTE_COST : 0;
  return arithmetic > reading ? arithmetic + UNHIDDEN_SHARE * reading
                              : reading + UNHIDDEN_SHARE * arithmetic;
}

/* Estimates each algorithm's time for one group, and takes the least. Larger tiles need fewer
 * products per output, but waste more at the edges and have larger filters to read and to make. */
const lw_winograd *lw_choose_algorithm(const lw_conv *op, const lw_attributes *options,
                                       float all_weights) {
  const lw_axis *y = &op->geometry.axis[LW_Y], *x = &op->geometry.axis[LW_X];
  const bool is_forced = options->algorithm == LW_ALGORITHM_WINOGRAD;
  if (options->algorithm == LW_ALGORITHM_DIRECT || !lw_suits_winograd(op->geometry.axis))
    return NULL;
  if (!is_forced && op->inputs < FEWEST_WINOGRAD_INPUTS) return NULL;

  const float lanes = (float)op->kernels->lanes, images = (float)op->geometry.batch;
  const float vector_bytes = lanes * sizeof(float), vectors = (float)op->vectors;
  const float pixels = (float)y->out * (float)x->out, direct_filter = (float)op->depth * vectors;
  const float window =
      lw_should_read_in_place(op) ? PIXEL_COST : (float)op->depth / lanes * WINDOW_COST;
  float least = images * (product_cost(pixels, direct_filter, direct_filter * vector_bytes) *
                              (op->vectors == 1 ? THIN_COST : 1) +
                          pixels * (window + vectors * RESULT_COST));
  const float point_cost = ((float)lw_divide_up(op->inputs, op->kernels->lanes) + vectors) *
                               transform_cost(op->kernels->lanes) +
                           (op->groups > 1 ? SCATTERED_COST : 0) +
                           (op->inputs < op->kernels->lanes ? WIDENING_COST : 0);
  const lw_winograd *best = NULL;

  for (const lw_winograd *tile = op->kernels->winograd;
       tile < op->kernels->winograd + LW_WINOGRAD_TILES; tile++) {
    if (tile->kernel != x->kernel) continue;
    const float points = (float)(lw_winograd_side(tile) * lw_winograd_side(tile));
    const float tiles =
        (float)lw_divide_up(y->out, tile->outputs) * (float)lw_divide_up(x->out, tile->outputs);
    const float weights = points * (float)op->inputs * vectors;
    const float parts =
        points * vectors * (float)(lw_divide_up(op->inputs, tile->longest_sum) - 1) * PART_COST;
    float cost =
        images * (product_cost(tiles, weights, weights * vector_bytes) +
                  tiles * (points * point_cost + parts + TILE_COST) + pixels * JUDGING_COST);
    cost += weights * vector_bytes *
            (options->runs_once ? PACKED_BYTE_COST : all_weights / COSTLY_WEIGHTS);
    if (cost >= least && (best || !is_forced)) continue;
    least = cost;
    best = tile;
  }
  return best;
}

/* In place, each row of outputs is a product of its own, and all the cells under a block are
 * staged. That needs rows that fill tiles, a filter that stays in cache, and windows without wide
 * gaps. */
bool lw_should_read_in_place(const lw_conv *op) {
  enum { FEW_VECTORS = 4, WIDEST_GAP = 8, SHALLOW = 256 };
  const lw_axis *y = &op->geometry.axis[LW_Y], *x = &op->geometry.axis[LW_X];
  const bool fills_tiles = x->out >= (op->vectors <= FEW_VECTORS ? 3 : 4 * op->kernels->tile_rows);
  /* Shallow windows make tall blocks, in which the rows between taps count for less. */
  const int32_t row_gap = op->depth <= SHALLOW ? WIDEST_GAP : x->kernel;
  const bool is_compact = y->stride <= y->kernel + 1 && x->stride <= x->kernel + 1 &&
                          x->dilation <= lw_min(x->out / 4 + 1, WIDEST_GAP) &&
                          (y->kernel == 1 || y->dilation <= row_gap);
  return !op->winograd && !lw_is_pointwise(op->geometry.axis) && fills_tiles && is_compact &&
         lw_has_small_filter(op);
}
