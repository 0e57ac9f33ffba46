#include "graph/rules.h"

lw_status lw_check_same_dtypes(const lw_call *call, int32_t first) {
  const lw_dtype dtype = call->inputs[first]->type.dtype;
  for (int32_t i = first + 1; i < call->count; i++) {
    if (!call->inputs[i] || call->inputs[i]->type.dtype == dtype) continue;
    return LW_REFUSE(call->report, "the values' dtypes differ: %s and %s", lw_dtype_names[dtype],
                     lw_dtype_names[call->inputs[i]->type.dtype]);
  }
  return LW_OK;
}

static lw_status broadcast_inputs(lw_call *call) {
  for (int32_t i = 1; i < call->count; i++)
    LW_TRY(lw_broadcast(call->report, call->results, &call->inputs[i]->type));
  return LW_OK;
}

lw_status lw_map_rule(lw_call *call) {
  LW_TRY(lw_check_same_dtypes(call, 0));
  if (call->traits & LW_GIVES_BOOL) call->results->dtype = LW_BOOL;
  return broadcast_inputs(call);
}

lw_status lw_where_rule(lw_call *call) {
  if (call->results->dtype != LW_BOOL) {
    return LW_REFUSE(call->report, "where needs a condition of dtype bool, not %s",
                     lw_dtype_names[call->results->dtype]);
  }
  LW_TRY(lw_check_same_dtypes(call, 1));
  call->results->dtype = call->inputs[1]->type.dtype;
  return broadcast_inputs(call);
}

lw_status lw_cast_rule(lw_call *call) {
  call->results->dtype = call->attributes->dtype;
  return LW_OK;
}
