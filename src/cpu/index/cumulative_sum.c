/* Running sums. Floats are added in the same order whether their lines share vectors or not. */
#include "cpu/index/elements.h"
#include "cpu/operators.h"

typedef struct {
  lw_line_op base;
  bool exclusive, reverses;
} cumulative_sum;

static void sum_line(const cumulative_sum *op, const void *from, void *to, int32_t at,
                     int32_t step) {
  const lw_dtype dtype = op->base.dtype;
  float sum = 0;
  uint64_t total = 0;
  for (int32_t left = op->base.lines.length; left > 0; left--, at += step) {
    if (dtype == LW_FLOAT32) {
      const float before = sum;
      sum += ((const float *)from)[at];
      ((float *)to)[at] = op->exclusive ? before : sum;
    } else {
      const uint64_t before = total;
      total += (uint64_t)lw_key_at(from, dtype, at);
      lw_set_integer(to, dtype, at, op->exclusive ? before : total);
    }
  }
}

static void sum_adjacent_lines(const cumulative_sum *op, const float *from, float *to, int32_t step,
                               int32_t count) {
  lw_map add = {.kind = LW_OP_ADD,
                .count = 2,
                .clamp = lw_full_clamp((lw_clamp){0}),
                .from = {to},
                .length = (size_t)count,
                .runs = 1};
  op->base.kernels->zero(to, add.length);
  for (int32_t i = op->exclusive; i < op->base.lines.length; i++) {
    add.from[1] = from + (i - op->exclusive) * step;
    add.to = to + i * step;
    op->base.kernels->map(&add);
    add.from[0] = add.to;
  }
}

static void run_lines(const lw_op *base, const lw_buffers *buffers, int32_t task) {
  enum { FEWEST_FOR_VECTORS = 16 };
  const cumulative_sum *op = (const cumulative_sum *)base;
  const lw_range lines = lw_lines_of_task(&op->base, task);
  const int32_t length = op->base.lines.length, inner = op->base.lines.inner,
                step = op->reverses ? -inner : inner;
  for (int32_t line = lines.begin, count; line < lines.end; line += count) {
    const int32_t at = lw_line_start(&op->base, line, length) + op->reverses * (length - 1) * inner;
    count = lw_min(inner - line % inner, lines.end - line);
    if (op->base.dtype == LW_FLOAT32 && count >= FEWEST_FOR_VECTORS) {
      sum_adjacent_lines(op, (const float *)buffers->inputs[0] + at,
                         (float *)buffers->outputs[0] + at, step, count);
    } else {
      sum_line(op, buffers->inputs[0], buffers->outputs[0], at, step);
      count = 1;
    }
  }
}

lw_status lw_lower_cumulative_sum(const lw_lowering *job) {
  cumulative_sum *op = lw_add_line_op(job, sizeof *op, 2);
  if (!op) return job->graph->status;
  op->exclusive = job->node->attributes->exclusive;
  op->reverses = job->node->attributes->reverses;
  op->base.op.run = run_lines;
  return LW_OK;
}
