/* Reductions. Sums, means and maxima of floats are pooling, with the reduced axes as the window. */
#include "cpu/channelwise/channelwise.h"
#include "cpu/copy/copy.h"
#include "cpu/map/integers.h"
#include "cpu/operators.h"

#include <math.h>

typedef struct {
  lw_op op;
  const lw_kernels *kernels;
  lw_lines lines;
  lw_dtype dtype;
  lw_operator step;
  int64_t start;
} plain_reduction;

static void run_plainly(const lw_op *base, const lw_buffers *buffers, int32_t task) {
  const plain_reduction *op = (const plain_reduction *)base;
  const size_t element = lw_element_bytes(op->dtype), inner = (size_t)op->lines.inner;
  const lw_range results = lw_share(op->lines.outer * op->lines.inner, task, base->tasks);
  for (size_t at = (size_t)results.begin; at < (size_t)results.end; at++) {
    const size_t first = at / inner * inner * (size_t)op->lines.length + at % inner;
    int64_t total = op->start, next;
    float product = 1;
    for (size_t i = 0; i < (size_t)op->lines.length; i++) {
      const float *cell = lw_from(buffers->inputs[0], (first + i * inner) * element);
      if (op->dtype == LW_FLOAT32) {
        product *= *cell;
      } else {
        op->kernels->convert(cell, op->dtype, &next, LW_INT64, 1);
        total = lw_apply_to_integers(op->step, total, next, 0);
      }
    }
    const bool is_float = op->dtype == LW_FLOAT32;
    op->kernels->convert(is_float ? (void *)&product : &total, is_float ? LW_FLOAT32 : LW_INT64,
                         (char *)buffers->outputs[0] + at * element, op->dtype, 1);
  }
}

static int64_t largest_of(lw_dtype dtype) {
  static const int64_t largest[LW_DTYPES] = {[LW_INT8] = INT8_MAX,
                                             [LW_UINT8] = UINT8_MAX,
                                             [LW_INT32] = INT32_MAX,
                                             [LW_INT64] = INT64_MAX,
                                             [LW_BOOL] = 1};
  return largest[dtype];
}

static lw_status lower_plainly(const lw_lowering *job, lw_lines lines) {
  const lw_operator kind = job->node->kind;
  const lw_dtype dtype = job->node->outputs[0]->type.dtype;
  plain_reduction *op = lw_add_op(job, sizeof *op, 0);
  if (!op) return job->graph->status;
  const bool is_signed = dtype != LW_UINT8 && dtype != LW_BOOL;
  *op = (plain_reduction){{.run = run_plainly}, job->kernels, lines, dtype, LW_OP_ADD, 0};
  if (kind == LW_OP_REDUCE_PRODUCT) op->step = LW_OP_MUL, op->start = 1;
  if (kind == LW_OP_REDUCE_MIN) op->step = LW_OP_MINIMUM, op->start = largest_of(dtype);
  if (kind == LW_OP_REDUCE_MAX)
    op->step = LW_OP_MAXIMUM, op->start = is_signed ? -largest_of(dtype) - 1 : 0;
  const int32_t results = lines.outer * lines.inner;
  lw_cut_into_tasks(job, &op->op, results, 20 * (float)results * (float)lines.length);
  return LW_OK;
}

lw_status lw_lower_reduction(const lw_lowering *job) {
  const lw_node *node = job->node;
  const lw_tensor_type *input = &node->inputs[0]->type;
  const lw_lines lines = lw_lines_of(input, node->attributes->axis, node->attributes->count);
  if (input->dtype != LW_FLOAT32 || node->kind == LW_OP_REDUCE_PRODUCT)
    return lower_plainly(job, lines);
  const lw_pooling pooling = node->kind == LW_OP_REDUCE_SUM    ? LW_SUM
                             : node->kind == LW_OP_REDUCE_MEAN ? LW_AVERAGE
                                                               : LW_MAXIMUM;
  if (lines.length == 0)
    return lw_add_fill(job, node->outputs[0],
                       pooling == LW_SUM       ? 0
                       : pooling == LW_AVERAGE ? NAN
                                               : -INFINITY);

  /* Pooling goes down the rows first, so long rows give it the most to do at once. */
  const int32_t first = input->shape[node->attributes->axis];
  const int32_t height = lines.inner == 1 && first == lines.length ? 1 : first;
  const lw_geometry geometry = {
      .layout = LW_LAYOUT_NHWC,
      .batch = lines.outer,
      .channels = lines.inner,
      .output_channels = lines.inner,
      .input_pitch = lines.inner,
      .output_pitch = lines.inner,
      .axis = {lw_whole_axis(height), lw_whole_axis(lines.length / height)},
      .clamp = lw_full_clamp((lw_clamp){0})};
  return lw_add_pooling(job, geometry, pooling);
}
