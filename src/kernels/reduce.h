/* Reduces flat runs of floats that lie a fixed step apart: one pass of separable pooling. */
#ifndef LW_REDUCE_H
#define LW_REDUCE_H

#include "kernels/reduction.h"

/* For each of `repeats` runs, output[i] reduces input[i + t * tap_step] over the taps t. */
typedef struct {
  const float *input;
  float *output;
  size_t length, tap_step, input_step, output_step;
  int32_t taps, repeats;
  float scale;      /* of a sum */
  bool accumulates; /* a sum starts from what the output holds */
} pass;

void lw_reduce(reduction how, pass job) SYMBOL(reduce);

/* True if any cell of the input's runs is NaN, and sometimes if one is infinite. */
bool lw_may_hold_nan(pass job) SYMBOL(may_hold_nan);

#endif
