/* Index arithmetic of a window that slides along one axis. Tap t of output o reads input cell
 * o * stride - pad + t * dilation. Validation keeps all of that inside int32_t. */
#ifndef LW_AXIS_H
#define LW_AXIS_H

/* Metal shaders include the first part of this file too. They name each pointer's address space. */
#ifdef __METAL_VERSION__
#define LW_CONSTANT constant
#else
#define LW_CONSTANT const
#include <stdbool.h>
#include <stdint.h>
#endif

enum { LW_Y, LW_X, LW_CHANNEL };

typedef struct {
  int32_t in, out;
  int32_t kernel, stride, dilation;
  int32_t pad, padded; /* cells of padding before the input, and all cells with both paddings */
} lw_axis;

typedef struct {
  int32_t begin, end;
} lw_range;

static inline int32_t lw_min(int32_t a, int32_t b) { return a < b ? a : b; }
static inline int32_t lw_max(int32_t a, int32_t b) { return a > b ? a : b; }
static inline int32_t lw_divide_up(int32_t a, int32_t b) { return (a + b - 1) / b; }
static inline int32_t lw_length(lw_range range) { return range.end - range.begin; }
static inline bool lw_holds(lw_range range, int32_t index) {
  return index >= range.begin && index < range.end;
}

/* The cell that a tap reads. */
static inline int32_t lw_cell(LW_CONSTANT lw_axis *axis, int32_t output, int32_t tap) {
  return output * axis->stride - axis->pad + tap * axis->dilation;
}

/* The indices i below `count` with 0 <= first + i * step < size; {0, 0} if there are none. */
static inline lw_range lw_inside(int32_t first, int32_t step, int32_t count, int32_t size) {
  const lw_range none = {0, 0};
  lw_range inside = {0, count};
  if (first < 0) inside.begin = lw_divide_up(-first, step);
  if (first + (count - 1) * step >= size) inside.end = lw_divide_up(size - first, step);
  return inside.begin < inside.end ? inside : none;
}

/* The taps of one output that fall on the input rather than on padding. */
static inline lw_range lw_taps(LW_CONSTANT lw_axis *axis, int32_t output) {
  return lw_inside(lw_cell(axis, output, 0), axis->dilation, axis->kernel, axis->in);
}

/* How many cells an output's average counts. */
static inline int32_t lw_averaged_cells(LW_CONSTANT lw_axis *axis, int32_t output,
                                        bool counts_padding) {
  return lw_length(
      counts_padding ? lw_inside(output * axis->stride, axis->dilation, axis->kernel, axis->padded)
                     : lw_taps(axis, output));
}

#ifndef __METAL_VERSION__

/* Part `index` of `total` things dealt into `parts` nearly equal runs. */
static inline lw_range lw_share(int32_t total, int32_t index, int32_t parts) {
  return (lw_range){(int32_t)((int64_t)total * index / parts),
                    (int32_t)((int64_t)total * (index + 1) / parts)};
}

/* How many cells lie between the first and last that `outputs` neighbours read, both included. */
static inline int32_t lw_span(const lw_axis *axis, int32_t outputs) {
  return (outputs - 1) * axis->stride + (axis->kernel - 1) * axis->dilation + 1;
}

/* How many of those can be input. */
static inline int32_t lw_cells(const lw_axis *axis, int32_t outputs) {
  return lw_min(lw_span(axis, lw_min(outputs, axis->out)), axis->in);
}

/* The outputs that read no padding. */
static inline lw_range lw_interior(const lw_axis *axis) {
  return lw_inside(-axis->pad, axis->stride, axis->out, axis->in - lw_span(axis, 1) + 1);
}

/* The axis as some of its outputs see it: its input starts at `*first_cell` of the whole. */
static inline lw_axis lw_slice(const lw_axis *axis, lw_range outputs, int32_t *first_cell) {
  const int32_t start = lw_cell(axis, outputs.begin, 0);
  const int32_t end = lw_min(start + lw_span(axis, lw_length(outputs)), axis->in);
  lw_axis slice = *axis;
  *first_cell = lw_min(lw_max(start, 0), axis->in - 1);
  slice.in = lw_max(end - *first_cell, 1);
  slice.out = lw_length(outputs);
  slice.padded -= outputs.begin * axis->stride;
  slice.pad = *first_cell - start;
  return slice;
}

#endif
#endif
