/* Rectangles of a tensor in any layout and element type, and their staging: kernels compute on
 * float pixels whose channels are adjacent. */
#ifndef LW_VIEW_H
#define LW_VIEW_H

#include "base/memory.h"
#include "cpu/op.h"
#include "graph/geometry.h"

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

/* The depth for pixels that are visited one vector of each at a time. Pixels a multiple
 * of 256 bytes apart would crowd into a few sets of the cache, so those get one more line. */
enum { LW_CROWDED_CHANNELS = 64 };
static inline int32_t lw_spaced_depth(int32_t channels) {
  return channels +
         (channels % LW_CROWDED_CHANNELS == 0 ? LW_CACHE_LINE / (int32_t)sizeof(float) : 0);
}

static inline float *lw_pixel(const lw_view *view, int32_t row, int32_t column) {
  return lw_to(view->data, (size_t)row * view->step[LW_Y] + (size_t)column * view->step[LW_X]);
}

static inline lw_view lw_view_at(lw_view view, int32_t row, int32_t column) {
  view.data = (char *)lw_pixel(&view, row, column);
  return view;
}

/* Whether `size` cells from the window of output `at` on are all input. */
static inline bool lw_is_unpadded(const lw_region *region, const int32_t at[2],
                                  const int32_t size[2]) {
  for (int i = LW_Y; i <= LW_X; i++) {
    const int32_t start = lw_cell(&region->axis[i], at[i], 0);
    if (start < 0 || start + size[i] > region->axis[i].in) return false;
  }
  return true;
}

/* Copies channels of a tensor into the start of each pixel of a pixel view, the tensor's own
 * channels counting `copies` times each. Up to a vector more may be written after a pixel's
 * channels, and so after the last pixel. */
void lw_stage(const lw_kernels *kernels, const lw_view *tensor, lw_range channels, int32_t copies,
              const lw_view *pixels);

/* The same for the `size` cells, padding included, that start at the window of output `at`. Pixels
 * are `depth` floats apart. */
lw_view lw_stage_padded(const lw_kernels *kernels, const lw_region *region, const int32_t at[2],
                        const int32_t size[2], lw_range channels, float *to, int32_t depth);

/* The inverse of lw_stage, which reads as much more. */
void lw_unstage(const lw_kernels *kernels, const lw_view *tensor, lw_range channels,
                const lw_view *pixels);

/* A copy between `vectors` and the whole rows of a view, short of its lanes' offsets. */
lw_lane_copy lw_lane_copy_of(const lw_view *view, float *vectors, size_t vector_step,
                             size_t vector_row_step);

/* Takes the digits that pick a block of `extent` outputs. */
void lw_take_block(int32_t *number, const lw_axis axis[2], const int32_t extent[2],
                   lw_range outputs[2]);

/* How many blocks of `extent` outputs an image has. */
int32_t lw_count_blocks(const lw_axis axis[2], const int32_t extent[2]);

#endif
