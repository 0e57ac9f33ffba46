/* Operators whose every output channel reads one input channel. Their kernels know a single data
 * order (lw_block); this cuts any tensor into cache-sized blocks and brings each into that order.
 */
#ifndef LW_CHANNELWISE_H
#define LW_CHANNELWISE_H

#include "cpu/lowering.h"
#include "cpu/view.h"

/* What the lanes of a vector hold. */
typedef enum {
  LW_ROUTE_IN_PLACE, /* NHWC channels, where they lie */
  LW_ROUTE_PLANAR,   /* NCHW columns, where they lie */
  LW_ROUTE_COPIED,   /* NHWC channels, as floats in scratch, each `multiplier` times */
  LW_ROUTE_PLANES,   /* NCHW channels, interleaved in scratch */
  LW_ROUTE_BANDS,    /* too few channels for a vector: bands of the image, interleaved in scratch */
} lw_route;

typedef struct {
  lw_op op;
  const lw_kernels *kernels;
  lw_block_kernel *kernel;
  lw_geometry geometry;
  lw_pooling pooling;
  lw_route route;
  int32_t lanes, multiplier;
  int32_t vectors, groups; /* vectors of channels, and how many groups they are dealt into */
  int32_t extent[2];       /* outputs to a block */
  int32_t task_extent[2];  /* the same, for all lanes of a block of bands */
  int32_t scratch_rows;
  int band_axis;
  size_t staged_output, kernel_scratch; /* byte offsets in scratch; the staged input comes first */
  size_t vector_weights;                /* floats of weights for each vector */
  const float *weights;
} lw_channelwise;

static inline bool lw_stages_output(const lw_channelwise *op) {
  return op->route == LW_ROUTE_PLANES || op->route == LW_ROUTE_BANDS ||
         (op->route == LW_ROUTE_COPIED && op->geometry.dtype != LW_FLOAT32);
}

/* What an operator asks for. */
typedef struct {
  lw_block_kernel *kernel;
  lw_route route;
  size_t lane_weights; /* floats for each lane, which the operator then packs */
  bool adds_halves;    /* the kernel is lw_half_depthwise_for's, and the weights are halves */
  bool is_separable;   /* the kernel needs lw_block's scratch */
  lw_pooling pooling;
} lw_channelwise_needs;

/* The route that fills every lane with channels or bands. */
lw_route lw_vector_route(const lw_geometry *geometry, int32_t lanes);

/* Adds the node's step. NULL on failure. */
lw_channelwise *lw_add_channelwise(const lw_lowering *job, const lw_geometry *geometry,
                                   const lw_channelwise_needs *needs);

/* For a convolution whose groups have one input each. */
lw_status lw_add_depthwise(const lw_lowering *job, const lw_geometry *geometry);

lw_status lw_add_pooling(const lw_lowering *job, lw_geometry geometry, lw_pooling pooling);

/* The output channel that a lane computes. */
int32_t lw_lane_channel(const lw_channelwise *op, int32_t vector, int32_t lane);

/* Runs one block. */
void lw_run_channelwise(const lw_op *base, const lw_buffers *buffers, int32_t index);

#endif
