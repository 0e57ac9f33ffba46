/* Runs one block of a channelwise operator: stage, compute, unstage. */
#include "ops/channelwise.h"

/* A block, and where it lies in the tensors. Its own pointers and steps start out as theirs. */
typedef struct {
  const lw_channelwise *op;
  const float *input; /* the block's image */
  float *output, *scratch;
  lw_range vectors, outputs[2];
} task;

/* How far apart rows and pixels lie when each has `depth` floats. */
static void set_steps(size_t step[2], int32_t width, int32_t depth) {
  step[LW_X] = (size_t)depth;
  step[LW_Y] = (size_t)width * (size_t)depth;
}

/* The task's outputs as a block of the tensors themselves, at their first channel. */
static lw_block locate(const task *job) {
  const lw_channelwise *op = job->op;
  const lw_geometry *geometry = &op->geometry;
  const bool is_planar = geometry->layout == LW_LAYOUT_NCHW;
  lw_block block = {.input = job->input,
                    .output = job->output,
                    .clamp = geometry->clamp,
                    .weights = op->weights + (size_t)job->vectors.begin * op->vector_weights,
                    .scratch = job->scratch + op->kernel_scratch};
  set_steps(block.input_step, geometry->axis[LW_X].in, is_planar ? 1 : geometry->channels);
  set_steps(block.output_step, geometry->axis[LW_X].out, is_planar ? 1 : geometry->output_channels);
  for (int i = LW_Y; i <= LW_X; i++) {
    int32_t first_cell;
    block.axis[i] = lw_slice(&geometry->axis[i], job->outputs[i], &first_cell);
    block.input += (size_t)first_cell * block.input_step[i];
    block.output += (size_t)job->outputs[i].begin * block.output_step[i];
  }
  return block;
}

static void run_adjacent_channels(const task *job) {
  const lw_channelwise *op = job->op;
  const int32_t lanes = op->kernels->lanes, first = job->vectors.begin * lanes;
  lw_block block = locate(job);
  block.channels = lw_min(job->vectors.end * lanes, op->geometry.output_channels) - first;
  block.input += first / op->multiplier;
  block.output += first;
  if (op->route == LW_ROUTE_REPEATED) {
    /* The group may start and end part of the way through one input channel's copies. */
    const int32_t copies = op->multiplier, lead = lw_min(copies - first % copies, block.channels);
    const int32_t whole = (block.channels - lead) / copies, tail = (block.channels - lead) % copies;
    float *to = job->scratch;
    for (int32_t y = 0; y < block.axis[LW_Y].in; y++) {
      const float *from = block.input + (size_t)y * block.input_step[LW_Y];
      for (int32_t x = 0; x < block.axis[LW_X].in; x++) {
        op->kernels->repeat(from, 1, (size_t)lead, to);
        op->kernels->repeat(from + 1, (size_t)whole, (size_t)copies, to + lead);
        to += block.channels;
        if (tail > 0) op->kernels->repeat(from + 1 + whole, 1, (size_t)tail, to - tail);
        from += block.input_step[LW_X];
      }
    }
    block.input = job->scratch;
    set_steps(block.input_step, block.axis[LW_X].in, block.channels);
  }
  op->kernel(&block);
}

/* Rows of `length` floats that lie `step` apart are one long row if nothing comes between. */
static size_t merge_rows(int32_t *rows, size_t length, size_t step) {
  if (length != step) return length;
  length *= (size_t)*rows;
  *rows = 1;
  return length;
}

/* Interleaves the block's input at each lane's offset into every `step`-th float from `to`. */
static void gather(const lw_kernels *kernels, const lw_block *block, const size_t *offsets,
                   float *to, size_t step) {
  int32_t rows = block->axis[LW_Y].in;
  const size_t length = merge_rows(&rows, (size_t)block->axis[LW_X].in * block->input_step[LW_X],
                                   block->input_step[LW_Y]);
  for (size_t row = 0; row < (size_t)rows; row++) {
    const float *from[LW_MAX_LANES];
    for (int32_t lane = 0; lane < kernels->lanes; lane++) {
      from[lane] = block->input + offsets[lane] + row * block->input_step[LW_Y];
    }
    kernels->interleave(from, length, to + row * length * step, step);
  }
}

static void scatter(const lw_kernels *kernels, const lw_block *block, const size_t *offsets,
                    const float *from, size_t step) {
  int32_t rows = block->axis[LW_Y].out;
  const size_t length = merge_rows(&rows, (size_t)block->axis[LW_X].out * block->output_step[LW_X],
                                   block->output_step[LW_Y]);
  for (size_t row = 0; row < (size_t)rows; row++) {
    float *to[LW_MAX_LANES];
    for (int32_t lane = 0; lane < kernels->lanes; lane++) {
      to[lane] = block->output + offsets[lane] + row * block->output_step[LW_Y];
    }
    kernels->deinterleave(from + row * length * step, step, length, to);
  }
}

/* The same block in scratch. */
static lw_block stage(const task *job, const lw_block *block) {
  lw_block staged = *block;
  staged.channels = lw_length(job->vectors) * job->op->kernels->lanes;
  staged.input = job->scratch;
  staged.output = job->scratch + job->op->staged_output;
  set_steps(staged.input_step, block->axis[LW_X].in, staged.channels);
  set_steps(staged.output_step, block->axis[LW_X].out, staged.channels);
  return staged;
}

