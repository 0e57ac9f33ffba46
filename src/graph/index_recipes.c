/* Calls about indices that become other nodes. */
#include "graph/recipes.h"
#include "graph/rules.h"

static lw_tensor *add_integer(lw_graph *graph, int64_t value, lw_dtype dtype) {
  return lw_emit_cast(graph, lw_add_constant(graph, &(lw_tensor_type){.dtype = LW_INT64}, &value),
                      dtype);
}

/* `count` integers from `first` up, as a row (of rank 1) or a column (of rank 2). */
static lw_tensor *count_up(lw_graph *graph, int32_t first, int32_t count, int32_t rank) {
  lw_tensor *ends[] = {add_integer(graph, first, LW_INT64), add_integer(graph, 1, LW_INT64)};
  lw_tensor *numbers = lw_emit(graph, LW_OP_RANGE, ends, 2, &(lw_attributes){.count = count});
  return lw_emit_reshape(graph, numbers, (lw_list){rank, {count, 1}});
}

static lw_tensor *choose(lw_graph *graph, lw_tensor *condition, lw_tensor *a, lw_tensor *b) {
  return lw_emit(graph, LW_OP_WHERE, (lw_tensor *[]){condition, a, b}, 3, NULL);
}

/* Gives the indices' shape with the new axis, of size 1. */
static lw_status check_one_hot(const lw_call *call, lw_tensor_type *type) {
  *type = call->inputs[0]->type;
  LW_TRY(lw_check_indices(call, 0));
  if (type->rank == LW_MAX_RANK)
    return lw_fail(call->report, LW_UNSUPPORTED, "tensors of rank %d", LW_MAX_RANK + 1);
  type->shape[type->rank++] = 1;
  LW_TRY(lw_check_axis(call->report, type, &call->attributes->axis));
  for (int32_t i = type->rank - 1; i > call->attributes->axis; i--)
    type->shape[i] = type->shape[i - 1];
  type->shape[call->attributes->axis] = 1;
  return LW_OK;
}

/* A scatter into a tensor of `off`. It clamps an index that is outside, which so writes `off`. */
lw_tensor *lw_one_hot_recipe(lw_graph *graph, const lw_call *call) {
  lw_tensor_type type;
  if (lw_note(graph, check_one_hot(call, &type)) != LW_OK) return &graph->failed;
  const int32_t axis = call->attributes->axis, depth = call->attributes->count;
  lw_tensor *indices = lw_emit_reshape(graph, call->inputs[0], lw_shape_of(&type));
  lw_tensor *off = lw_emit_reshape(graph, call->inputs[1], (lw_list){0}),
            *on = lw_emit_reshape(graph, call->inputs[2], (lw_list){0});
  lw_tensor *last = add_integer(graph, (int64_t)depth - 1, type.dtype),
            *first = add_integer(graph, -(int64_t)depth, type.dtype);
  on = choose(graph, lw_emit_binary(graph, LW_OP_GREATER, indices, last), off, on);
  on = choose(graph, lw_emit_binary(graph, LW_OP_LESS, indices, first), off, on);
  type.shape[axis] = depth;
  off = lw_emit_unary(graph, LW_OP_EXPAND, off, &(lw_attributes){.shape = lw_shape_of(&type)});
  if (depth == 0) return off;
  return lw_emit(graph, LW_OP_SCATTER_ELEMENTS, (lw_tensor *[]){off, indices, on}, 3,
                 &(lw_attributes){.axis = axis});
}

/* The mask is a constant. */
lw_tensor *lw_triangular_recipe(lw_graph *graph, const lw_call *call) {
  lw_tensor *x = call->inputs[0];
  int32_t row_axis = -2;
  if (lw_note(graph, lw_check_axis(call->report, &x->type, &row_axis)) != LW_OK) return x;
  if (lw_elements(&x->type) == 0) return x;
  lw_tensor *columns = count_up(graph, 0, lw_width(&x->type), 1);
  lw_tensor *diagonal = count_up(graph, call->attributes->count, x->type.shape[row_axis], 2);
  const lw_operator keeps = call->attributes->upper ? LW_OP_GREATER_EQUAL : LW_OP_LESS_EQUAL;
  lw_tensor *mask = lw_emit_binary(graph, keeps, columns, diagonal);
  return choose(graph, mask, x, add_integer(graph, 0, x->type.dtype));
}
