/* One call of an operator for whole networks, with seeded data and its definition in float64. */
#ifndef NETWORK_H
#define NETWORK_H

#include "job.h"

typedef enum {
  ADD,
  SUB_CHANNELS,
  MUL_PIXELS,
  PRELU,
  CLAMP,
  SIGMOID,
  HARDSWISH,
  SOFTMAX,
  PAD,
  CONCAT,
  RESHAPE,
  MEAN,
  DENSE,
  CONV_TRANSPOSE,
  DEPTH_TO_SPACE,
  BILINEAR,
  NEAREST,
  FUSED_CONV,   /* 1x1, an addition and an activation */
  FUSED_DWCONV, /* padding, 1x1, an addition and an activation */
  NETWORK_OPS
} network_op;

typedef struct {
  int32_t height, width, channels;
} extent;

typedef struct {
  network_op op;
  lw_layout layout;
  extent sizes[2], result;
  array inputs[2], filter, bias; /* not every operator reads them all */
  size_t output_bytes;
  char label[80];
} network_job;

/* False, with nothing to free, if the operator has no definition here in that form. */
bool make_network_job(network_job *work, network_op op, extent size, lw_layout layout,
                      lw_dtype dtype);
void free_network_job(network_job *work);

/* Builds and finishes a plan, up to the first failure. Destroy the plan either way. */
lw_status try_to_plan_network(const network_job *work, const lw_plan_options *options,
                              lw_plan **plan);

/* Runs on guarded buffers, and returns a copy of the output to free. */
void *run_network(const network_job *work, lw_plan *plan, placement place);

/* Exits at the first output that is out of bounds. `who` names the instruction set. */
void check_network_output(const network_job *work, void *output, const char *who);

#endif
