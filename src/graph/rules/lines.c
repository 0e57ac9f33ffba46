/* Operators that work along some neighbouring axes. */
#include "graph/rules.h"

#include <float.h>

lw_status lw_lines_rule(lw_call *call) {
  lw_attributes *attributes = call->attributes;
  LW_TRY(lw_check_axis(call->report, call->results, &attributes->axis));
  LW_TRY(lw_check_choice(call->report, "the count of axes", attributes->count,
                         call->results->rank - attributes->axis));
  attributes->count = lw_max(attributes->count, 1);
  call->operations = lw_elements(call->results);
  return LW_OK;
}

lw_status lw_reduce_rule(lw_call *call) {
  LW_TRY(lw_lines_rule(call));
  for (int32_t i = 0; i < call->attributes->count; i++)
    call->results->shape[call->attributes->axis + i] = 1;
  return LW_OK;
}

lw_status lw_softmax_rule(lw_call *call) {
  LW_TRY(lw_lines_rule(call));
  const float beta = call->attributes->beta;
  return beta > 0 && beta <= FLT_MAX ? LW_OK
                                     : LW_REFUSE(call->report, "beta must be positive and finite");
}
