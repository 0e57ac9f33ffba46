/* Rectangles of a tensor in any layout and element type, and their staging: kernels compute on
 * float pixels whose channels are adjacent. */
#ifndef LW_VIEW_H
#define LW_VIEW_H

#include "ops/geometry.h"

typedef struct {
  char *data;
  size_t step[3]; /* bytes between rows, pixels and channels */
  int32_t size[2];
  lw_dtype dtype;
  bool is_planar;
} lw_view;

/* Some outputs of a window operator, and the inputs that they read. */
typedef struct {
  lw_axis axis[2];
  lw_view input, output;
} lw_region;

/* One image of the batch. */
lw_region lw_image_region(const lw_geometry *geometry, const lw_buffers *buffers, int32_t image);

lw_region lw_subregion(const lw_region *region, const lw_range outputs[2]);

/* Float pixels `depth` floats apart, with no gap between rows. */
lw_view lw_pixel_view(float *pixels, const int32_t size[2], int32_t depth);

static inline float *lw_pixel(const lw_view *view, int32_t row, int32_t column) {
  return lw_to(view->data, (size_t)row * view->step[LW_Y] + (size_t)column * view->step[LW_X]);
}

enum { LW_MOST_REPEATED_CHANNELS = 128 }; /* that lw_stage takes from NHWC with copies */

/* Copies channels of a tensor into the start of each pixel of a pixel view, the tensor's own
 * channels counting `copies` times each. Up to a vector more may be written after a pixel's
 * channels, and so after the last pixel. */
void lw_stage(const lw_kernels *kernels, const lw_view *tensor, lw_range channels, int32_t copies,
              const lw_view *pixels);

/* The inverse of lw_stage, which reads as much more. */
void lw_unstage(const lw_kernels *kernels, const lw_view *tensor, lw_range channels,
                const lw_view *pixels);

/* A copy between `vectors` and the whole rows of a view, short of its lanes' offsets. */
lw_lane_copy lw_lane_copy_of(const lw_view *view, float *vectors, size_t vector_step);

/* Takes the lowest digit off a task's number. */
static inline int32_t lw_take_digit(int32_t *number, int32_t base) {
  const int32_t digit = *number % base;
  *number /= base;
  return digit;
}

/* Takes the digits that pick a block of `extent` outputs. */
void lw_take_block(int32_t *number, const lw_axis axis[2], const int32_t extent[2],
                   lw_range outputs[2]);

/* How many blocks of `extent` outputs an image has. */
int32_t lw_count_blocks(const lw_axis axis[2], const int32_t extent[2]);

#endif
