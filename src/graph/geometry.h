/* How a window slides over an image. */
#ifndef LW_GEOMETRY_H
#define LW_GEOMETRY_H

#include "graph/operators.h"

typedef struct {
  lw_layout layout;
  lw_dtype dtype;
  int32_t batch, channels, output_channels;
  int32_t input_pitch, output_pitch; /* in NHWC, the elements between pixels */
  lw_axis axis[2];
  lw_clamp clamp; /* its bounds are infinite when it is not enabled */
} lw_geometry;

/* Checks the window's attributes, spells out their defaults and 'same' padding, and sets the
 * result's height and width. `name` is that of the argument which gave `window`. */
lw_status lw_slide_window(const lw_call *call, const char *name, const int32_t default_strides[2],
                          lw_axis axis[2]);

/* Of a convolution or pooling. A dense layer is a 1x1 convolution of one row of pixels. */
lw_geometry lw_geometry_of(const lw_node *node);

/* An axis of `size` cells, each of which is its own window. */
static inline lw_axis lw_pointwise_axis(int32_t size) {
  return (lw_axis){
      .in = size, .out = size, .kernel = 1, .stride = 1, .dilation = 1, .padded = size};
}

/* An axis of `size` cells that are one window. */
static inline lw_axis lw_whole_axis(int32_t size) {
  return (lw_axis){
      .in = size, .out = 1, .kernel = size, .stride = 1, .dilation = 1, .padded = size};
}

bool lw_suits_winograd(const lw_axis axis[2]);

#endif
