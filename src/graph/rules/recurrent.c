/* LSTM and GRU. */
#include "graph/rules.h"

lw_status lw_recurrent_rule(lw_call *call) {
  const bool is_lstm = call->kind == LW_OP_LSTM;
  const lw_tensor *weights = call->inputs[1];
  const int32_t *given = call->inputs[0]->type.shape;
  const int32_t directions = weights->type.shape[0], units = lw_width(&weights->type),
                gates = (is_lstm ? 4 : 3) * units;
  LW_TRY(
      lw_check_input(call, 1, "recurrent weights", LW_FLOAT32, (int32_t[]){-1, gates, units}, 3));
  if (!weights->is_constant || directions < 1 || directions > 2 || units == 0)
    return LW_REFUSE(call->report, "recurrent weights must be a constant, for one or two "
                                   "directions and at least one unit");
  LW_TRY(lw_check_input(call, 0, "gates", LW_FLOAT32, (int32_t[]){-1, -1, directions, gates}, 4));
  const lw_list state = {3, {directions, given[1], units}};
  for (int32_t i = is_lstm ? 2 : 3; i <= 3; i++)
    LW_TRY(lw_check_input(call, i, "a state", LW_FLOAT32, state.at, 3));
  LW_TRY(lw_check_input(call, is_lstm ? 4 : 2, is_lstm ? "peepholes" : "a recurrent bias",
                        LW_FLOAT32, (int32_t[]){directions, 3 * units}, 2));
  LW_TRY(lw_check_input(call, is_lstm ? 5 : 4, "lengths", LW_INT32, given + 1, 1));
  if (!(call->attributes->alpha >= 0 && call->attributes->beta >= 0))
    return LW_REFUSE(call->report, "the gates' or cell's bound must not be negative");

  lw_set_shape(call->results, &(lw_list){4, {given[0], directions, given[1], units}});
  for (int32_t i = 1; i < (is_lstm ? 3 : 2); i++) lw_set_shape(call->results + i, &state);
  /* The curves of a gate cost as much as a few units more. */
  call->operations = (double)lw_count(given, 4) * (units + 16);
  return LW_OK;
}
