/* Operators that only move elements. */
#include "graph/plan.h"

lw_status lw_plan_reshape(lw_plan *plan, lw_value input, const int32_t *shape, int32_t rank,
                          lw_value *result) {
  LW_NEEDS(plan, shape && result);
  lw_tensor_type from;
  LW_TRY(lw_read_value(plan, input, &from));
  if (rank < 1 || rank > LW_MAX_RANK)
    return LW_REFUSE(&plan->report, "shape must have 1 to %d sizes, not %d", LW_MAX_RANK, rank);
  lw_tensor_type type = {.rank = rank, .dtype = from.dtype};
  int32_t rest = (int32_t)lw_count(from.shape, from.rank), *unknown = NULL;
  for (int32_t i = 0; i < rank; i++) {
    const int32_t size = type.shape[i] = shape[i];
    if (size == -1 && !unknown) {
      unknown = &type.shape[i];
    } else {
      rest = size > 0 && rest % size == 0 ? rest / size : 0;
    }
  }
  if (unknown ? rest == 0 : rest != 1)
    return LW_REFUSE(&plan->report, "shape %T does not hold the values of %T", &type, &from);
  if (unknown) *unknown = rest;
  const lw_value storage = plan->nodes[input].storage;
  LW_TRY(lw_add_node(plan, &type, result));
  plan->nodes[*result].storage = storage;
  return LW_OK;
}

lw_status lw_add_whole(lw_plan *plan, lw_tensor_type type, lw_value *whole) {
  type.dtype = LW_FLOAT32;
  LW_TRY(lw_check_shape(&plan->report, "output", type.shape, type.rank));
  return lw_add_node(plan, &type, whole);
}

lw_status lw_plan_pad(lw_plan *plan, lw_value input, const lw_margins *margins, float fill,
                      lw_value *result) {
  LW_NEEDS(plan, margins && result);
  lw_tensor_type from;
  LW_TRY(lw_read_value(plan, input, &from));
  lw_tensor_type type = from;
  for (int32_t i = 0; i < from.rank; i++) {
    if (margins->before[i] < 0 || margins->after[i] < 0)
      return LW_REFUSE(&plan->report, "padding must not be negative");
    type.shape[i] = lw_capped((int64_t)from.shape[i] + margins->before[i] + margins->after[i]);
  }
  lw_value floats = input, filler, whole;
  LW_TRY(lw_add_whole(plan, type, &whole));
  LW_TRY(lw_widen(plan, &floats));
  LW_TRY(lw_add_scalar(plan, fill, &filler));

  /* Each dimension's two margins are filled across what the dimensions before it have left. */
  lw_walk inside = lw_copy_walk(&from, &type), rest = lw_copy_walk(&type, &type);
  for (int32_t i = 0; i < from.rank; i++) rest.dimensions[i].step[LW_FIRST] = 0;
  for (int32_t i = 0; i < from.rank; i++) {
    const int32_t step = rest.dimensions[i].step[LW_RESULT], corner = inside.offset[LW_RESULT];
    for (int side = 0; side < 2; side++) {
      rest.dimensions[i].size = side ? margins->after[i] : margins->before[i];
      rest.offset[LW_RESULT] = corner + side * (margins->before[i] + from.shape[i]) * step;
      if (rest.dimensions[i].size > 0) LW_TRY(lw_add_part(plan, "pad", &rest, filler, whole));
    }
    rest.dimensions[i].size = from.shape[i];
    inside.offset[LW_RESULT] += margins->before[i] * step;
  }
  LW_TRY(lw_add_part(plan, "pad", &inside, floats, whole));
  LW_TRY(lw_convert(plan, whole, from.dtype, result));
  if (fill == 0) plan->nodes[*result].unpadded = input;
  plan->nodes[*result].margins = *margins;
  return LW_OK;
}

static bool joins(const lw_tensor_type *a, const lw_tensor_type *b, int32_t axis) {
  for (int32_t i = 0; i < a->rank && a->rank == b->rank; i++) {
    if (i != axis && a->shape[i] != b->shape[i]) return false;
  }
  return a->rank == b->rank && (!a->layout || !b->layout || a->layout == b->layout);
}

