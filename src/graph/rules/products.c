/* Matrix products. */
#include "graph/filter.h"
#include "graph/rules.h"

lw_status lw_dense_rule(lw_call *call) {
  const lw_tensor_type *input = &call->inputs[0]->type, *filter = &call->inputs[1]->type;
  lw_filter_layout *order = &call->attributes->filter_layout;
  LW_TRY(lw_check_weights(call, 2));
  if (input->rank == 0) return LW_REFUSE(call->report, "dense needs an input with a dimension");
  const int32_t rows = filter->shape[0], columns = filter->shape[1], inputs = lw_width(input);
  if (!*order && rows == inputs && columns == inputs && inputs > 1)
    return LW_REFUSE(call->report, "a square filter needs filterLayout: 'io' or 'oi'");
  const bool is_io = *order ? *order == LW_FILTER_HWIO : rows == inputs;
  if ((is_io ? rows : columns) != inputs) {
    return LW_REFUSE(call->report,
                     "filter shape [%d, %d] is not [O, %d] (filterLayout: 'oi') or [%d, O] ('io') "
                     "as the input %T needs, or is not in the order named",
                     rows, columns, inputs, inputs, input);
  }
  *order = is_io ? LW_FILTER_HWIO : LW_FILTER_OHWI;
  const int32_t outputs = call->results->shape[input->rank - 1] = is_io ? columns : rows;
  call->operations = (double)lw_elements(input) * outputs;
  return lw_check_bias(call, outputs);
}

/* The recipe has given both sides at least two dimensions. */
lw_status lw_matmul_rule(lw_call *call) {
  const lw_tensor_type *a = &call->inputs[0]->type, *b = &call->inputs[1]->type;
  lw_tensor_type *result = call->results, batch = *b;
  LW_TRY(lw_check_same_dtypes(call, 0));
  result->rank -= 2;
  batch.rank -= 2;
  if (lw_width(a) != b->shape[b->rank - 2] || lw_broadcast(call->report, result, &batch) != LW_OK)
    return LW_REFUSE(call->report, "shapes %T and %T cannot be multiplied as matrices", a, b);
  result->shape[result->rank++] = a->shape[a->rank - 2];
  result->shape[result->rank++] = lw_width(b);
  call->operations = lw_width(a);
  for (int32_t i = 0; i < result->rank; i++) call->operations *= result->shape[i];
  return LW_OK;
}
