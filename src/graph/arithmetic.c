/* Elementwise operators, and softmax, which is made of them and of pooling. */
#include "graph/plan.h"

#include <float.h>

void lw_set_steps(lw_walk *walk, int side, const lw_tensor_type *type) {
  for (int32_t i = 1, step = 1; i <= type->rank; step *= type->shape[type->rank - i++]) {
    walk->dimensions[walk->rank - i].step[side] = step;
  }
}

lw_walk lw_copy_walk(const lw_tensor_type *from, const lw_tensor_type *to) {
  lw_walk walk = {.kind = LW_MAP_COPY, .rank = from->rank};
  for (int32_t i = 0; i < from->rank; i++) walk.dimensions[i].size = from->shape[i];
  lw_set_steps(&walk, LW_FIRST, from);
  lw_set_steps(&walk, LW_RESULT, to);
  return walk;
}

lw_status lw_add_walk(lw_plan *plan, const char *name, const lw_walk *walk, lw_value first,
                      lw_value second, const lw_tensor_type *type, lw_value *result) {
  lw_op_request request;
  LW_TRY(lw_begin_op(plan, first, &request));
  request.output = *type;
  LW_TRY(lw_make_elementwise(&request, walk));
  LW_TRY(lw_end_op(plan, name, first, &request, result));
  plan->nodes[*result].sources[1] = second;
  if (second != LW_NONE) lw_share_layout(plan, second, *result);
  return LW_OK;
}

lw_status lw_add_part(lw_plan *plan, const char *name, const lw_walk *walk, lw_value source,
                      lw_value whole) {
  lw_value part;
  LW_TRY(lw_add_walk(plan, name, walk, source, LW_NONE, &plan->nodes[whole].type, &part));
  plan->nodes[part].storage = whole;
  lw_share_layout(plan, source, whole);
  return LW_OK;
}

lw_status lw_convert(lw_plan *plan, lw_value value, lw_dtype dtype, lw_value *result) {
  lw_tensor_type type;
  LW_TRY(lw_read_value(plan, value, &type));
  if (type.dtype == dtype) {
    *result = value;
    return LW_OK;
  }
  type.dtype = dtype;
  const lw_walk walk = lw_copy_walk(&type, &type);
  return lw_add_walk(plan, "convert", &walk, value, LW_NONE, &type, result);
}

/* Shapes line up at their ends, and a size of 1 repeats. */
static lw_status broadcast(lw_report *report, const lw_tensor_type sides[2], lw_tensor_type *type,
                           lw_walk *walk) {
  const lw_layout first = sides[0].layout, second = sides[1].layout;
  if (first && second && first != second)
    return LW_REFUSE(report, "the two values' layouts differ");
  *type = (lw_tensor_type){.rank = walk->rank = lw_max(sides[0].rank, sides[1].rank),
                           .layout = first ? first : second};
  for (int side = 0; side < 2; side++) lw_set_steps(walk, side, &sides[side]);
  for (int32_t i = 0; i < type->rank; i++) {
    int32_t size[2];
    for (int side = 0; side < 2; side++) {
      const int32_t own = i - (type->rank - sides[side].rank);
      size[side] = own < 0 ? 1 : sides[side].shape[own];
      if (size[side] == 1) walk->dimensions[i].step[side] = 0;
    }
    if (size[0] != size[1] && size[0] > 1 && size[1] > 1) {
      return LW_REFUSE(report, "shapes %T and %T do not broadcast", &sides[0], &sides[1]);
    }
    type->shape[i] = walk->dimensions[i].size = lw_max(size[0], size[1]);
  }
  LW_TRY(lw_check_shape(report, "output", type->shape, type->rank));
  lw_set_steps(walk, LW_RESULT, type);
  return LW_OK;
}

lw_status lw_add_map(lw_plan *plan, const char *name, lw_map_kind kind, lw_clamp clamp,
                     lw_value first, lw_value second, lw_value *result) {
  const lw_tensor_type sides[] = {*lw_plan_type(plan, first),
                                  *lw_plan_type(plan, second == LW_NONE ? first : second)};
  lw_tensor_type type;
  lw_walk walk = {.kind = kind, .clamp = clamp};
  LW_TRY(lw_check_clamp(&plan->report, clamp));
  LW_TRY(broadcast(&plan->report, sides, &type, &walk));
  LW_TRY(lw_add_walk(plan, name, &walk, first, second, &type, result));

  const size_t bytes = lw_tensor_bytes(&type);
  const bool adds = kind == LW_MAP_ADD && lw_tensor_bytes(&sides[0]) == bytes &&
                    lw_tensor_bytes(&sides[1]) == bytes;
  if (adds || kind >= LW_MAP_COPY)
    plan->nodes[*result].as_epilogue = (lw_epilogue){adds, clamp, kind};
  return LW_OK;
}

