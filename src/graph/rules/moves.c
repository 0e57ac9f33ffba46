/* Operators that only move elements. */
#include "graph/rules.h"

lw_status lw_reshape_rule(lw_call *call) {
  lw_list *shape = &call->attributes->shape;
  const int64_t elements = lw_elements(call->results);
  int64_t known = 1;
  int32_t *unknown = NULL;
  bool fits = true;
  for (int32_t i = 0; i < shape->count; i++) {
    if (shape->at[i] == -1 && !unknown) {
      unknown = &shape->at[i];
    } else {
      fits &= shape->at[i] >= 0;
      known = lw_capped(known * shape->at[i]);
    }
  }
  if (!fits || (unknown ? known == 0 || elements % known != 0 : known != elements)) {
    return LW_REFUSE(call->report, "shape %R does not hold the values of %T", shape->at,
                     shape->count, call->results);
  }
  if (unknown) *unknown = (int32_t)(elements / known);
  lw_set_shape(call->results, shape);
  return LW_OK;
}

lw_status lw_transpose_rule(lw_call *call) {
  const lw_tensor_type *input = &call->inputs[0]->type;
  lw_list *axes = &call->attributes->axes;
  uint32_t seen = 0;
  for (int32_t i = 0; i < axes->count; i++) {
    LW_TRY(lw_check_axis(call->report, input, &axes->at[i]));
    seen |= 1U << axes->at[i];
    call->results->shape[i] = input->shape[axes->at[i]];
  }
  if (axes->count == input->rank && seen + 1 == 1U << input->rank) return LW_OK;
  return LW_REFUSE(call->report, "axes %R must name each axis of shape %T once", axes->at,
                   axes->count, input);
}

static lw_status check_one_for_each_axis(const lw_call *call, const char *what) {
  const lw_list *shape = &call->attributes->shape;
  if (shape->count == call->results->rank) return LW_OK;
  return LW_REFUSE(call->report, "%s %R must have one number for each axis of shape %T", what,
                   shape->at, shape->count, call->results);
}

lw_status lw_slice_rule(lw_call *call) {
  lw_attributes *slice = call->attributes;
  const lw_tensor_type *input = &call->inputs[0]->type;
  LW_TRY(check_one_for_each_axis(call, "a slice's sizes"));
  for (int32_t i = 0; i < input->rank; i++) {
    const int32_t size = slice->shape.at[i], first = slice->before[i];
    if (slice->strides[i] == 0 || size <= 1) slice->strides[i] = 1;
    const int64_t last = first + ((int64_t)size - 1) * slice->strides[i];
    if (size == 0) slice->before[i] = 0;
    if (size > 0 &&
        (first < 0 || first >= input->shape[i] || last < 0 || last >= input->shape[i])) {
      return LW_REFUSE(call->report, "a slice from %d to %D leaves axis %d of shape %T", first,
                       last, i, input);
    }
  }
  lw_set_shape(call->results, &slice->shape);
  return LW_OK;
}

lw_status lw_concat_rule(lw_call *call) {
  const lw_tensor_type *first = &call->inputs[0]->type;
  LW_TRY(lw_check_axis(call->report, first, &call->attributes->axis));
  LW_TRY(lw_check_same_dtypes(call, 0));
  const int32_t axis = call->attributes->axis;
  int64_t total = 0;
  for (int32_t i = 0; i < call->count; i++) {
    lw_tensor_type part = call->inputs[i]->type;
    total += part.shape[axis];
    part.shape[axis] = first->shape[axis];
    if (lw_same_shape(&part, first)) continue;
    return LW_REFUSE(call->report, "shapes %T and %T do not join along axis %d", first,
                     &call->inputs[i]->type, axis);
  }
  return lw_check_size(call->report, "joining", total, &call->results->shape[axis]);
}

lw_status lw_pad_rule(lw_call *call) {
  const lw_attributes *pad = call->attributes;
  LW_TRY(lw_check_same_dtypes(call, 0));
  if (call->count > 1 && lw_elements(&call->inputs[1]->type) != 1)
    return LW_REFUSE(call->report, "pad fills with one value, not shape %T",
                     &call->inputs[1]->type);
  for (int32_t i = 0; i < call->results->rank; i++) {
    int32_t *size = &call->results->shape[i];
    if (pad->before[i] < 0 || pad->after[i] < 0)
      return LW_REFUSE(call->report, "padding must not be negative");
    const int64_t padded = (int64_t)*size + pad->before[i] + pad->after[i];
    if (pad->border != LW_BORDER_CONSTANT && *size == 0 && padded > 0)
      return LW_REFUSE(call->report, "axis %d has no elements to pad with", i);
    LW_TRY(lw_check_size(call->report, "padding", padded, size));
  }
  return LW_OK;
}

lw_status lw_expand_rule(lw_call *call) {
  lw_tensor_type wanted = {0};
  lw_set_shape(&wanted, &call->attributes->shape);
  LW_TRY(lw_broadcast(call->report, call->results, &wanted));
  call->attributes->shape = lw_shape_of(call->results);
  return LW_OK;
}

lw_status lw_tile_rule(lw_call *call) {
  const lw_list *repeats = &call->attributes->shape;
  LW_TRY(check_one_for_each_axis(call, "repeats"));
  for (int32_t i = 0; i < repeats->count; i++) {
    int32_t *size = &call->results->shape[i];
    if (repeats->at[i] < 0) return LW_REFUSE(call->report, "repeats must not be negative");
    LW_TRY(lw_check_size(call->report, "tiling", (int64_t)*size * repeats->at[i], size));
  }
  return LW_OK;
}
