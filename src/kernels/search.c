/* Where lines have their largest floats, with one line to a lane. */
#include "kernels/isa.h"

#include <math.h>

INLINE float_lanes load_lanes(bool are_adjacent, const float *from, const int32_t *starts) {
  if (are_adjacent) return (float_lanes)to_bits(vec_load(from + starts[0]));
  float_lanes values = {0};
  UNROLLED
  for (int lane = 0; lane < LANES; lane++) values[lane] = from[starts[lane]];
  return values;
}

/* All the lines advance together, so that no vector waits on its own last step. */
void lw_find_largest(lw_search *job) {
  const int32_t lines = job->lines, vectors = lw_divide_up(lines, LANES);
  const bool are_adjacent =
      lines % LANES == 0 && job->starts[lines - 1] - job->starts[0] == lines - 1;
  const float_lanes sign = (float_lanes)to_bits(vec_splat(job->sign));
  struct {
    float_lanes value;
    signed_lanes place;
  } best[LW_SEARCHED_LINES / LANES];
  for (int32_t i = 0; i < vectors; i++) {
    best[i].value = (float_lanes)to_bits(vec_splat(-INFINITY));
    best[i].place = (signed_lanes){0};
  }
  signed_lanes place = {0};
  for (int32_t at = 0; at < job->length; at++, place += 1) {
    const float *from = (const float *)((const char *)job->from + at * job->step);
    for (int32_t i = 0; i < vectors; i++) {
      const float_lanes value = load_lanes(are_adjacent, from, job->starts + i * LANES) * sign,
                        held = best[i].value;
      /* NOLINTNEXTLINE(misc-redundant-expression): only NaN differs from itself. */
      const signed_lanes keeps = (value <= held) | (held != held);
      best[i].value = (float_lanes)(((signed_lanes)held & keeps) | ((signed_lanes)value & ~keeps));
      best[i].place = (best[i].place & keeps) | (place & ~keeps);
    }
  }
  for (int32_t i = 0; i < vectors; i++)
    memcpy(job->found + i * LANES, &best[i].place, sizeof place);
}
