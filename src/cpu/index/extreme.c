/* argMax and argMin. The last of equals is the first that a search from the end meets. */
#include "cpu/index/elements.h"
#include "cpu/operators.h"

typedef struct {
  lw_line_op base;
  bool is_minimum, takes_last;
} extreme;

/* Does for integers what the kernel does for floats. */
static void search_integers(lw_search *job, lw_dtype dtype) {
  const int64_t flip = job->sign < 0 ? -1 : 0;
  for (int32_t line = 0; line < job->lines; line++) {
    int64_t best = INT64_MIN;
    job->found[line] = 0;
    for (int32_t at = 0; at < job->length; at++) {
      const char *from = (const char *)job->from + at * job->step;
      const int64_t key = lw_key_at(from, dtype, job->starts[line]) ^ flip;
      if (key <= best) continue;
      best = key;
      job->found[line] = at;
    }
  }
}

static void run_lines(const lw_op *base, const lw_buffers *buffers, int32_t task) {
  const extreme *op = (const extreme *)base;
  const lw_range lines = lw_lines_of_task(&op->base, task);
  const int32_t length = op->base.lines.length, inner = op->base.lines.inner;
  const size_t step = (size_t)inner * lw_element_bytes(op->base.dtype);
  lw_search job = {.from = (const char *)buffers->inputs[0] +
                           (op->takes_last ? (size_t)(length - 1) * step : 0),
                   .length = length,
                   .step = length == 1      ? 0
                           : op->takes_last ? -(ptrdiff_t)step
                                            : (ptrdiff_t)step,
                   .sign = op->is_minimum ? -1.0F : 1.0F};
  int32_t start = lw_line_start(&op->base, lines.begin, length), across = lines.begin % inner;
  for (int32_t first = lines.begin; first < lines.end; first += job.lines) {
    job.lines = lw_min(LW_SEARCHED_LINES, lines.end - first);
    for (int32_t i = 0; i < job.lines; i++) {
      job.starts[i] = start++;
      if (++across < inner) continue;
      across = 0;
      start += (length - 1) * inner;
    }
    if (op->base.dtype == LW_FLOAT32) {
      op->base.kernels->find_largest(&job);
    } else {
      search_integers(&job, op->base.dtype);
    }
    int64_t *to = (int64_t *)buffers->outputs[0] + first;
    for (int32_t i = 0; i < job.lines; i++)
      to[i] = op->takes_last ? length - 1 - job.found[i] : job.found[i];
  }
}

lw_status lw_lower_extreme(const lw_lowering *job) {
  extreme *op = lw_add_line_op(job, sizeof *op, 3);
  if (!op) return job->graph->status;
  op->is_minimum = job->node->kind == LW_OP_ARG_MIN;
  op->takes_last = job->node->attributes->takes_last;
  op->base.op.run = run_lines;
  return LW_OK;
}
