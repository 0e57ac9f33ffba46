/* Runs one block of a channelwise operator: stage, compute, unstage. */
#include "ops/channelwise.h"
#include "ops/memory.h"

/* A block, and where it lies in the tensors. Its own pointers and steps start out as theirs. */
typedef struct {
  const lw_channelwise *op;
  const float *input; /* the block's image */
  float *output, *scratch;
  lw_range vectors, outputs[2];
} task;

/* How far apart rows and pixels lie when each has `depth` floats. */
static void set_steps(size_t step[2], int32_t width, int32_t depth) {
  step[LW_X] = (size_t)depth * sizeof(float);
  step[LW_Y] = (size_t)width * step[LW_X];
}

/* The task's outputs as a block of the tensors themselves, at their first channel. */
static lw_block locate(const task *job) {
  const lw_channelwise *op = job->op;
  const lw_geometry *geometry = &op->geometry;
  const bool is_planar = geometry->layout == LW_LAYOUT_NCHW;
  lw_block block = {.input = job->input,
                    .output = job->output,
                    .images = 1,
                    .counts_padding = op->counts_padding,
                    .scratch_rows = op->scratch_rows,
                    .clamp = geometry->clamp,
                    .weights = op->weights + (size_t)job->vectors.begin * op->vector_weights,
                    .scratch = lw_to(job->scratch, op->kernel_scratch)};
  set_steps(block.input_step, geometry->axis[LW_X].in, is_planar ? 1 : geometry->channels);
  set_steps(block.output_step, geometry->axis[LW_X].out, is_planar ? 1 : geometry->output_channels);
  for (int i = LW_Y; i <= LW_X; i++) {
    int32_t first_cell;
    block.axis[i] = lw_slice(&geometry->axis[i], job->outputs[i], &first_cell);
    block.input = lw_from(block.input, (size_t)first_cell * block.input_step[i]);
    block.output = lw_to(block.output, (size_t)job->outputs[i].begin * block.output_step[i]);
  }
  return block;
}

static void compute(const lw_channelwise *op, const lw_block *block) {
  op->kernel(block);
  if (block->clamp.enabled && op->kernel != op->kernels->depthwise) op->kernels->clamp(block);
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
    const int32_t copies = op->multiplier,
                  lead = lw_min((copies - first % copies) % copies, block.channels);
    const int32_t whole = (block.channels - lead) / copies, tail = (block.channels - lead) % copies;
    float *to = job->scratch;
    for (int32_t y = 0; y < block.axis[LW_Y].in; y++) {
      const float *from = lw_from(block.input, (size_t)y * block.input_step[LW_Y]);
      for (int32_t x = 0; x < block.axis[LW_X].in; x++) {
        if (lead > 0) op->kernels->repeat(from, 1, (size_t)lead, to);
        op->kernels->repeat(from + (lead > 0), (size_t)whole, (size_t)copies, to + lead);
        to += block.channels;
        if (tail > 0) op->kernels->repeat(from + (lead > 0) + whole, 1, (size_t)tail, to - tail);
        from = lw_from(from, block.input_step[LW_X]);
      }
    }
    block.input = job->scratch;
    set_steps(block.input_step, block.axis[LW_X].in, block.channels);
  }
  compute(op, &block);
}

/* A copy between `vectors` and `rows` rows of `columns` pixels at `base`; offsets are left out. */
static lw_lane_copy lane_copy(const float *base, const size_t *step, int32_t rows, int32_t columns,
                              float *vectors, size_t vector_step) {
  size_t bytes = (size_t)columns * step[LW_X];
  if (bytes == step[LW_Y]) {
    bytes *= (size_t)rows;
    rows = 1;
  }
  return (lw_lane_copy){(void *)base,          {0},     (size_t)rows, step[LW_Y],
                        bytes / sizeof(float), vectors, vector_step};
}

static lw_lane_copy input_copy(const task *job, const lw_block *block, size_t vector_step) {
  return lane_copy(block->input, block->input_step, block->axis[LW_Y].in, block->axis[LW_X].in,
                   job->scratch, vector_step);
}

static lw_lane_copy output_copy(const task *job, const lw_block *block, size_t vector_step) {
  return lane_copy(block->output, block->output_step, block->axis[LW_Y].out, block->axis[LW_X].out,
                   lw_to(job->scratch, job->op->staged_output), vector_step);
}

/* The same block in scratch. */
static lw_block stage(const task *job, const lw_block *block) {
  lw_block staged = *block;
  staged.channels = lw_length(job->vectors) * job->op->kernels->lanes;
  staged.input = job->scratch;
  staged.output = lw_to(job->scratch, job->op->staged_output);
  const size_t bytes = (size_t)staged.channels * sizeof(float);
  const bool is_spaced = job->op->route == LW_ROUTE_PLANES && bytes % LW_CROWDED_PIXEL == 0;
  const int32_t depth = staged.channels + (is_spaced ? LW_CACHE_LINE / (int32_t)sizeof(float) : 0);
  set_steps(staged.input_step, block->axis[LW_X].in, depth);
  set_steps(staged.output_step, block->axis[LW_X].out, depth);
  return staged;
}

