/* Lists of numbers: a range, and the coordinates of what is not zero. */
#include "cpu/index/elements.h"
#include "cpu/operators.h"

#include <string.h>

typedef struct {
  lw_op op;
  lw_tensor_type type; /* of the range, or of the tensor to search */
} list;

static void run_range(const lw_op *base, const lw_buffers *buffers, int32_t task) {
  (void)task;
  const lw_tensor_type *type = &((const list *)base)->type;
  const void *start = buffers->inputs[0], *step = buffers->inputs[1];
  for (int32_t i = 0; i < type->shape[0]; i++) {
    if (type->dtype == LW_FLOAT32) {
      ((float *)buffers->outputs[0])[i] =
          (float)(*(const float *)start + (double)i * *(const float *)step);
    } else {
      lw_set_integer(buffers->outputs[0], type->dtype, i,
                     (uint64_t)lw_key_at(start, type->dtype, 0) +
                         (uint64_t)i * (uint64_t)lw_key_at(step, type->dtype, 0));
    }
  }
}

static void run_non_zero(const lw_op *base, const lw_buffers *buffers, int32_t task) {
  (void)task;
  const lw_tensor_type *type = &((const list *)base)->type;
  const int32_t elements = lw_elements(type);
  int64_t *coordinates = buffers->outputs[0];
  int32_t found = 0;
  if (elements > 0)
    memset(coordinates, 0, (size_t)(lw_max(type->rank, 1) * elements) * sizeof *coordinates);
  for (int32_t i = 0; i < elements; i++) {
    if (lw_key_at(buffers->inputs[0], type->dtype, i) == 0) continue;
    for (int32_t axis = type->rank - 1, rest = i; axis >= 0; axis--)
      coordinates[axis * elements + found] = lw_take_digit(&rest, type->shape[axis]);
    found++;
  }
  *(int32_t *)buffers->outputs[1] = found;
}

lw_status lw_lower_list(const lw_lowering *job) {
  const bool is_range = job->node->kind == LW_OP_RANGE;
  list *op = lw_add_op(job, sizeof *op, 0);
  if (!op) return job->graph->status;
  op->type = (is_range ? job->node->outputs : job->node->inputs)[0]->type;
  op->op.run = is_range ? run_range : run_non_zero;
  lw_cut_into_tasks(job, &op->op, 1, 8 * (float)lw_elements(&op->type));
  return LW_OK;
}
