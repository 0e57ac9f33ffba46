/* The public API cannot name a Winograd tile, so this reaches inside a plan to force one. */
#ifndef WINOGRAD_TILE_H
#define WINOGRAD_TILE_H

#include "job.h"
#include "kernels/kernels.h"

/* Every instruction set has these tiles, in this order. */
const lw_winograd *winograd_tile(int32_t index);

/* A float32 convolution that the tile can do, of one square NHWC image with "same" padding. */
spec winograd_spec(int32_t index, int32_t side, int32_t channels, int32_t outputs);

/* Checks the job on every instruction set, with that tile unless it is direct. Returns the worst
 * error as a share of what its bound names: the magnitude or the reach. */
double check_everywhere(const job *work, int32_t index);

#endif