static size_t input_plane(const lw_channelwise *op, int32_t output_channel) {
  const lw_axis *axis = op->geometry.axis;
  return (size_t)(output_channel / op->multiplier * axis[LW_Y].in * axis[LW_X].in);
}

static size_t output_plane(const lw_channelwise *op, int32_t output_channel) {
  const lw_axis *axis = op->geometry.axis;
  return (size_t)(output_channel * axis[LW_Y].out * axis[LW_X].out);
}

static void run_planes(const task *job) {
  const lw_channelwise *op = job->op;
  const int32_t lanes = op->kernels->lanes;
  const lw_block block = locate(job), staged = stage(job, &block);
  size_t offsets[LW_MAX_LANES];
  for (int32_t vector = job->vectors.begin, at = 0; vector < job->vectors.end; vector++, at += lanes) {
    for (int32_t lane = 0; lane < lanes; lane++) {
      offsets[lane] = input_plane(op, lw_lane_channel(op, vector, lane));
    }
    gather(op->kernels, &block, offsets, job->scratch + at, (size_t)staged.channels);
  }
  op->kernel(&staged);
  for (int32_t vector = job->vectors.begin, at = 0; vector < job->vectors.end; vector++, at += lanes) {
    for (int32_t lane = 0; lane < lanes; lane++) {
      offsets[lane] = output_plane(op, lw_lane_channel(op, vector, lane));
    }
    scatter(op->kernels, &block, offsets, staged.output + at, (size_t)staged.channels);
  }
}

/* Computes `total` outputs along the band axis, of which the task's own are the first lane's. */
static void run_band(const task *job, int32_t total) {
  const lw_channelwise *op = job->op;
  const int along = op->band_axis;
  const size_t lanes = (size_t)op->kernels->lanes;
  const bool is_planar = op->geometry.layout == LW_LAYOUT_NCHW;
  const lw_block block = locate(job), staged = stage(job, &block);
  const int32_t band = block.axis[along].out;
  size_t from[LW_MAX_LANES], to[LW_MAX_LANES];
  for (size_t lane = 0; lane < lanes; lane++) {
    const size_t shift = (size_t)lw_min((int32_t)lane * band, total - band);
    from[lane] = shift * (size_t)block.axis[along].stride * block.input_step[along] +
                 (is_planar ? input_plane(op, job->vectors.begin) : 0);
    to[lane] = shift * block.output_step[along] + (is_planar ? output_plane(op, job->vectors.begin) : 0);
  }
  const size_t copies = is_planar ? 1 : (size_t)op->multiplier;
  for (size_t copy = 0; copy < copies; copy++) {
    gather(op->kernels, &block, from, job->scratch + copy * lanes, copies * lanes);
  }
  op->kernel(&staged);
  scatter(op->kernels, &block, to, staged.output, lanes);
}

/* Lanes share one geometry, so only outputs that read no padding along the band axis are dealt
 * out. For the few others, every lane computes the same. */
static void run_bands(task *job) {
  const int along = job->op->band_axis;
  const lw_range all = job->outputs[along], interior = lw_interior(&job->op->geometry.axis[along]);
  for (int32_t next = all.begin, total; next < all.end; next += total) {
    int32_t band;
    if (next >= interior.begin && next < interior.end) {
      total = lw_min(interior.end, all.end) - next;
      band = lw_divide_up(total, job->op->kernels->lanes);
    } else {
      const int32_t end = next < interior.begin ? lw_min(interior.begin, all.end) : all.end;
      total = band = lw_min(end - next, job->op->extent[along]);
    }
    job->outputs[along] = (lw_range){next, next + band};
    run_band(job, total);
  }
}

static int32_t take_digit(int32_t *number, int32_t base) {
  const int32_t digit = *number % base;
  *number /= base;
  return digit;
}

void lw_run_channelwise(const lw_op *base, const lw_buffers *buffers, int32_t index) {
  const lw_channelwise *op = (const lw_channelwise *)base;
  const lw_geometry *geometry = &op->geometry;
  task job = {.op = op, .scratch = buffers->scratch};

  /* Tasks follow the order of memory. */
  int32_t group = geometry->layout == LW_LAYOUT_NHWC ? take_digit(&index, op->groups) : 0;
  for (int i = LW_X; i >= LW_Y; i--) {
    const bool is_banded = op->route == LW_ROUTE_BANDS && i == op->band_axis;
    const int32_t extent = op->extent[i] * (is_banded ? op->kernels->lanes : 1);
    const int32_t begin = take_digit(&index, op->blocks[i]) * extent;
    job.outputs[i] = (lw_range){begin, lw_min(begin + extent, geometry->axis[i].out)};
  }
  if (geometry->layout == LW_LAYOUT_NCHW) group = take_digit(&index, op->groups);
  job.vectors.begin = (int32_t)((int64_t)group * op->vectors / op->groups);
  job.vectors.end = (int32_t)((int64_t)(group + 1) * op->vectors / op->groups);
  job.input = (const float *)buffers->input + (size_t)index * input_plane(op, geometry->output_channels);
  job.output = (float *)buffers->output + (size_t)index * output_plane(op, geometry->output_channels);

  if (op->route == LW_ROUTE_BANDS) {
    run_bands(&job);
  } else if (op->route == LW_ROUTE_PLANES) {
    run_planes(&job);
  } else {
    run_adjacent_channels(&job);
  }
}
