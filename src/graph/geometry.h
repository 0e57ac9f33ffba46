/* Validation of shapes and window options, and the output size that follows from them. */
#ifndef LW_GEOMETRY_H
#define LW_GEOMETRY_H

#include "cpu/op.h"

typedef struct {
  lw_layout layout;
  lw_dtype dtype;
  int32_t batch, channels, output_channels;
  lw_axis axis[2];
  lw_clamp clamp; /* its bounds are infinite when it is not enabled */
} lw_geometry;

/* Checks that a shape is positive and under the size limit. `name` is what the message calls it. */
lw_status lw_check_shape(lw_report *report, const char *name, const int32_t *shape, int32_t rank);

/* A size for lw_check_shape to judge. */
static inline int32_t lw_capped(int64_t size) {
  return size < 0 ? 0 : size < LW_SIZE_LIMIT ? (int32_t)size : LW_SIZE_LIMIT;
}

/* Also turns an axis below zero into one from the start. */
lw_status lw_check_axis(lw_report *report, const lw_tensor_type *type, int32_t *axis);

lw_status lw_check_clamp(lw_report *report, lw_clamp clamp);

/* The same, with infinite bounds if it is not enabled. */
lw_clamp lw_full_clamp(lw_clamp clamp);

/* Checks that a value is one of an enum that runs from 0 to `last`. */
lw_status lw_check_choice(lw_report *report, const char *name, int value, int last);

static inline size_t lw_element_bytes(lw_dtype dtype) { return dtype == LW_FLOAT16 ? 2 : 4; }

/* These two take a shape that passed lw_check_shape. */
size_t lw_count(const int32_t *shape, int32_t rank);
size_t lw_tensor_bytes(const lw_tensor_type *type);

const char *lw_layout_name(lw_layout layout);

/* Where LW_Y, LW_X or LW_CHANNEL is in the shape of an image. */
static inline int lw_dimension_of(lw_layout layout, int axis) {
  return layout != LW_LAYOUT_NCHW ? 1 + axis : axis == LW_CHANNEL ? 1 : 2 + axis;
}

/* The channels of a shape when it is read in `layout`. */
int32_t lw_channels(const int32_t shape[4], lw_layout layout);

/* Checks that the input is an image, and fixes its layout from the input's own and the one that the
 * options name. */
lw_status lw_settle_layout(lw_op_request *request, lw_layout named);

/* What an operator adds to its window options. */
typedef struct {
  const char *name; /* of the argument that gave `size` */
  int32_t size[2], default_strides[2];
  int32_t output_channels;
  bool ceil;
} lw_window;

/* Slides a window over the input, whose layout is settled, and sets request->output. */
lw_status lw_slide_window(lw_op_request *request, const lw_window *window,
                          const lw_window_options *options, lw_geometry *geometry);

#endif
