/* What each instruction set offers. Kernels neither allocate nor validate, and touch no memory
 * outside the buffers that they are given. Counts are in floats. Steps are in bytes, since
 * engines turn a step in floats into a slower, scaled addition. */
#ifndef LW_KERNELS_H
#define LW_KERNELS_H

#include "kernels/axis.h"
#include "lanewise.h"

enum { LW_MAX_LANES = 4, LW_LARGEST_MEAN_PLANE = 4096 };

static inline const float *lw_from(const void *base, size_t bytes) {
  return (const float *)((const char *)base + bytes);
}

static inline float *lw_to(void *base, size_t bytes) { return (float *)((char *)base + bytes); }

/* A part of a window operator, on pixels whose channels are adjacent. */
typedef struct {
  lw_axis axis[2];
  const float *input;
  float *output;
  size_t input_step[3], output_step[3]; /* between rows, pixels and images */
  int32_t channels;
  int32_t images; /* more than 1 only for pooling */
  lw_clamp clamp;
  const float *weights; /* depthwise: for each vector of channels, its bias and then its taps */
  float *scratch;       /* separable pooling: scratch_rows x input columns x channels */
  int32_t scratch_rows;
  bool counts_padding; /* in an average */
} lw_block;

typedef void lw_block_kernel(const lw_block *block);

/* Rows of a tensor, one to a lane, and the vectors that hold the same elements. */
typedef struct {
  void *rows_base;
  size_t offsets[LW_MAX_LANES]; /* from rows_base to each lane's first row */
  size_t rows, row_step, length;
  float *vectors; /* rows x length of them */
  size_t vector_step;
} lw_lane_copy;

typedef struct {
  int32_t lanes;
  /* At least one vector of channels. A ragged last vector moves back to overlap the one before. */
  lw_block_kernel *depthwise;
  /* Any window and any channels. */
  lw_block_kernel *maxpool, *avgpool;
  /* The mean of each image, of one channel and from one vector to LW_LARGEST_MEAN_PLANE cells. */
  lw_block_kernel *mean_planes;
  /* These take an undilated window, 2 or 3 wide and no higher, that always holds some input.
   * The first needs a vector of channels and, if 3 wide, a horizontal stride of 1 or 2. The second
   * needs one channel, a horizontal stride of 2, more outputs in a row than lanes, and at most one
   * cell of padding at either end of a row (none at its start if 2 wide). */
  lw_block_kernel *maxpool_channels, *maxpool_planes;
  /* Clamps the block's output where it lies. Pooling kernels leave that to this. */
  lw_block_kernel *clamp;
  /* From rows to vectors, and back. */
  void (*interleave)(const lw_lane_copy *copy), (*deinterleave)(const lw_lane_copy *copy);
  /* Writes each value `copies` times, and may write one vector of rubbish after the last. */
  void (*repeat)(const float *from, size_t count, size_t copies, float *to);
  /* Copies `count` vectors, `step` apart, next to each other, and makes subnormals zero. */
  void (*pack_vectors)(const float *from, size_t step, size_t count, float *to);
} lw_kernels;

/* The best kernels for this processor. */
const lw_kernels *lw_best_kernels(void);

#endif
