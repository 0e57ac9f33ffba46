#include "graph/parts.h"

int32_t lw_step_along(const lw_tensor *tensor, int32_t axis) {
  const lw_tensor_type *type = &tensor->type;
  if (axis == type->rank - 1) return 1;
  return lw_pitch(tensor) * lw_count(type->shape + axis + 1, type->rank - axis - 2);
}

lw_home lw_home_of_part(const lw_tensor *whole, const int32_t *start, const lw_tensor_type *part) {
  lw_home home = lw_home_of(whole);
  bool has_rows = false;
  if (lw_elements(part) == 0) return (lw_home){0};
  for (int32_t axis = 0; axis < part->rank; axis++) {
    home.offset += start[axis] * lw_step_along(whole, axis);
    if (axis == part->rank - 1) break;
    if (has_rows && part->shape[axis] != whole->type.shape[axis]) return (lw_home){0};
    has_rows |= part->shape[axis] > 1;
  }
  if (!has_rows) home.pitch = lw_width(part);
  return home;
}

bool lw_lies_at(const lw_tensor *part, const lw_tensor *whole, const int32_t *start) {
  const lw_home own = lw_home_of(part), wanted = lw_home_of_part(whole, start, &part->type);
  return own.owner == wanted.owner && own.offset == wanted.offset && own.pitch == wanted.pitch;
}

bool lw_is_unstrided(const lw_node *slice) {
  for (int32_t axis = 0; axis < slice->outputs[0]->type.rank; axis++) {
    if (slice->attributes->strides[axis] != 1) return false;
  }
  return true;
}