/* The result has the type of the first side that is not a constant. */
static lw_status add_typed_map(lw_plan *plan, const char *name, lw_map_kind kind, lw_clamp clamp,
                               lw_value first, lw_value second, lw_value *result) {
  lw_tensor_type type, other;
  LW_TRY(lw_read_value(plan, first, &type));
  if (kind < LW_MAP_COPY) {
    LW_TRY(lw_read_value(plan, second, &other));
    if (lw_owner(plan, first)->constant) type = other;
    if (!lw_owner(plan, second)->constant && other.dtype != type.dtype)
      return LW_REFUSE(&plan->report, "the two values' dtypes differ");
    LW_TRY(lw_widen(plan, &second));
  }
  LW_TRY(lw_widen(plan, &first));
  LW_TRY(lw_add_map(plan, name, kind, clamp, first, second, &first));
  return lw_convert(plan, first, type.dtype, result);
}

lw_status lw_plan_add(lw_plan *plan, lw_value a, lw_value b, lw_clamp clamp, lw_value *result) {
  LW_NEEDS(plan, result);
  return add_typed_map(plan, "add", LW_MAP_ADD, clamp, a, b, result);
}

lw_status lw_plan_sub(lw_plan *plan, lw_value a, lw_value b, lw_clamp clamp, lw_value *result) {
  LW_NEEDS(plan, result);
  return add_typed_map(plan, "sub", LW_MAP_SUB, clamp, a, b, result);
}

lw_status lw_plan_mul(lw_plan *plan, lw_value a, lw_value b, lw_clamp clamp, lw_value *result) {
  LW_NEEDS(plan, result);
  return add_typed_map(plan, "mul", LW_MAP_MUL, clamp, a, b, result);
}

lw_status lw_plan_prelu(lw_plan *plan, lw_value input, lw_value slope, lw_value *result) {
  LW_NEEDS(plan, result);
  return add_typed_map(plan, "prelu", LW_MAP_PRELU, (lw_clamp){0}, input, slope, result);
}

lw_status lw_plan_activate(lw_plan *plan, lw_value input, lw_activation activation, lw_clamp clamp,
                           lw_value *result) {
  LW_NEEDS(plan, result);
  LW_TRY(lw_check_choice(&plan->report, "activation", (int)activation, LW_ACTIVATION_HARDSWISH));
  if (activation && clamp.enabled)
    return LW_REFUSE(&plan->report, "only LW_ACTIVATION_CLAMP takes a clamp");
  return add_typed_map(plan, "activate", (lw_map_kind)(LW_MAP_COPY + (int)activation), clamp, input,
                       LW_NONE, result);
}

lw_status lw_plan_softmax(lw_plan *plan, lw_value input, int32_t axis, float beta,
                          lw_value *result) {
  LW_NEEDS(plan, result);
  lw_tensor_type type;
  LW_TRY(lw_read_value(plan, input, &type));
  LW_TRY(lw_check_axis(&plan->report, &type, &axis));
  if (!(beta > 0 && beta <= FLT_MAX))
    return LW_REFUSE(&plan->report, "beta must be positive and finite");

  /* As an image whose rows are the axis. */
  const int32_t size = type.shape[axis],
                shape[] = {(int32_t)lw_count(type.shape, axis), 1, size, -1};
  const lw_pool_options row = {.window = {1, size}};
  const lw_window_options plain = {0};
  const lw_clamp none = {0};
  const lw_value first = plan->node_count, source = input;
  lw_value scalar, reduced;
  LW_TRY(lw_widen(plan, &input));
  LW_TRY(lw_plan_reshape(plan, input, shape, 4, &input));
  LW_TRY(lw_plan_maxpool(plan, input, &row, &plain, &reduced));
  LW_TRY(lw_plan_sub(plan, input, reduced, none, &input));
  LW_TRY(lw_add_scalar(plan, beta, &scalar));
  LW_TRY(lw_add_map(plan, NULL, LW_MAP_EXP, none, input, scalar, &input));
  LW_TRY(lw_plan_avgpool(plan, input, &row, &plain, &reduced));
  LW_TRY(lw_add_scalar(plan, (float)size, &scalar));
  LW_TRY(lw_plan_mul(plan, reduced, scalar, none, &reduced));
  LW_TRY(lw_add_map(plan, NULL, LW_MAP_DIV, none, input, reduced, &input));
  LW_TRY(lw_plan_reshape(plan, input, type.shape, type.rank, &input));
  plan->nodes[input].type.layout = type.layout;
  lw_share_layout(plan, source, input);
  for (lw_value part = first; part < plan->node_count; part++) plan->nodes[part].name = "softmax";
  return lw_convert(plan, input, type.dtype, result);
}
