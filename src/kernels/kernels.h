/* What each instruction set offers. Kernels neither allocate nor validate, and touch no memory
 * outside the buffers that they are given. All steps and counts are in floats. */
#ifndef LW_KERNELS_H
#define LW_KERNELS_H

#include "kernels/axis.h"
#include "lanewise.h"

enum { LW_MAX_LANES = 4 };

/* A part of a window operator, on pixels whose channels are adjacent. A pixel holds at least one
 * vector of them; a ragged last vector is moved back to overlap the one before. */
typedef struct {
  lw_axis axis[2];
  const float *input;
  float *output;
  size_t input_step[2], output_step[2];
  int32_t channels;
  lw_clamp clamp;
  const float *weights; /* depthwise: for each vector of channels, its bias and then its taps */
  float *scratch;       /* pooling: output rows x input columns x channels */
} lw_block;

typedef void lw_block_kernel(const lw_block *block);

typedef struct {
  int32_t lanes;
  lw_block_kernel *depthwise, *maxpool;
  /* The vector at to + i * step takes element i of every row, one row to a lane. */
  void (*interleave)(const float *const *rows, size_t count, float *to, size_t step);
  /* The inverse of interleave. */
  void (*deinterleave)(const float *from, size_t step, size_t count, float *const *rows);
  /* Writes each value `copies` times, and may write one vector of rubbish after the last. */
  void (*repeat)(const float *from, size_t count, size_t copies, float *to);
  /* Copies `count` vectors, `step` apart, next to each other, and makes subnormals zero. */
  void (*pack_vectors)(const float *from, size_t step, size_t count, float *to);
} lw_kernels;

/* The best kernels for this processor. */
const lw_kernels *lw_best_kernels(void);

#endif
