/* The public API cannot name a Winograd tile, so this reaches inside a plan to force one. */
#ifndef WINOGRAD_TILE_H
#define WINOGRAD_TILE_H

#include "kernels/kernels.h"
#include "reference.h"

/* Every instruction set has these tiles, in this order. */
const lw_winograd *winograd_tile(int32_t index);

/* A float32 convolution that the tile can do, of one square NHWC image with "same" padding. */
spec winograd_spec(int32_t index, int32_t side, int32_t channels, int32_t outputs);

/* As run_job, on a plan that is checked to use that tile. */
void *run_with_tile(const job *work, lw_isa isa, int32_t index);

/* The worst error as a share of what its algorithm's bound names: the magnitude or the reach. */
double worst_share(const job *work, const exact *expected, const float *output);

#endif
