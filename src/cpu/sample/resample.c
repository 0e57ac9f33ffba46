/* Weighted sums along one axis. */
#include "cpu/operators.h"

typedef struct {
  lw_op op;
  const lw_kernels *kernels;
  lw_lines lines;
  int32_t outputs, taps;
} resample;

static void run_rows(const lw_op *base, const lw_buffers *buffers, int32_t task) {
  const resample *op = (const resample *)base;
  const lw_range rows = lw_share(op->lines.outer * op->outputs, task, base->tasks);
  const int32_t size = op->lines.length, inner = op->lines.inner;
  for (int32_t row = rows.begin, count; row < rows.end; row += count) {
    const int32_t first = row % op->outputs;
    count = lw_min(op->outputs - first, rows.end - row);
    op->kernels->weigh(
        &(lw_weighing){.from = (const float *)buffers->inputs[0] + row / op->outputs * size * inner,
                       .to = (float *)buffers->outputs[0] + row * inner,
                       .indices = (const int32_t *)buffers->inputs[1] + first * op->taps,
                       .weights = (const float *)buffers->inputs[2] + first * op->taps,
                       .size = size,
                       .length = (size_t)inner,
                       .outputs = (size_t)count,
                       .taps = (size_t)op->taps,
                       .tap_pitch = 1,
                       .output_pitch = (size_t)op->taps});
  }
}

lw_status lw_lower_resample(const lw_lowering *job) {
  const lw_node *node = job->node;
  resample *op = lw_add_op(job, sizeof *op, 0);
  if (!op) return job->graph->status;
  op->op.run = run_rows;
  op->kernels = job->kernels;
  op->lines = lw_lines_of(&node->inputs[0]->type, node->attributes->axis, 1);
  op->outputs = node->inputs[1]->type.shape[0];
  op->taps = node->inputs[1]->type.shape[1];
  const int32_t rows = op->lines.outer * op->outputs,
                vectors = op->lines.inner / op->kernels->lanes;
  lw_cut_into_tasks(job, &op->op, rows, (float)rows * (float)op->taps * (float)(16 + 3 * vectors));
  return LW_OK;
}
