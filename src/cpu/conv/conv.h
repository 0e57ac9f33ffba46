/* Dense convolution. Each task stages a block if it must, and then multiplies matrices: either the
 * block's windows by the filter, or its Winograd tiles by the transformed filter. */
#ifndef LW_CONV_H
#define LW_CONV_H

#include "cpu/lowering.h"
#include "cpu/view.h"
#include "graph/filter.h"

typedef struct {
  lw_op op;
  const lw_kernels *kernels;
  const lw_winograd *winograd; /* NULL for direct convolution */
  bool reads_in_place;         /* the product reads windows where they lie, in a padded block */
  bool goes_by_taps;           /* a product for each tap, which skips padding */
  lw_geometry geometry;
  int32_t groups, inputs, outputs; /* the last two per group */
  int32_t columns, vectors;        /* outputs, made up to at least a vector; and in vectors */
  int32_t depth;                   /* a window's floats: taps x inputs */
  int32_t extent[2];               /* outputs to a block */
  int32_t slices;                  /* tasks that share a block's output channels */
  size_t staged_input, staged_output, products, spare_tile, uneven; /* byte offsets in scratch */
  /* Each holds its groups one after another. Winograd keeps the direct filter for the outputs
   * that it would spoil. */
  const float *bias, *filter, *transformed;
} lw_conv;

/* One group of a block, as float pixels with adjacent channels. */
typedef struct {
  const lw_conv *op;
  lw_region region;
  int32_t group;
  lw_range panels; /* of output channels, among lw_whole_panels */
  float *scratch;
  const float *addend; /* NULL, or with the steps of the region's output */
  lw_clamp clamp;
} lw_conv_part;

/* The floats of a group's filter, or of one Winograd point's share of it, packed for lw_gemm. */
static inline size_t lw_packed_floats(const lw_conv *op, int32_t depth) {
  return (size_t)depth * (size_t)op->vectors * (size_t)op->kernels->lanes;
}

static inline int32_t lw_winograd_side(const lw_winograd *tile) {
  return tile->outputs + tile->kernel - 1;
}

/* Rounding errors grow with a sum's length, so a point's products are summed this many at a time.
 */
static inline int32_t lw_winograd_sum(const lw_winograd *tile, int32_t inputs) {
  return lw_divide_up(inputs, lw_divide_up(inputs, tile->longest_sum));
}

/* The most additions that a product then goes through. */
static inline int32_t lw_winograd_additions(const lw_winograd *tile, int32_t inputs) {
  return lw_winograd_sum(tile, inputs) + lw_divide_up(inputs, tile->longest_sum) - 1;
}

static inline bool lw_conv_stages_input(const lw_conv *op) {
  return op->geometry.layout == LW_LAYOUT_NCHW || op->geometry.dtype != LW_FLOAT32;
}

static inline bool lw_conv_stages_output(const lw_conv *op) {
  return lw_conv_stages_input(op) || op->outputs < op->columns;
}

/* Threads share output channels in whole panels. The last also takes the narrower ones. */
static inline int32_t lw_whole_panels(const lw_conv *op) {
  return lw_max(op->vectors / op->kernels->panel_vectors, 1);
}
lw_range lw_vectors_of(const lw_conv *op, lw_range panels);
lw_range lw_columns_of(const lw_conv *op, lw_range panels);

/* The Winograd tile to use, or NULL for direct convolution. `all_weights` is the network's, in
 * bytes. */
const lw_winograd *lw_choose_algorithm(const lw_conv *op, const lw_attributes *options,
                                       float all_weights);

/* Whether a direct convolution is better off not copying each window. */
bool lw_should_read_in_place(const lw_conv *op);

/* The first sets bias and filter, and the second transformed. None depends on the image's size. */
lw_status lw_pack_filter(const lw_lowering *job, lw_conv *op, bool *has_whole_weights);
lw_status lw_transform_filter(const lw_lowering *job, lw_conv *op);

/* Whether each output's window is one input pixel, at the same place. */
bool lw_is_pointwise(const lw_axis axis[2]);

/* Needs scratch for the windows of all the part's outputs, unless they are pointwise; or, if it
 * reads in place, a part with no padding and a size_t for each tap. */
void lw_convolve_directly(const lw_conv_part *part);

/* Whether the filter stays in cache, and so may be read again for each row of outputs. */
static inline bool lw_has_small_filter(const lw_conv *op) {
  return lw_packed_floats(op, op->depth) <= 1 << 16;
}

/* Has the product read windows where they lie. `starts` has room for a size_t for each tap. */
void lw_find_pieces(const lw_conv_part *part, size_t *starts, lw_gemm *gemm);

/* Copies the windows of some outputs of one row, each `depth` floats after the last. */
void lw_copy_windows(const lw_conv_part *part, int32_t row, lw_range columns, float *to);

/* The product of windows at the start of scratch and the part's filter, short of its rows and c. */
lw_gemm lw_window_product(const lw_conv_part *part);

/* Sets products, spare_tile and uneven, and returns the bytes of scratch that `tiles` at a time
 * need. */
uint64_t lw_lay_out_winograd(lw_conv *op, int32_t tiles);
void lw_convolve_by_winograd(const lw_conv_part *part);

/* How many times larger a tile's largest magnitude may be than the largest in an output's window.
 * The output is neither the tile's first nor its last along `inner_axes` of the two axes. */
float lw_unevenness_limit(const lw_winograd *tile, int32_t additions, int32_t inner_axes);

/* Sets each tile's outputs that are to be done directly, or LW_WHOLE_TILE if that is quicker.
 * Returns whether there are any. This and the next use the start of scratch. */
bool lw_find_uneven(const lw_conv_part *part, int32_t tiles, lw_tile_outputs *uneven);
void lw_convolve_uneven(const lw_conv_part *part, const lw_tile_outputs *uneven);
uint64_t lw_uneven_scratch_bytes(const lw_conv *op);

bool lw_should_go_by_taps(const lw_conv *op);
void lw_convolve_by_taps(const lw_conv_part *part);

/* A 1x1 convolution of planes that is better done with pixels in the lanes. */
bool lw_suits_planar_product(const lw_filter *filter, const lw_geometry *geometry);
lw_status lw_add_planar_product(const lw_lowering *job, const lw_filter *filter,
                                const lw_geometry *geometry);

void lw_run_conv(const lw_op *base, const lw_buffers *buffers, int32_t index);

#endif
