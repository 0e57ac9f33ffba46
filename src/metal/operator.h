/* An operator whose weights are on the GPU, and the dispatches that run it. */
#ifndef LW_METAL_OPERATOR_H
#define LW_METAL_OPERATOR_H

#include "metal/device.h"
#include "cpu/op.h"

typedef struct {
  lw_op op;         /* has no `run`, and its scratch is on the GPU */
  lw_shader shader; /* for Winograd, the source transform */
  lw_dtype dtype;
  lw_metal_job job;
  int32_t batch;
  int32_t points, tiles, tiles_per_pass;  /* 0 unless it is Winograd */
  lw_object weights, biases, transformed; /* the plan owns them */
} lw_metal_op;

/* Winograd needs two scratch buffers, each of op.scratch_bytes. */
void lw_encode_op(const lw_gpu_pass *pass, const lw_metal_op *op, lw_object input, lw_object output,
                  const lw_object scratch[2]);

#endif