static size_t input_plane(const lw_channelwise *op) {
  const lw_axis *axis = op->geometry.axis;
  return (size_t)axis[LW_Y].in * (size_t)axis[LW_X].in * sizeof(float);
}

static size_t output_plane(const lw_channelwise *op) {
  const lw_axis *axis = op->geometry.axis;
  return (size_t)axis[LW_Y].out * (size_t)axis[LW_X].out * sizeof(float);
}

static void run_planar(const task *job) {
  const size_t first = (size_t)job->vectors.begin;
  lw_block block = locate(job);
  block.channels = 1;
  block.images = lw_length(job->vectors);
  block.input_step[LW_IMAGE] = input_plane(job->op);
  block.output_step[LW_IMAGE] = output_plane(job->op);
  block.input = lw_from(block.input, first * block.input_step[LW_IMAGE]);
  block.output = lw_to(block.output, first * block.output_step[LW_IMAGE]);
  compute(job->op, &block);
}

/* Copies each of the task's vectors, whose lanes read one of every `copies` planes. */
static void copy_planes(const task *job, void (*move)(const lw_lane_copy *), lw_lane_copy copy,
                        size_t plane, int32_t copies) {
  const int32_t lanes = job->op->kernels->lanes, last = job->op->geometry.output_channels - 1;
  for (int32_t vector = job->vectors.begin; vector < job->vectors.end; vector++) {
    for (int32_t lane = 0; lane < lanes; lane++) {
      const int32_t channel = lw_min(vector * lanes + lane, last);
      copy.offsets[lane] = (size_t)(copies > 1 ? channel / copies : channel) * plane;
    }
    move(&copy);
    copy.vectors += lanes;
  }
}

static void run_planes(const task *job) {
  const lw_channelwise *op = job->op;
  const lw_block block = locate(job), staged = stage(job, &block);
  const size_t pixel = staged.input_step[LW_X];
  copy_planes(job, op->kernels->interleave, input_copy(job, &block, pixel), input_plane(op),
              op->multiplier);
  compute(op, &staged);
  copy_planes(job, op->kernels->deinterleave, output_copy(job, &block, pixel), output_plane(op), 1);
}

/* Computes `total` outputs along the band axis, of which the task's own are the first lane's. */
static void run_band(const task *job, int32_t total) {
  const lw_channelwise *op = job->op;
  const int along = op->band_axis;
  const int32_t lanes = op->kernels->lanes;
  const bool is_planar = op->geometry.layout == LW_LAYOUT_NCHW;
  const int32_t plane = is_planar ? job->vectors.begin : 0, copies = is_planar ? 1 : op->multiplier;
  const lw_block block = locate(job), staged = stage(job, &block);
  const int32_t band = block.axis[along].out;
  const size_t vector = (size_t)lanes * sizeof(float);
  lw_lane_copy in = input_copy(job, &block, (size_t)copies * vector),
               out = output_copy(job, &block, vector);
  for (int32_t lane = 0; lane < lanes; lane++) {
    const size_t shift = (size_t)lw_min(lane * band, total - band);
    in.offsets[lane] = shift * (size_t)block.axis[along].stride * block.input_step[along] +
                       (size_t)(plane / op->multiplier) * input_plane(op);
    out.offsets[lane] = shift * block.output_step[along] + (size_t)plane * output_plane(op);
  }
  for (int32_t copy = 0; copy < copies; copy++, in.vectors += lanes) op->kernels->interleave(&in);
  compute(op, &staged);
  op->kernels->deinterleave(&out);
}

/* Lanes share one geometry, so only outputs that read no padding along the band axis are dealt
 * out. For the few others, every lane computes the same. */
static void run_bands(task *job) {
  const int along = job->op->band_axis;
  const lw_range all = job->outputs[along], interior = lw_interior(&job->op->geometry.axis[along]);
  for (int32_t next = all.begin, total; next < all.end; next += total) {
    int32_t band;
    if (lw_holds(interior, next)) {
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
    const int32_t extent = lw_task_extent(op, i);
    const int32_t begin = take_digit(&index, op->blocks[i]) * extent;
    job.outputs[i] = (lw_range){begin, lw_min(begin + extent, geometry->axis[i].out)};
  }
  if (geometry->layout == LW_LAYOUT_NCHW) group = take_digit(&index, op->groups);
  job.vectors.begin = (int32_t)((int64_t)group * op->vectors / op->groups);
  job.vectors.end = (int32_t)((int64_t)(group + 1) * op->vectors / op->groups);
  job.input = lw_from(buffers->input, (size_t)index * (size_t)geometry->channels * input_plane(op));
  job.output =
      lw_to(buffers->output, (size_t)index * (size_t)geometry->output_channels * output_plane(op));

  if (op->route == LW_ROUTE_BANDS) {
    run_bands(&job);
  } else if (op->route == LW_ROUTE_PLANAR) {
    run_planar(&job);
  } else if (op->route == LW_ROUTE_PLANES) {
    run_planes(&job);
  } else {
    run_adjacent_channels(&job);
  }
}
