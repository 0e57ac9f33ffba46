#include "kernels/reduce.h"

enum { WIDEST_CHUNK = 8, MOST_STREAMS = 8 };

INLINE void store_cells(bool single, float *to, vec value) {
  if (single) {
    *to = vec_first(value);
  } else {
    vec_store(to, value);
  }
}

/* Reduces `count` adjacent vectors, except that the last lies `last` floats after the first. */
INLINE void reduce_taps(reduction how, bool single, int count, size_t last, const float *cell,
                        size_t tap_step, int32_t taps, const float *earlier, vec *results) {
  UNROLLED
  for (int i = 0; i < count; i++) {
    results[i] = load_cells(
        how, single, (earlier ? earlier : cell) + (i == count - 1 ? last : (size_t)i * LANES));
  }
  if (!earlier) cell = lw_from(cell, tap_step), taps--;
  for (; taps > 0; taps--, cell = lw_from(cell, tap_step)) {
    UNROLLED
    for (int i = 0; i < count; i++) {
      const vec value = load_cells(how, single, cell + (i == count - 1 ? last : (size_t)i * LANES));
      results[i] = combine(how, results[i], value);
    }
  }
}

/* Covers floats [begin, end) of every run in chunks of `count` vectors. */
INLINE void reduce_chunks(reduction how, bool single, int count, size_t last, const pass *job,
                          size_t begin, size_t end) {
  const float *input = job->input + begin;
  float *output = job->output + begin;
  const size_t tap_step = job->tap_step, bytes = (end - begin) * sizeof(float);
  const size_t chunk = (single ? 1 : (size_t)count * LANES) * sizeof(float);
  const int32_t taps = job->taps;
  const bool accumulates = how == SUM && job->accumulates;
  for (int32_t repeats = job->repeats; repeats > 0; repeats--) {
    size_t at = 0;
    do {
      vec results[WIDEST_CHUNK];
      float *to = lw_to(output, at);
      reduce_taps(how, single, count, last, lw_from(input, at), tap_step, taps,
                  accumulates ? to : NULL, results);
      UNROLLED
      for (int i = 0; i < count; i++) {
        store_cells(single, to + (i == count - 1 ? last : (size_t)i * LANES),
                    finish(how, results[i], vec_splat(job->scale)));
      }
      at += chunk;
    } while (at < bytes);
    input = lw_from(input, job->input_step);
    output = lw_to(output, job->output_step);
  }
}

INLINE void reduce(reduction how, const pass *job) {
  const size_t length = job->length, wide = (size_t)WIDEST_CHUNK * LANES, half = wide / 2;
  if (how != HALF_MAX && length < LANES) {
    reduce_chunks(how, true, 1, 0, job, 0, length);
    return;
  }
  /* The rarer reductions do without some sizes of chunk, to keep modules small. */
  const bool is_common = how == QUICK_MAX || how == SUM;
  size_t done = is_common ? length / wide * wide : 0;
  if (done > 0) reduce_chunks(how, false, WIDEST_CHUNK, wide - LANES, job, 0, done);
  if (length - done >= half) {
    reduce_chunks(how, false, WIDEST_CHUNK / 2, half - LANES, job, done, length / half * half);
    done = length / half * half;
  }
  if (is_common && length - done > (size_t)2 * LANES) {
    reduce_chunks(how, false, 2, LANES, job, done, done + (size_t)2 * LANES);
    done += (size_t)2 * LANES;
  }
  if (is_common && length - done > LANES) {
    reduce_chunks(how, false, 2, length - LANES - done, job, done, length);
    return;
  }
  for (; done < length; done += LANES) {
    const size_t begin = done < length - LANES ? done : length - LANES;
    reduce_chunks(how, false, 1, 0, job, begin, begin + LANES);
  }
}

static void reduce_quickly(const pass *job) { reduce(QUICK_MAX, job); }
static void reduce_exactly(const pass *job) { reduce(EXACT_MAX, job); }

static void reduce_halves(const pass *job) { reduce(HALF_MAX, job); }
static void reduce_sum(const pass *job) { reduce(SUM, job); }

