/* A tile is a few neighbouring outputs of one row, for one vector of channels, held in registers so
 * that each input is loaded once. Depthwise convolution and pooling supply tile functions, and
 * lw_sweep_tiles covers a block with them. */
#ifndef LW_TILES_H
#define LW_TILES_H

#include "kernels/isa.h"

/* Tiles of one width that follow each other along a row. */
typedef struct {
  const float *input; /* the first cell of the first tile that is not padding */
  float *output;
  lw_range rows;                 /* the window's rows that are not padding */
  int32_t skip_left, skip_right; /* columns of padding; only a run of one tile has any */
  int32_t tiles;
} lw_run;

/* Computes a run for every channel. Returns false if its results cannot be trusted. */
typedef bool lw_tile_function(const lw_block *block, const lw_run *run);

typedef struct {
  int32_t width;
  lw_tile_function *function;
} lw_tile;

/* How many columns at either end a tile can skip. `kernel` is 0 if it is not a constant. */
INLINE int tile_reach(int kernel, int width) { return width == 1 ? kernel : kernel / 2; }

/* Whether column `index` of a tile's `span` is input. Inner columns need no test. */
INLINE bool is_input(int index, int span, int reach, int32_t skip_left, int32_t skip_right) {
  return (index >= reach || index >= skip_left) &&
         (span - 1 - index >= reach || span - 1 - index >= skip_right);
}

/* `tiles` runs from the widest down to width 1, all for the same `kernel` as in tile_reach.
 * Returns false as soon as a tile does. */
bool lw_sweep_tiles(const lw_block *block, const lw_tile *tiles, int32_t kernel);

#endif
