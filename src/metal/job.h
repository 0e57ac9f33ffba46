/* What the host tells a shader. Both compile this text, so it holds only 32-bit fields.
 *
 * On the GPU a tensor is packed: [image][row][column][channel], with room for a multiple of four
 * channels in each pixel. The spare ones hold anything. Four channels are a slice. */
#ifndef LW_METAL_JOB_H
#define LW_METAL_JOB_H

#ifndef __METAL_VERSION__
#include "kernels/axis.h"
#endif

enum {
  LW_METAL_THREADS = 64, /* in every threadgroup */
  LW_METAL_TILE = 2,     /* outputs along the side of a Winograd tile */
  /* One threadgroup's block of a matrix product, and how much of the sum it stages at a time. */
  LW_METAL_BLOCK_TILES = 32,
  LW_METAL_BLOCK_SLICES = 8,
  LW_METAL_BLOCK_DEPTH = 4, /* in slices */
  LW_METAL_STAGED_SLICES =
      (LW_METAL_BLOCK_TILES + 4 * LW_METAL_BLOCK_SLICES) * LW_METAL_BLOCK_DEPTH,
};

typedef struct {
  lw_axis axis[2];
  int32_t threads;                     /* that have work; the last threadgroup may hold more */
  int32_t groups;                      /* 1 for depthwise convolution and pooling */
  int32_t inputs, outputs;             /* channels of one group */
  int32_t input_slices, output_slices; /* the same in fours, rounded up */
  int32_t first_tile, tiles;           /* of the batch, in this pass of Winograd */
  int32_t plane;          /* packing: elements between the caller's neighbouring channels */
  int32_t counts_padding; /* averages */
  float unevenness_limit; /* of a Winograd tile */
  float lowest, highest;  /* of the activation */
} lw_metal_job;

static inline int32_t lw_slices(int32_t channels) { return lw_divide_up(channels, 4); }

#endif
