/* Winograd's rounding errors grow with every cell times every tap, but a cell at the image's edge
 * meets only some taps. If those are small, as in a shift, a large cell there can swamp sums that
 * it has no part in. This tells which tiles keep the error bound for a filter. */
#ifndef LW_WINOGRAD_GUARD_H
#define LW_WINOGRAD_GUARD_H

#include "graph/filter.h"

/* An input channel's largest tap over the largest that one of its cells meets, at worst. */
float lw_filter_imbalance(const lw_geometry *geometry, const lw_filter *filter);

/* The bound, 1e-4, over the error that one huge cell causes in a tile of `side` x `side` cells. */
static inline float lw_bearable_imbalance(int32_t side) {
  if (side == 4) return 64;
  return side == 6 ? 4 : 3;
}

#endif
