/* Where lines have their largest floats, with one line to a lane. */
#include "kernels/isa.h"

#include <math.h>

INLINE vec load_lanes(bool are_adjacent, const float *from, const int32_t *starts) {
  if (are_adjacent) return vec_load(from + starts[0]);
  float_lanes values = {0};
  UNROLLED
  for (int lane = 0; lane < LANES; lane++) values[lane] = from[starts[lane]];
  return from_bits((word_lanes)values);
}

/* All the lines advance together, so that no vector waits on its own last step. */
void lw_find_largest(lw_search *job) {
  const int32_t lines = job->lines, vectors = lw_divide_up(lines, LANES);
  const bool are_adjacent =
      lines % LANES == 0 && job->starts[lines - 1] - job->starts[0] == lines - 1;
  const vec sign = vec_splat(job->sign);
  vec best[LW_SEARCHED_LINES / LANES],
      places[LW_SEARCHED_LINES / LANES]; /* the last are integers */
  word_lanes place = {0};
  for (int32_t i = 0; i < vectors; i++) {
    best[i] = vec_splat(-INFINITY);
    places[i] = from_bits(place);
  }
  for (int32_t at = 0; at < job->length; at++, place += 1) {
    const float *from = (const float *)((const char *)job->from + at * job->step);
    for (int32_t i = 0; i < vectors; i++) {
      const vec value = vec_mul(load_lanes(are_adjacent, from, job->starts + i * LANES), sign);
      const word_lanes wins = vec_equal(best[i], best[i]) & ~vec_at_most(value, best[i]);
      best[i] = vec_select(wins, value, best[i]);
      places[i] = vec_select(wins, from_bits(place), places[i]);
    }
  }
  for (int32_t i = 0; i < vectors; i++) memcpy(job->found + i * LANES, &places[i], sizeof place);
}
