/* Operators whose every output channel reads one input channel. Their kernels know a single data
 * order (lw_block); this cuts any tensor into cache-sized blocks and brings each into that order. */
#ifndef LW_CHANNELWISE_H
#define LW_CHANNELWISE_H

#include "ops/geometry.h"

/* What the lanes of a vector hold. */
typedef enum {
  LW_ROUTE_IN_PLACE, /* NHWC channels, where they lie */
  LW_ROUTE_REPEATED, /* NHWC channels, each copied `multiplier` times into scratch */
  LW_ROUTE_PLANES,   /* NCHW channels, interleaved in scratch */
  LW_ROUTE_BANDS,    /* too few channels for a vector: bands of the image, interleaved in scratch */
} lw_route;

typedef struct {
  lw_op op;
  const lw_kernels *kernels;
  lw_block_kernel *kernel;
  lw_geometry geometry;
  lw_route route;
  int32_t multiplier;
  int32_t vectors, groups; /* vectors of channels, and how many groups they are dealt into */
  int32_t extent[2];       /* outputs to a block */
  int32_t blocks[2];
  int band_axis;
  size_t staged_output, kernel_scratch; /* offsets in scratch; the staged input comes first */
  size_t vector_weights;                /* floats of weights for each vector */
  float *weights;
} lw_channelwise;

/* Sets request->op, leaving room for `lane_weights` floats per lane, for the caller to fill.
 * A kernel that is `separable` gets lw_block's scratch. */
lw_status lw_make_channelwise(lw_op_request *request, const lw_geometry *geometry,
                              lw_block_kernel *kernel, size_t lane_weights, bool separable);

/* The output channel that a lane computes. */
int32_t lw_lane_channel(const lw_channelwise *op, int32_t vector, int32_t lane);

/* Runs one block. */
void lw_run_channelwise(const lw_op *base, const lw_buffers *buffers, int32_t task);

#endif
