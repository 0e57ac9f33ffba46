/* Operators that go through their input in order, most of them to find some of its elements. */
#include "graph/rules.h"

static double heap_depth(int32_t entries) { return 32 - __builtin_clz((uint32_t)entries | 1); }

lw_status lw_one_axis_rule(lw_call *call) {
  call->attributes->count = 1;
  return lw_lines_rule(call);
}

/* The node keeps the axis. */
lw_status lw_extreme_rule(lw_call *call) {
  LW_TRY(lw_one_axis_rule(call));
  const int32_t axis = call->attributes->axis;
  if (call->results->shape[axis] == 0)
    return LW_REFUSE(call->report, "axis %d has no elements to choose from", axis);
  call->results->shape[axis] = 1;
  call->results->dtype = LW_INT64;
  return LW_OK;
}

lw_status lw_top_k_rule(lw_call *call) {
  lw_tensor_type *values = call->results, *indices = values + 1;
  LW_TRY(lw_check_axis(call->report, values, &call->attributes->axis));
  const int32_t axis = call->attributes->axis, count = call->attributes->count;
  LW_TRY(lw_check_choice(call->report, "k", count, values->shape[axis]));
  call->operations = lw_elements(values) * heap_depth(count);
  values->shape[axis] = indices->shape[axis] = count;
  indices->dtype = LW_INT64;
  return LW_OK;
}

static void give_list(lw_call *call, int32_t rows, int32_t columns) {
  call->results[0] = (lw_tensor_type){.shape = {rows, columns}, .dtype = LW_INT64, .rank = 2};
  call->results[1] = (lw_tensor_type){.dtype = LW_INT32};
}

lw_status lw_non_zero_rule(lw_call *call) {
  give_list(call, lw_max(call->results->rank, 1), lw_elements(call->results));
  return LW_OK;
}

/* At worst, each box is compared with all that its class keeps. */
lw_status lw_suppression_rule(lw_call *call) {
  const int32_t *boxes = call->inputs[0]->type.shape, *scores = call->inputs[1]->type.shape;
  lw_attributes *attributes = call->attributes;
  LW_TRY(lw_check_input(call, 0, "boxes", LW_FLOAT32, (int32_t[]){-1, -1, 4}, 3));
  LW_TRY(lw_check_input(call, 1, "scores", LW_FLOAT32, (int32_t[]){boxes[0], -1, boxes[1]}, 3));
  LW_TRY(lw_check_choice(call->report, "the count of boxes", attributes->count, INT32_MAX));
  if (!(attributes->alpha >= 0 && attributes->alpha <= 1))
    return LW_REFUSE(call->report, "the IoU threshold must be from 0 to 1");
  attributes->count = lw_min(attributes->count, boxes[1]);
  call->operations = lw_count(scores, 3) * (attributes->count + heap_depth(boxes[1]));
  give_list(call, lw_count(scores, 2) * attributes->count, 3);
  return LW_OK;
}
