#include "cpu/index/elements.h"
#include "kernels/element.h"

#include <string.h>

int64_t lw_key_at(const void *data, lw_dtype dtype, int32_t index) {
  if (dtype == LW_FLOAT32) {
    enum { INFINITE = 0x7F800000 };
    int32_t bits;
    memcpy(&bits, (const float *)data + index, sizeof bits);
    const int32_t magnitude = bits & INT32_MAX, sign = -(bits < 0);
    return magnitude > INFINITE ? INT32_MAX : (magnitude ^ sign) - sign;
  }
  return lw_read_integer(data, dtype, (size_t)index);
}

void lw_set_integer(void *data, lw_dtype dtype, int32_t index, uint64_t value) {
  lw_write_integer(data, dtype, (size_t)index, (int64_t)value);
}

void *lw_add_line_op(const lw_lowering *job, size_t bytes, float cost) {
  const lw_tensor_type *input = &job->node->inputs[0]->type;
  lw_line_op *op = lw_add_op(job, bytes, 0);
  if (!op) return NULL;
  op->kernels = job->kernels;
  op->dtype = input->dtype;
  op->lines = lw_lines_of(input, job->node->attributes->axis, 1);
  lw_cut_into_tasks(job, &op->op, op->lines.outer * op->lines.inner,
                    cost * (float)lw_elements(input));
  return op;
}
