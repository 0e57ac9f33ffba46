/* How large a step's result can be, how far two correct results can differ, and what it costs. */
#ifndef BOUNDS_H
#define BOUNDS_H

#include "step.h"

#include <math.h>

typedef struct {
  double magnitude, difference; /* infinite or NaN where nothing is known */
  double work;                  /* multiply-adds and the like */
} bounds;

/* The documented errors, which each of the two results may have. */
#define FLOAT_ERROR 2e-4
#define HALF_ERROR 0x1p-10

static inline bounds bounds_of(const step *steps, int32_t index, const bounds *earlier) {
  const step *call = &steps[index];
  const lw_tensor_type *input = &steps[call->operands[0]].result, *output = &call->result;
  const double outputs = (double)count_of(output->shape, output->rank),
               inputs = (double)count_of(input->shape, input->rank);
  if (call->kind <= CONSTANT) return (bounds){1, 0, outputs};

  const bounds a = earlier[call->operands[0]], b = earlier[call->operands[1]],
               c = earlier[call->operands[2]];
  const int height = output->layout == LW_LAYOUT_NCHW ? 2 : 1;
  bounds own = {a.magnitude, a.difference, outputs};
  switch (call->kind) {
  case DWCONV:
  case CONV:
  case DENSE:
  case CONV_TRANSPOSE: {
    const bool is_dense = call->kind == DENSE;
    const double terms = (double)count_of(call->weights.shape, is_dense ? 2 : 4) /
                         output->shape[is_dense      ? output->rank - 1
                                       : height == 2 ? 1
                                                     : 3];
    own = (bounds){a.magnitude * terms * call->real + 1, a.difference * terms * call->real,
                   outputs * terms};
    /* Cropping does not spare the work on any input. */
    if (call->kind == CONV_TRANSPOSE) own.work += inputs * (double)count_of(call->weights.shape, 4);
    break;
  }
  case MAXPOOL:
    /* A window of only padding gives minus infinity. */
    for (int axis = 0; axis < 2; axis++) {
      const int32_t size = call->pool.window[axis];
      if (call->window.dilations[axis] > 1 || call->window.pad_before[axis] >= size ||
          call->window.pad_after[axis] >= size)
        own.magnitude = INFINITY;
    }
    /* fall through */
  case AVGPOOL:
    for (int axis = 0; axis < 2; axis++)
      own.work *= fmin(call->pool.window[axis], input->shape[height + axis]);
    break;
  case ADD:
  case SUB:
    own.magnitude += b.magnitude, own.difference += b.difference;
    break;
  case MUL:
  case PRELU:
    own.magnitude *= b.magnitude;
    own.difference = a.magnitude * b.difference + (b.magnitude + b.difference) * a.difference;
    break;
  case ACTIVATE:
    own.difference *= 1.5;
    break;
  case SOFTMAX:
    own.difference = expm1(2 * call->real * a.difference);
    own.work *= 8;
    break;
  case CONCAT:
    own.magnitude = fmax(a.magnitude, fmax(b.magnitude, c.magnitude));
    own.difference += b.difference + c.difference;
    break;
  default:
    break;
  }
  const bool is_half = output->dtype == LW_FLOAT16;
  const bool keeps_infinities =
      call->kind == MAXPOOL && !call->window.clamp.enabled && isfinite(a.magnitude);
  if (own.magnitude > (is_half ? 6e4 : 1e30)) own.magnitude = INFINITY;
  own.difference +=
      (keeps_infinities ? a.magnitude : own.magnitude) * (FLOAT_ERROR + is_half * HALF_ERROR);
  own.work += inputs;
  return own;
}

#endif
