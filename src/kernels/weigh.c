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

INLINE const float *run_of(const lw_weighing *job, size_t tap) {
  return job->from + (size_t)lw_clamp_index(job->indices[tap], job->size) * job->length;
}

/* The sums of up to three floats, such as a colour's, stay in registers. */
INLINE void weigh_few(const lw_weighing *job, size_t tap, size_t end, float *to) {
  const size_t middle = job->length / 2, last = job->length - 1;
  float sums[3] = {0};
  for (; tap < end; tap += job->tap_pitch) {
    const float weight = job->weights[tap], *from = run_of(job, tap);
    if (weight == 0) continue;
    sums[0] += weight * from[0];
    sums[1] += weight * from[middle];
    sums[2] += weight * from[last];
  }
  to[0] = sums[0];
  to[middle] = sums[1];
  to[last] = sums[2];
}

INLINE void weigh_many(const lw_weighing *job, size_t tap, size_t end, float *to) {
  const size_t bytes = job->length * sizeof(float);
  bool is_first = true;
  for (; tap < end; tap += job->tap_pitch) {
    const float weight = job->weights[tap], *from = run_of(job, tap);
    if (weight == 0) continue;
    if (is_first) {
      add_term(true, from, weight, bytes, to);
    } else {
      add_term(false, from, weight, bytes, to);
    }
    is_first = false;
  }
  if (is_first) lw_zero(to, job->length);
}

void lw_weigh(const lw_weighing *job) {
  const lw_weighing own = *job; /* which no store can then change */
  for (size_t output = 0; output < own.outputs; output++) {
    const size_t first = output * own.output_pitch, end = first + own.taps * own.tap_pitch;
    if (own.length <= 3) {
      weigh_few(&own, first, end, own.to + output * own.length);
    } else {
      weigh_many(&own, first, end, own.to + output * own.length);
    }
  }
}
