/* The operators that are one strided copy, or one for each part. */
#include "cpu/copy/copy.h"
#include "cpu/operators.h"
#include "graph/parts.h"

lw_status lw_lower_transpose(const lw_lowering *job) {
  lw_tensor *from = job->node->inputs[0], *to = job->node->outputs[0];
  lw_copy copy = lw_plain_copy(from, to, &to->type);
  for (int32_t axis = 0; axis < to->type.rank; axis++)
    copy.walk.dimensions[axis].step[LW_SOURCE] =
        lw_step_along(from, job->node->attributes->axes.at[axis]);
  return lw_add_copy(job, &copy);
}

lw_status lw_lower_slice(const lw_lowering *job) {
  const lw_attributes *slice = job->node->attributes;
  lw_tensor *from = job->node->inputs[0], *to = job->node->outputs[0];
  if (lw_is_unstrided(job->node) && lw_lies_at(to, from, slice->before)) return LW_OK;
  lw_copy copy = lw_plain_copy(from, to, &to->type);
  for (int32_t axis = 0; axis < to->type.rank; axis++) {
    int32_t *step = &copy.walk.dimensions[axis].step[LW_SOURCE];
    copy.from_offset += slice->before[axis] * *step;
    *step *= slice->strides[axis];
  }
  return lw_add_copy(job, &copy);
}

lw_status lw_lower_concat(const lw_lowering *job) {
  lw_tensor *whole = job->node->outputs[0];
  const int32_t axis = job->node->attributes->axis;
  int32_t start[LW_MAX_RANK] = {0};
  for (int32_t i = 0; i < job->node->input_count; i++) {
    lw_tensor *part = job->node->inputs[i];
    lw_copy copy = lw_plain_copy(part, whole, &part->type);
    copy.to_offset = start[axis] * lw_step_along(whole, axis);
    if (!lw_lies_at(part, whole, start)) LW_TRY(lw_add_copy(job, &copy));
    start[axis] += part->type.shape[axis];
  }
  return LW_OK;
}

lw_status lw_lower_expand(const lw_lowering *job) {
  lw_tensor *to = job->node->outputs[0];
  const lw_copy copy = lw_plain_copy(job->node->inputs[0], to, &to->type);
  return lw_add_copy(job, &copy);
}

/* Each axis gets a second dimension, for its repeats. */
lw_status lw_lower_tile(const lw_lowering *job) {
  lw_tensor *from = job->node->inputs[0];
  lw_copy copy = lw_plain_copy(from, job->node->outputs[0], &from->type);
  for (int32_t axis = 0; axis < from->type.rank; axis++) {
    const lw_dimension *own = &copy.walk.dimensions[axis];
    copy.walk.dimensions[copy.walk.rank++] =
        (lw_dimension){job->node->attributes->shape.at[axis], {own->size * own->step[LW_RESULT]}};
  }
  return lw_add_copy(job, &copy);
}
