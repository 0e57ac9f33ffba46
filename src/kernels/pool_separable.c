/* Pooling with any window: down the rows into scratch, then along them. Both passes read memory
 * as flat runs of floats, so they suit any number of channels. */
#include "kernels/reduce.h"

/* Points a pass, which starts at cell 0 and output 0 of `axis`, at one output, and runs it. */
static void run_pass(reduction how, pass job, const lw_block *block, int along, int32_t output,
                     size_t cell_step) {
  const lw_axis *axis = &block->axis[along];
  const lw_range taps = lw_taps(axis, output);
  job.taps = lw_length(taps);
  job.tap_step = cell_step * (size_t)axis->dilation;
  if (job.taps > 0)
    job.input = lw_from(job.input, (size_t)lw_cell(axis, output, taps.begin) * cell_step);
  if (job.taps > 0 && how == SUM) job.scale = 1 / divisor(block, along, output);
  lw_reduce(how, job);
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
  const lw_axis *y = &block->axis[LW_Y];
  size_t pixel = (size_t)block->channels * sizeof(float), line = pixel * (size_t)x->in;
  const float *reduced = block->scratch;
  if (y->kernel == 1 && lw_length(lw_interior(y)) == y->out) {
    pixel = block->input_step[LW_X];
    line = block->input_step[LW_Y] * (size_t)y->stride;
    reduced = lw_from(input, (size_t)lw_cell(y, rows.begin, 0) * block->input_step[LW_Y]);
  }
  for (int32_t row = rows.begin; row < rows.end && reduced == block->scratch; row++) {
    float *to = lw_to(block->scratch, (size_t)(row - rows.begin) * line);
    run_pass(how, row_pass(block, input, to), block, LW_Y, row, block->input_step[LW_Y]);
  }

  /* Outputs with the same taps go together: a row's interior, or a column near an edge. */
  const lw_range interior = lw_interior(x);
  output = lw_to(output, (size_t)rows.begin * block->output_step[LW_Y]);
  pass job = {.length = (size_t)block->channels};
  for (int32_t column = 0; column < x->out; column++) {
    job.input = reduced;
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

static void pool_plane(reduction how, const lw_block *block, const float *input, float *output) {
  const lw_axis *y = &block->axis[LW_Y];
  int32_t unscanned = 0, last_nan_row = -1;
  for (int32_t row = 0; row < y->out; row += block->scratch_rows) {
    const lw_range rows = {row, lw_min(row + block->scratch_rows, y->out)};
    const int32_t first = lw_max(lw_cell(y, row, 0), 0);
    const int32_t last = lw_min(lw_cell(y, rows.end - 1, y->kernel - 1), y->in - 1);
    for (unscanned = lw_max(unscanned, first); needs_witness(how) && unscanned <= last;
         unscanned++) {
      const pass scan =
          row_pass(block, lw_from(input, (size_t)unscanned * block->input_step[LW_Y]), NULL);
      if (lw_may_hold_nan(scan)) last_nan_row = unscanned;
    }
    pool_rows(last_nan_row >= first ? EXACT_MAX : how, block, input, output, rows);
  }
}

void lw_pool_separably(const lw_block *block) {
  /* Looking for NaN first pays only where each cell is then read several times. */
  const lw_axis *y = &block->axis[LW_Y], *x = &block->axis[LW_X];
  const bool reads_once = y->kernel < 2 * y->stride && x->kernel <= 2 * x->stride;
  const reduction how = first_try(block) == QUICK_MAX && reads_once ? EXACT_MAX : first_try(block);
  for (size_t plane = 0; plane < (size_t)block->planes; plane++) {
    pool_plane(how, block, lw_from(block->input, plane * block->input_step[LW_CHANNEL]),
               lw_to(block->output, plane * block->output_step[LW_CHANNEL]));
  }
}
