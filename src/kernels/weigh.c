/* Weighted sums of runs of floats, for resampling. */
#include "kernels/isa.h"

/* The first term is stored and the others are added, so that no pass is spent on zeros. */
INLINE void add_term(bool is_first, const float *from, float weight, size_t bytes, float *to) {
  const vec weights = vec_splat(weight);
  size_t at = 0;
  for (; at + sizeof(vec) <= bytes; at += sizeof(vec)) {
    const vec value = vec_load(lw_from(from, at));
    float *sum = lw_to(to, at);
    vec_store(sum, is_first ? vec_mul(value, weights) : vec_madd(value, weights, vec_load(sum)));
  }
  for (; at < bytes; at += sizeof(float)) {
    const float term = *lw_from(from, at) * weight;
    *lw_to(to, at) = is_first ? term : term + *lw_to(to, at);
  }
}

void lw_weigh(const lw_weighing *job) {
  const size_t bytes = job->length * sizeof(float), taps = job->taps;
  float *to = job->to;
  for (size_t output = 0, tap = 0; output < job->outputs; output++, to = lw_to(to, bytes)) {
    bool is_first = true;
    for (const size_t end = tap + taps; tap < end; tap++) {
      const float weight = job->weights[tap];
      if (weight == 0) continue;
      const size_t run = (size_t)lw_clamp_index(job->indices[tap], job->size);
      if (is_first) {
        add_term(true, lw_from(job->from, run * bytes), weight, bytes, to);
      } else {
        add_term(false, lw_from(job->from, run * bytes), weight, bytes, to);
      }
      is_first = false;
    }
    if (is_first) lw_zero(to, job->length);
  }
}
