#include "base/types.h"

#include <math.h>

const char *const lw_dtype_names[] = {
    [LW_FLOAT32] = "float32", [LW_FLOAT16] = "float16", [LW_INT8] = "int8", [LW_UINT8] = "uint8",
    [LW_INT32] = "int32",     [LW_INT64] = "int64",     [LW_BOOL] = "bool", NULL};

const char *const lw_layout_names[] = {[LW_LAYOUT_DEFAULT] = "default",
                                       [LW_LAYOUT_NHWC] = "nhwc",
                                       [LW_LAYOUT_NCHW] = "nchw",
                                       [LW_LAYOUT_UNKNOWN] = "unknown",
                                       NULL};

size_t lw_element_bytes(lw_dtype dtype) {
  static const uint8_t bytes[LW_DTYPES] = {
      [LW_FLOAT32] = 4, [LW_FLOAT16] = 2, [LW_INT8] = 1, [LW_UINT8] = 1,
      [LW_INT32] = 4,   [LW_INT64] = 8,   [LW_BOOL] = 1};
  return bytes[dtype];
}

lw_status lw_check_shape(lw_report *report, const char *name, const int32_t *shape, int32_t rank) {
  int64_t count = 1;
  for (int32_t i = 0; i < rank; i++) {
    if (shape[i] < 0)
      return LW_REFUSE(report, "%s shape %R holds a negative size", name, shape, rank);
    count = lw_capped(count * lw_max(shape[i], 1));
  }
  if (count < LW_SIZE_LIMIT) return LW_OK;
  return lw_fail(report, LW_OUT_OF_MEMORY,
                 "%s shape %R is past the memory limit: a tensor must have under 2^29 values (2 "
                 "GiB of floats)",
                 name, shape, rank);
}

lw_status lw_check_size(lw_report *report, const char *cause, int64_t size, int32_t *narrowed) {
  *narrowed = lw_capped(size);
  if (size < LW_SIZE_LIMIT) return LW_OK;
  return lw_fail(report, LW_OUT_OF_MEMORY,
                 "%s gives a size of %D, which is past the memory limit: a tensor must have under "
                 "2^29 values",
                 cause, size);
}

int32_t lw_count(const int32_t *shape, int32_t rank) {
  int32_t count = 1;
  for (int32_t i = 0; i < rank; i++) count *= shape[i];
  return count;
}

int32_t lw_elements(const lw_tensor_type *type) { return lw_count(type->shape, type->rank); }

size_t lw_tensor_bytes(const lw_tensor_type *type) {
  return (size_t)lw_elements(type) * lw_element_bytes(type->dtype);
}

bool lw_same_shape(const lw_tensor_type *a, const lw_tensor_type *b) {
  for (int32_t i = 0; i < a->rank && a->rank == b->rank; i++) {
    if (a->shape[i] != b->shape[i]) return false;
  }
  return a->rank == b->rank;
}

lw_list lw_shape_of(const lw_tensor_type *type) {
  lw_list shape = {.count = type->rank};
  for (int32_t i = 0; i < type->rank; i++) shape.at[i] = type->shape[i];
  return shape;
}

void lw_set_shape(lw_tensor_type *type, const lw_list *shape) {
  type->rank = shape->count;
  for (int32_t i = 0; i < LW_MAX_RANK; i++) type->shape[i] = i < shape->count ? shape->at[i] : 0;
}

lw_status lw_broadcast(lw_report *report, lw_tensor_type *type, const lw_tensor_type *other) {
  lw_list shape = {.count = lw_max(type->rank, other->rank)};
  for (int32_t i = 0; i < shape.count; i++) {
    const int32_t a = lw_aligned_size(type, i, shape.count),
                  b = lw_aligned_size(other, i, shape.count);
    if (a != b && a != 1 && b != 1)
      return LW_REFUSE(report, "shapes %T and %T do not broadcast", type, other);
    shape.at[i] = a == 1 ? b : a;
  }
  lw_set_shape(type, &shape);
  return LW_OK;
}

lw_status lw_check_axis(lw_report *report, const lw_tensor_type *type, int32_t *axis) {
  if (*axis < -type->rank || *axis >= type->rank)
    return LW_REFUSE(report, "axis %d is not one of shape %T", *axis, type);
  if (*axis < 0) *axis += type->rank;
  return LW_OK;
}

lw_status lw_check_choice(lw_report *report, const char *name, int value, int last) {
  if (value >= 0 && value <= last) return LW_OK;
  return LW_REFUSE(report, "%s must be from 0 to %d, not %d", name, last, value);
}

lw_clamp lw_full_clamp(lw_clamp clamp) {
  return clamp.enabled ? clamp : (lw_clamp){false, -INFINITY, INFINITY};
}

lw_lines lw_lines_of(const lw_tensor_type *type, int32_t axis, int32_t count) {
  return (lw_lines){lw_count(type->shape, axis), lw_count(type->shape + axis, count),
                    lw_elements_after(type, axis + count - 1)};
}
