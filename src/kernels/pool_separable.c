/* Pooling with any window: down the rows into scratch, then along them. Both passes read memory
 * as flat runs of floats, so they suit any number of channels. */
#include "kernels/reduction.h"

#include <math.h>

enum { WIDEST_CHUNK = 8, LONGEST_SUM = 512 };

/* For each of `repeats` runs: output[i] = the reduction of input[i + t * tap_step] over the taps.
 */
typedef struct {
  const float *input;
  float *output;
  size_t length, tap_step, input_step, output_step;
  int32_t taps, repeats;
  float scale; /* of a sum */
} pass;

INLINE void store_cells(bool single, float *to, vec value) {
  if (single) {
    *to = vec_first(value);
  } else {
    vec_store(to, value);
  }
}

/* Reduces `count` adjacent vectors, except that the last lies `last` floats after the first. */
INLINE void reduce_taps(reduction how, bool single, int count, size_t last, const float *cell,
                        size_t tap_step, int32_t taps, vec *results) {
  UNROLLED
  for (int i = 0; i < count; i++) {
    results[i] = load_cells(single, cell + (i == count - 1 ? last : (size_t)i * LANES));
  }
  while (--taps > 0) {
    cell = lw_from(cell, tap_step);
    UNROLLED
    for (int i = 0; i < count; i++) {
      const vec value = load_cells(single, cell + (i == count - 1 ? last : (size_t)i * LANES));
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
  for (int32_t repeats = job->repeats; repeats > 0; repeats--) {
    size_t at = 0;
    do {
      vec results[WIDEST_CHUNK];
      reduce_taps(how, single, count, last, lw_from(input, at), tap_step, taps, results);
      float *to = lw_to(output, at);
      UNROLLED
      for (int i = 0; i < count; i++) {
        if (how == SUM) results[i] = vec_mul(results[i], vec_splat(job->scale));
        store_cells(single, to + (i == count - 1 ? last : (size_t)i * LANES), results[i]);
      }
      at += chunk;
    } while (at < bytes);
    input = lw_from(input, job->input_step);
    output = lw_to(output, job->output_step);
  }
}

/* Covers the rest of every run with one chunk, whose last vector may overlap earlier floats. */
INLINE void reduce_rest(reduction how, int count, const pass *job, size_t done) {
  const size_t begin = count == 1 ? job->length - LANES : done;
  reduce_chunks(how, false, count, count == 1 ? 0 : job->length - LANES - begin, job, begin,
                job->length);
}

INLINE void reduce(reduction how, const pass *job) {
  const size_t length = job->length, wide = (size_t)WIDEST_CHUNK * LANES, half = wide / 2;
  if (length < LANES) {
    reduce_chunks(how, true, 1, 0, job, 0, length);
    return;
  }
  size_t done = length / wide * wide;
  if (done > 0) reduce_chunks(how, false, WIDEST_CHUNK, wide - LANES, job, 0, done);
  if (length - done >= half) {
    reduce_chunks(how, false, WIDEST_CHUNK / 2, half - LANES, job, done, done + half);
    done += half;
  }
  if (length - done > (size_t)3 * LANES) {
    reduce_rest(how, 4, job, done);
  } else if (length - done > (size_t)2 * LANES) {
    reduce_rest(how, 3, job, done);
  } else if (length - done > LANES) {
    reduce_rest(how, 2, job, done);
  } else if (length > done) {
    reduce_rest(how, 1, job, done);
  }
}

static void reduce_quickly(const pass *job) { reduce(QUICK_MAX, job); }
static void reduce_exactly(const pass *job) { reduce(EXACT_MAX, job); }

static void reduce_sum(const pass *job) { reduce(SUM, job); }

/* Rounding errors grow with the length of a running sum, so a long one is made of two halves.
 * The job is one run of at most a chunk. NOLINTNEXTLINE(misc-no-recursion): at most 20 deep. */
static void sum_by_halves(pass job) {
  float halves[2][WIDEST_CHUNK * LANES];
  if (job.taps > LONGEST_SUM) {
    pass half = job;
    half.scale = 1;
    for (int i = 0; i < 2; i++) {
      half.output = halves[i];
      half.taps = (job.taps + i) / 2;
      sum_by_halves(half);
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
      sum_by_halves(piece);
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

/* Points a pass, which starts at cell 0 and output 0 of `axis`, at one output, and runs it. */
static void run_pass(reduction how, pass job, const lw_block *block, int along, int32_t output,
                     size_t cell_step) {
  const lw_axis *axis = &block->axis[along];
  const lw_range taps = lw_taps(axis, output);
  job.taps = lw_length(taps);
  job.tap_step = cell_step * (size_t)axis->dilation;
  if (job.taps == 0) {
    fill(&job, how == SUM ? 0 : -INFINITY);
    return;
  }
  job.input = lw_from(job.input, (size_t)lw_cell(axis, output, taps.begin) * cell_step);
  join_runs(&job);
  if (how != SUM) {
    (how == QUICK_MAX || QUICK_MAX_KEEPS_NAN ? reduce_quickly : reduce_exactly)(&job);
    return;
  }
  const lw_range counted = block->counts_padding ? lw_inside(output * axis->stride, axis->dilation,
                                                             axis->kernel, axis->padded)
                                                 : taps;
  job.scale = 1.0F / (float)lw_length(counted);
  (job.taps > LONGEST_SUM ? reduce_long_sum : reduce_sum)(&job);
}

/* One row of the block's input, reduced into `output`, which has no gaps. */
static pass row_pass(const lw_block *block, const float *input, float *output) {
  return (pass){.input = input,
                .output = output,
                .length = (size_t)block->channels,
                .repeats = block->axis[LW_X].in,
                .input_step = block->input_step[LW_X],
                .output_step = (size_t)block->channels * sizeof(float)};
}

static void pool_rows(reduction how, const lw_block *block, const float *input, float *output,
                      lw_range rows) {
  const lw_axis *x = &block->axis[LW_X];
  const size_t pixel = (size_t)block->channels * sizeof(float), line = pixel * (size_t)x->in;
  for (int32_t row = rows.begin; row < rows.end; row++) {
    float *to = lw_to(block->scratch, (size_t)(row - rows.begin) * line);
    run_pass(how, row_pass(block, input, to), block, LW_Y, row, block->input_step[LW_Y]);
  }

  /* Outputs with the same taps go together: a row's interior, or a column near an edge. */
  const lw_range interior = lw_interior(x);
  output = lw_to(output, (size_t)rows.begin * block->output_step[LW_Y]);
  pass job = {.length = (size_t)block->channels};
  for (int32_t column = 0; column < x->out; column++) {
    job.input = block->scratch;
    job.output = lw_to(output, (size_t)column * block->output_step[LW_X]);
    if (column != interior.begin || lw_length(interior) < 2) {
      job.repeats = lw_length(rows);
      job.input_step = line;
      job.output_step = block->output_step[LW_Y];
      run_pass(how, job, block, LW_X, column, pixel);
      continue;
    }
    job.repeats = lw_length(interior);
    job.input_step = pixel * (size_t)x->stride;
    job.output_step = block->output_step[LW_X];
    for (int32_t row = rows.begin; row < rows.end; row++) {
      run_pass(how, job, block, LW_X, column, pixel);
      job.input = lw_from(job.input, line);
      job.output = lw_to(job.output, block->output_step[LW_Y]);
    }
    column = interior.end - 1;
  }
}

/* True if any cell of the runs is NaN, and sometimes if one is infinite. */
static bool may_hold_nan(const pass *job) {
  vec sums[4] = {vec_splat(0), vec_splat(0), vec_splat(0), vec_splat(0)};
  const float *run = job->input;
  for (int32_t repeats = job->repeats; repeats > 0;
       repeats--, run = lw_from(run, job->input_step)) {
    const float *cell = run, *end = run + job->length;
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

static void pool_plane(reduction how, const lw_block *block, const float *input, float *output) {
  const lw_axis *y = &block->axis[LW_Y];
  int32_t unscanned = 0, last_nan_row = -1;
  for (int32_t row = 0; row < y->out; row += block->scratch_rows) {
    const lw_range rows = {row, lw_min(row + block->scratch_rows, y->out)};
    const int32_t first = lw_max(lw_cell(y, row, 0), 0);
    const int32_t last = lw_min(lw_cell(y, rows.end - 1, y->kernel - 1), y->in - 1);
    for (unscanned = lw_max(unscanned, first); needs_witness(how) && unscanned <= last;
         unscanned++) {
      pass scan =
          row_pass(block, lw_from(input, (size_t)unscanned * block->input_step[LW_Y]), NULL);
      join_runs(&scan);
      if (may_hold_nan(&scan)) last_nan_row = unscanned;
    }
    pool_rows(last_nan_row >= first ? EXACT_MAX : how, block, input, output, rows);
  }
}

static void pool(reduction how, const lw_block *block) {
  for (size_t plane = 0; plane < (size_t)block->planes; plane++) {
    pool_plane(how, block, lw_from(block->input, plane * block->input_step[LW_CHANNEL]),
               lw_to(block->output, plane * block->output_step[LW_CHANNEL]));
  }
}

void lw_maxpool(const lw_block *block) { pool(QUICK_MAX, block); }
void lw_avgpool(const lw_block *block) { pool(SUM, block); }
