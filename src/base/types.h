/* Shapes and element types, and the checks on them that every operator shares. */
#ifndef LW_TYPES_H
#define LW_TYPES_H

#include "base/report.h"
#include "kernels/axis.h"

enum { LW_DTYPES = LW_BOOL + 1 };

/* Both end with NULL. */
extern const char *const lw_dtype_names[], *const lw_layout_names[];

size_t lw_element_bytes(lw_dtype dtype);

static inline bool lw_is_float(lw_dtype dtype) {
  return dtype == LW_FLOAT32 || dtype == LW_FLOAT16;
}

/* Checks that no size is negative, and that the others multiply to less than the size limit, so
 * that any product of sizes fits an int32_t. `name` is what the message calls it. */
lw_status lw_check_shape(lw_report *report, const char *name, const int32_t *shape, int32_t rank);

/* Narrows a size that `cause` gives, unless it is past the limit. */
lw_status lw_check_size(lw_report *report, const char *cause, int64_t size, int32_t *narrowed);

/* The nearest number from 0 to the limit. */
static inline int32_t lw_capped(int64_t size) {
  return size < 0 ? 0 : size < LW_SIZE_LIMIT ? (int32_t)size : LW_SIZE_LIMIT;
}

/* These take a shape that passed lw_check_shape. */
int32_t lw_count(const int32_t *shape, int32_t rank);
int32_t lw_elements(const lw_tensor_type *type);
size_t lw_tensor_bytes(const lw_tensor_type *type);

/* The elements between neighbours along an axis of a dense tensor. */
static inline int32_t lw_elements_after(const lw_tensor_type *type, int32_t axis) {
  return lw_count(type->shape + (axis + 1), type->rank - axis - 1);
}

/* The last size. */
static inline int32_t lw_width(const lw_tensor_type *type) {
  return type->rank > 0 ? type->shape[type->rank - 1] : 1;
}

/* The size that broadcasting lines up with `axis` of a shape of `rank`. */
static inline int32_t lw_aligned_size(const lw_tensor_type *type, int32_t axis, int32_t rank) {
  const int32_t own = axis - (rank - type->rank);
  return own < 0 ? 1 : type->shape[own];
}

bool lw_same_shape(const lw_tensor_type *a, const lw_tensor_type *b);
lw_list lw_shape_of(const lw_tensor_type *type);
void lw_set_shape(lw_tensor_type *type, const lw_list *shape);

/* Widens `type`'s shape to what it and `other` broadcast to. */
lw_status lw_broadcast(lw_report *report, lw_tensor_type *type, const lw_tensor_type *other);

/* Also turns an axis below zero into one from the start. */
lw_status lw_check_axis(lw_report *report, const lw_tensor_type *type, int32_t *axis);

/* Checks that a value is from 0 to `last`, as an enum's or a count must be. */
lw_status lw_check_choice(lw_report *report, const char *name, int value, int last);

/* The same clamp, with infinite bounds if it is not enabled. */
lw_clamp lw_full_clamp(lw_clamp clamp);

/* Where LW_Y, LW_X or LW_CHANNEL is in the shape of an image. */
static inline int lw_dimension_of(lw_layout layout, int axis) {
  return layout != LW_LAYOUT_NCHW ? 1 + axis : axis == LW_CHANNEL ? 1 : 2 + axis;
}

/* The channels of a shape when it is read in `layout`. */
static inline int32_t lw_channels(const int32_t shape[4], lw_layout layout) {
  return shape[lw_dimension_of(layout, LW_CHANNEL)];
}

/* A tensor as [outer, length, inner], where `length` joins `count` axes from `axis` on. */
typedef struct {
  int32_t outer, length, inner;
} lw_lines;

lw_lines lw_lines_of(const lw_tensor_type *type, int32_t axis, int32_t count);

#endif