lw_status lw_plan_concat(lw_plan *plan, const lw_value *inputs, int32_t count, int32_t axis,
                         lw_clamp clamp, lw_value *result) {
  LW_NEEDS(plan, inputs && result);
  if (count < 1) return LW_REFUSE(&plan->report, "concat needs at least one value");
  lw_tensor_type type, part;
  LW_TRY(lw_read_value(plan, inputs[0], &type));
  LW_TRY(lw_check_axis(&plan->report, &type, &axis));
  LW_TRY(lw_check_clamp(&plan->report, clamp));
  bool has_dtype = !lw_owner(plan, inputs[0])->constant;
  for (int32_t i = 1; i < count; i++) {
    LW_TRY(lw_read_value(plan, inputs[i], &part));
    const bool is_constant = lw_owner(plan, inputs[i])->constant;
    if (!joins(&type, &part, axis) || (has_dtype && !is_constant && part.dtype != type.dtype)) {
      return LW_REFUSE(
          &plan->report,
          "shapes %T and %T do not join along axis %d, or their layouts or dtypes differ",
          lw_plan_type(plan, inputs[0]), &part, axis);
    }
    if (!is_constant) type.dtype = part.dtype, has_dtype = true;
    if (part.layout) type.layout = part.layout;
    type.shape[axis] = lw_capped((int64_t)type.shape[axis] + part.shape[axis]);
  }

  lw_value whole;
  LW_TRY(lw_add_whole(plan, type, &whole));
  for (int32_t i = 0, place = 0; i < count; i++, place += part.shape[axis]) {
    lw_value source = inputs[i];
    part = plan->nodes[source].type;
    lw_walk walk = lw_copy_walk(&part, &type);
    walk.clamp = clamp;
    walk.offset[LW_RESULT] = place * walk.dimensions[axis].step[LW_RESULT];
    LW_TRY(lw_widen(plan, &source));
    LW_TRY(lw_add_part(plan, "concat", &walk, source, whole));
  }
  return lw_convert(plan, whole, type.dtype, result);
}

lw_status lw_spread_channels(lw_plan *plan, const char *name, lw_value source, lw_value whole,
                             const lw_spread spread[2]) {
  const lw_tensor_type *to = &plan->nodes[whole].type;
  lw_walk walk = lw_copy_walk(&plan->nodes[source].type, to);
  lw_dimension *channel = &walk.dimensions[lw_dimension_of(to->layout, LW_CHANNEL)];
  channel->size = lw_channels(to->shape, to->layout);
  int32_t phase_step = channel->size * channel->step[LW_FIRST];
  for (int axis = LW_X; axis >= LW_Y; axis--) {
    const lw_spread *own = &spread[axis];
    lw_dimension *cell = &walk.dimensions[lw_dimension_of(to->layout, axis)];
    walk.dimensions[walk.rank++] =
        (lw_dimension){lw_length(own->phases), {phase_step, 0, cell->step[LW_RESULT]}};
    walk.offset[LW_FIRST] +=
        own->cells.begin * cell->step[LW_FIRST] + own->phases.begin * phase_step;
    walk.offset[LW_RESULT] += own->start * cell->step[LW_RESULT];
    cell->size = lw_length(own->cells);
    if (cell->size > 1) cell->step[LW_RESULT] *= own->block;
    phase_step *= own->all_phases;
  }
  return lw_add_part(plan, name, &walk, source, whole);
}

lw_status lw_plan_depth_to_space(lw_plan *plan, lw_value input, int32_t block, lw_layout layout,
                                 lw_value *result) {
  LW_NEEDS(plan, result);
  lw_tensor_type type;
  LW_TRY(lw_read_image(plan, input, layout, &type));
  int32_t *channels = &type.shape[lw_dimension_of(type.layout, LW_CHANNEL)];
  if (block < 1 || *channels % ((int64_t)block * block) != 0) {
    return LW_REFUSE(&plan->report, "blockSize %d squared must divide the input's %d channels",
                     block, *channels);
  }
  *channels /= block * block;
  lw_spread spread[2];
  for (int axis = LW_Y; axis <= LW_X; axis++) {
    int32_t *size = &type.shape[lw_dimension_of(type.layout, axis)];
    spread[axis] = (lw_spread){block, {0, *size}, {0, block}, 0, block};
    *size *= block;
  }
  lw_value whole;
  LW_TRY(lw_widen(plan, &input));
  LW_TRY(lw_add_whole(plan, type, &whole));
  LW_TRY(lw_spread_channels(plan, "depthToSpace", input, whole, spread));
  return lw_convert(plan, whole, type.dtype, result);
}
