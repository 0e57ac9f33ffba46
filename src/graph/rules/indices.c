/* Operators that read or write where a tensor of indices says. */
#include "graph/rules.h"

lw_status lw_check_indices(const lw_call *call, int32_t index) {
  const lw_dtype dtype = call->inputs[index]->type.dtype;
  if (dtype == LW_INT32 || dtype == LW_INT64) return LW_OK;
  return LW_REFUSE(call->report, "indices must have dtype int32 or int64, not %s",
                   lw_dtype_names[dtype]);
}

static lw_status refuse_indices(const lw_call *call) {
  return LW_REFUSE(call->report, "indices of shape %T cannot index shape %T",
                   &call->inputs[1]->type, &call->inputs[0]->type);
}

/* The first `count` axes are a batch. The input's axes `replaced` give way to those of the indices
 * from there to `end`. */
static lw_status replace_axes(lw_call *call, lw_range replaced, int32_t end) {
  const lw_tensor_type *input = &call->inputs[0]->type, *indices = &call->inputs[1]->type;
  const int32_t batch = call->attributes->count;
  LW_TRY(lw_check_indices(call, 1));
  lw_list shape = {.count = input->rank - lw_length(replaced) + end - batch};
  if (shape.count > LW_MAX_RANK)
    return lw_fail(call->report, LW_UNSUPPORTED, "tensors of rank %d", shape.count);
  for (int32_t i = 0; i < batch; i++) {
    if (input->shape[i] != indices->shape[i]) return refuse_indices(call);
  }
  int32_t *size = shape.at;
  for (int32_t i = 0; i < replaced.begin; i++) *size++ = input->shape[i];
  for (int32_t i = batch; i < end; i++) *size++ = indices->shape[i];
  for (int32_t i = replaced.end; i < input->rank; i++) *size++ = input->shape[i];
  lw_set_shape(call->results, &shape);
  call->operations = lw_elements(indices);
  const bool has_choices = lw_count(input->shape + replaced.begin, lw_length(replaced)) > 0;
  return has_choices || lw_elements(indices) == 0 ? LW_OK : refuse_indices(call);
}

static lw_status check_batch(const lw_call *call, int32_t most) {
  return lw_check_choice(call->report, "the count of batch axes", call->attributes->count, most);
}

lw_status lw_gather_rule(lw_call *call) {
  LW_TRY(lw_check_axis(call->report, call->results, &call->attributes->axis));
  const int32_t axis = call->attributes->axis, rank = call->inputs[1]->type.rank;
  LW_TRY(check_batch(call, lw_min(axis, rank)));
  return replace_axes(call, (lw_range){axis, axis + 1}, rank);
}

lw_status lw_gather_nd_rule(lw_call *call) {
  const lw_tensor_type *indices = &call->inputs[1]->type;
  if (indices->rank == 0) return refuse_indices(call);
  LW_TRY(check_batch(call, indices->rank - 1));
  const int32_t batch = call->attributes->count, end = batch + lw_width(indices);
  if (end > call->results->rank) return refuse_indices(call);
  return replace_axes(call, (lw_range){batch, end}, indices->rank - 1);
}

lw_status lw_gather_elements_rule(lw_call *call) {
  const lw_tensor_type *input = &call->inputs[0]->type, *indices = &call->inputs[1]->type;
  LW_TRY(lw_check_axis(call->report, input, &call->attributes->axis));
  LW_TRY(lw_check_indices(call, 1));
  bool fits = indices->rank == input->rank && (lw_elements(input) > 0 || lw_elements(indices) == 0);
  for (int32_t i = 0; i < input->rank && fits; i++) {
    fits = i == call->attributes->axis || indices->shape[i] <= input->shape[i];
    call->results->shape[i] = indices->shape[i];
  }
  return fits ? LW_OK : refuse_indices(call);
}

/* The updates are like the result of the matching gather. */
lw_status lw_scatter_rule(lw_call *call) {
  const lw_operator reduction = call->attributes->reduction;
  if (reduction != LW_OP_NONE && reduction != LW_OP_ADD && reduction != LW_OP_MUL &&
      reduction != LW_OP_MAXIMUM && reduction != LW_OP_MINIMUM)
    return LW_REFUSE(call->report, "reduction must be none, add, mul, maximum or minimum");
  lw_tensor_type updates = *call->results;
  lw_call gather = *call;
  gather.results = &updates;
  gather.attributes->count = 0;
  LW_TRY(call->kind == LW_OP_SCATTER_ND ? lw_gather_nd_rule(&gather)
                                        : lw_gather_elements_rule(&gather));
  LW_TRY(lw_check_input(call, 2, "updates", updates.dtype, updates.shape, updates.rank));
  call->operations = gather.operations + lw_elements(&updates);
  return LW_OK;
}

lw_status lw_range_rule(lw_call *call) {
  LW_TRY(lw_check_same_dtypes(call, 0));
  if (lw_elements(call->results) != 1 || lw_elements(&call->inputs[1]->type) != 1)
    return LW_REFUSE(call->report, "range takes one start and one step");
  call->results->rank = 1;
  call->results->shape[0] = call->attributes->count;
  return LW_OK;
}
