/* Samples an NHWC image where a grid says. A place's taps are found once for all its channels. */
#include "cpu/operators.h"

typedef struct {
  lw_op op;
  const lw_kernels *kernels;
  lw_grid grid;
  int32_t batch, channels, places; /* the last is of one image */
} grid_sample;

static void run_places(const lw_op *base, const lw_buffers *buffers, int32_t task) {
  const grid_sample *op = (const grid_sample *)base;
  const lw_range places = lw_share(op->batch * op->places, task, base->tasks);
  lw_grid_block *block = buffers->scratch;
  lw_weighing job = {.indices = block->pixels,
                     .weights = block->weights,
                     .size = op->grid.size[LW_Y] * op->grid.size[LW_X],
                     .length = (size_t)op->channels,
                     .taps = (size_t)(op->grid.side * op->grid.side),
                     .tap_pitch = LW_GRID_PLACES,
                     .output_pitch = 1};
  op->kernels->zero(block->places, (size_t)2 * LW_GRID_PLACES);
  for (int32_t first = places.begin, count; first < places.end; first += count) {
    count = lw_min(lw_min(op->places - first % op->places, places.end - first), LW_GRID_PLACES);
    job.from = (const float *)buffers->inputs[0] + first / op->places * job.size * op->channels;
    job.to = (float *)buffers->outputs[0] + first * op->channels;
    job.outputs = (size_t)count;
    op->kernels->to_floats[LW_FLOAT32](&(lw_runs){(const float *)buffers->inputs[1] + 2 * first,
                                                  block->places, 2 * job.outputs, 1, 0, 0});
    op->kernels->find_grid_taps(&op->grid, count, block);
    op->kernels->weigh(&job);
  }
}

lw_status lw_lower_grid_sample(const lw_lowering *job) {
  const lw_attributes *attributes = job->node->attributes;
  const int32_t *input = job->node->inputs[0]->type.shape;
  const int32_t side = attributes->interpolation == LW_INTERPOLATION_NEAREST ? 1
                       : attributes->interpolation == LW_INTERPOLATION_CUBIC ? LW_WIDEST_GRID_TAPS
                                                                             : 2;
  grid_sample *op = lw_add_op(job, sizeof *op, 0);
  if (!op) return job->graph->status;
  op->op.run = run_places;
  op->op.scratch_bytes = sizeof(lw_grid_block);
  op->kernels = job->kernels;
  op->grid = (lw_grid){
      {input[1], input[2]}, side, attributes->border, attributes->corners == LW_CORNERS_ALIGN};
  op->batch = input[0];
  op->channels = input[3];
  op->places = lw_count(job->node->outputs[0]->type.shape + 1, 2);
  const int32_t places = op->batch * op->places, vectors = op->channels / op->kernels->lanes;
  lw_cut_into_tasks(job, &op->op, places,
                    (float)places * (float)(side * side) * (float)(20 + 3 * vectors));
  return LW_OK;
}