/* A long sum is made of two shorter ones.
 * The job is one run of at most a chunk. NOLINTNEXTLINE(misc-no-recursion): at most 20 deep. */
static void sum_by_parts(pass job) {
  float halves[2][WIDEST_CHUNK * LANES];
  if (job.taps > LONGEST_SUM) {
    pass half = job;
    half.scale = 1;
    for (int i = 0; i < 2; i++) {
      half.output = halves[i];
      half.taps = (job.taps + i) / 2;
      sum_by_parts(half);
      half.input = lw_from(half.input, (size_t)half.taps * job.tap_step);
    }
    job.input = halves[0];
    job.tap_step = sizeof halves[0];
    job.taps = 2;
  }
  reduce_sum(&job);
}

static void reduce_long_sum(const pass *job) {
  const size_t chunk = (size_t)WIDEST_CHUNK * LANES;
  pass piece = *job;
  piece.repeats = 1;
  for (size_t run = 0; run < (size_t)job->repeats; run++) {
    for (size_t at = 0; at < job->length; at += chunk) {
      piece.input = lw_from(job->input, run * job->input_step) + at;
      piece.output = lw_to(job->output, run * job->output_step) + at;
      piece.length = job->length - at < chunk ? job->length - at : chunk;
      sum_by_parts(piece);
    }
  }
}

static void fill(const pass *job, float value) {
  for (size_t run = 0; run < (size_t)job->repeats; run++) {
    float *output = lw_to(job->output, run * job->output_step);
    for (size_t i = 0; i < job->length; i++) output[i] = value;
  }
}

/* Runs that touch, in the input as in the output, become one. */
static void join_runs(pass *job) {
  const size_t bytes = job->length * sizeof(float);
  if (job->input_step != bytes || job->output_step != bytes) return;
  job->length *= (size_t)job->repeats;
  job->repeats = 1;
}

/* Processors fetch ahead along only so many runs at once, so long ones are summed in batches. */
static void reduce_in_batches(pass job) {
  const float scale = job.scale;
  for (int32_t left = job.taps; left > 0; left -= job.taps, job.accumulates = true) {
    job.taps = lw_divide_up(left, lw_divide_up(left, MOST_STREAMS));
    job.scale = job.taps == left ? scale : 1;
    reduce_sum(&job);
    job.input = lw_from(job.input, (size_t)job.taps * job.tap_step);
  }
}

void lw_reduce(reduction how, pass job) {
  join_runs(&job);
  const bool is_streamed = job.length >= 512 && job.length % LANES == 0;
  if (job.taps == 0) {
    fill(&job, identity(how));
  } else if (how == HALF_MAX) {
    reduce_halves(&job);
  } else if (how != SUM) {
    (how == QUICK_MAX || QUICK_MAX_KEEPS_NAN ? reduce_quickly : reduce_exactly)(&job);
  } else if (job.taps > LONGEST_SUM) {
    reduce_long_sum(&job);
  } else if (is_streamed) {
    reduce_in_batches(job);
  } else {
    reduce_sum(&job);
  }
}

bool lw_may_hold_nan(pass job) {
  join_runs(&job);
  vec sums[4] = {vec_splat(0), vec_splat(0), vec_splat(0), vec_splat(0)};
  const float *run = job.input;
  for (int32_t repeats = job.repeats; repeats > 0; repeats--, run = lw_from(run, job.input_step)) {
    const float *cell = run, *end = run + job.length;
    for (; end - cell >= 8 * LANES; cell += 8 * LANES) {
      UNROLLED
      for (int i = 0; i < 4; i++) {
        witness_two(&sums[i], vec_load(cell + 2 * i * LANES), vec_load(cell + (2 * i + 1) * LANES));
      }
    }
    for (; end - cell >= LANES; cell += LANES) sums[0] = vec_add(sums[0], vec_load(cell));
    for (; cell < end; cell++) sums[1] = vec_add(sums[1], vec_splat(*cell));
  }
  return vec_any_nan(vec_add(vec_add(sums[0], sums[1]), vec_add(sums[2], sums[3])));
}
