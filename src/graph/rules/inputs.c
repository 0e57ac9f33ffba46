#include "graph/rules.h"

lw_status lw_check_input(const lw_call *call, int32_t index, const char *name, lw_dtype dtype,
                         const int32_t *shape, int32_t rank) {
  if (index >= call->count || !call->inputs[index]) return LW_OK;
  const lw_tensor_type *type = &call->inputs[index]->type;
  bool fits = type->dtype == dtype && type->rank == rank;
  for (int32_t i = 0; i < rank && fits; i++) fits = shape[i] == -1 || shape[i] == type->shape[i];
  if (fits) return LW_OK;
  return LW_REFUSE(call->report, "%s must be %s %R, not %s %T", name, lw_dtype_names[dtype], shape,
                   rank, lw_dtype_names[type->dtype], type);
}
