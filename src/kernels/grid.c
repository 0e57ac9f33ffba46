/* The pixels and weights behind the places of a sampling grid, with one place to a lane. */
#include "kernels/isa.h"

typedef struct {
  signed_lanes cells[LW_WIDEST_GRID_TAPS];
  float_lanes weights[LW_WIDEST_GRID_TAPS];
} axis_taps;

INLINE signed_lanes either(signed_lanes mask, signed_lanes a, signed_lanes b) {
  return (a & mask) | (b & ~mask);
}

INLINE signed_lanes least(signed_lanes a, signed_lanes b) { return either(a < b, a, b); }

/* A mirror stands on the outer cells if corners align, and otherwise half a cell further out. */
INLINE signed_lanes reflect(signed_lanes cell, int32_t size, bool aligns) {
  const int32_t period = lw_max(2 * (size - aligns), 1), gap = !aligns;
  const signed_lanes phase = either(cell < 0, -cell - gap, cell) % period;
  return least(phase, period - gap - phase);
}

static void locate(const lw_grid *job, vec coordinates, int32_t size, axis_taps *taps) {
  const signed_lanes zeros = {0};
  const float_lanes ones = (float_lanes)zeros + 1, far = ones * 0x1p30F;
  float_lanes place = to_lanes(coordinates) + 1;
  place = (place * (float)(size - job->aligns) - (float)!job->aligns) * 0.5F;
  /* NaN lies before everything. */
  const signed_lanes bound = either(place > 0, (signed_lanes)far, (signed_lanes)-far);
  place = (float_lanes)either((place > -far) & (place < far), (signed_lanes)place, bound);
  signed_lanes cell = __builtin_convertvector(place, signed_lanes);
  cell += __builtin_convertvector(cell, float_lanes) > place;
  const float_lanes past = place - __builtin_convertvector(cell, float_lanes), rest = 1 - past;

  float_lanes *weights = taps->weights;
  if (job->side == 1) {
    cell -= (past > 0.5F) | ((past == 0.5F) & -(cell & 1));
    weights[0] = ones;
  } else if (job->side == 2) {
    weights[0] = rest;
    weights[1] = past;
  } else {
    const float a = -0.75F;
    cell -= 1;
    weights[0] = a * past * rest * rest;
    weights[1] = ((a + 2) * past - (a + 3)) * past * past + 1;
    weights[2] = ((a + 2) * rest - (a + 3)) * rest * rest + 1;
    weights[3] = a * rest * past * past;
  }
  for (int32_t i = 0; i < job->side; i++, cell += 1) {
    taps->cells[i] = job->border == LW_BORDER_REFLECT ? reflect(cell, size, job->aligns)
                                                      : least(cell & (cell > 0), zeros + size - 1);
    if (job->border == LW_BORDER_CONSTANT)
      weights[i] = (float_lanes)((signed_lanes)weights[i] & (taps->cells[i] == cell));
  }
}

void lw_find_grid_taps(const lw_grid *job, int32_t count, lw_grid_block *block) {
  for (int32_t first = 0; first < count; first += LANES) {
    const vec low = vec_load(block->places + 2 * first),
              high = vec_load(block->places + 2 * first + LANES);
    axis_taps columns, rows;
    locate(job, vec_evens(low, high), job->size[LW_X], &columns);
    locate(job, vec_odds(low, high), job->size[LW_Y], &rows);
    for (int32_t y = 0, tap = 0; y < job->side; y++) {
      for (int32_t x = 0; x < job->side; x++, tap++) {
        const signed_lanes pixels = rows.cells[y] * job->size[LW_X] + columns.cells[x];
        const float_lanes weights = rows.weights[y] * columns.weights[x];
        memcpy(&block->pixels[tap * LW_GRID_PLACES + first], &pixels, sizeof pixels);
        memcpy(&block->weights[tap * LW_GRID_PLACES + first], &weights, sizeof weights);
      }
    }
  }
}
