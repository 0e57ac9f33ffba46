/* A tile is a few neighbouring outputs of one row, for one vector of channels, held in registers so
 * that each input is loaded once. */
#ifndef LW_DEPTHWISE_TILES_H
#define LW_DEPTHWISE_TILES_H

#include "kernels/isa.h"

/* Tiles of one width that follow each other along a row. Sizes are in bytes, and are worked out
 * beforehand because engines would work them out again inside the loops. */
typedef struct {
  const float *input; /* the first cell of the first tile that is not padding */
  float *output;
  int32_t tiles;
  int32_t skip_left, skip_right;   /* taps on padding; only a run of one tile has any */
  size_t first_weight, end_weight; /* the window's rows that are not padding, after the bias */
  size_t vector_weights, row_step, last_vector;
  float min[LANES], max[LANES];
} lw_run;

typedef struct {
  int32_t width;
  void (*convolve)(const lw_block *block, const lw_run *run); /* for every channel */
} lw_tile;

/* Tiles from the widest down to width 1, which can skip any taps. The others skip up to `reach`. */
typedef struct {
  const lw_tile *tiles;
  int32_t reach;
} lw_tile_set;

/* The best set for an undilated row, or the set that suits any row. */
lw_tile_set lw_depthwise_tiles(int32_t kernel, int32_t stride, int32_t dilation)
    SYMBOL(depthwise_tiles);

#endif
