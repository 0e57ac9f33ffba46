/* An operator whose weights are on the GPU, and the dispatches that run it. */
#ifndef LW_METAL_OPERATOR_H
#define LW_METAL_OPERATOR_H

#include "graph/graph.h"
#include "kernels/kernels.h"
#include "metal/device.h"

typedef struct {
  uint64_t scratch_bytes;
  lw_shader shader; /* for Winograd, the source transform */
  lw_dtype dtype;
  lw_metal_job job;
  int32_t batch;
  int32_t points, tiles, tiles_per_pass;  /* 0 unless it is Winograd */
  lw_object weights, biases, transformed; /* the plan owns them */
} lw_metal_op;

typedef struct {
  lw_graph *graph;
  const lw_kernels *kernels; /* the CPU's, which prepare weights */
  lw_gpu_buffers **buffers;
} lw_metal_request;

/* Of a convolution or pooling. */
lw_status lw_make_metal_op(const lw_metal_request *request, const lw_node *node, lw_metal_op *op);

/* Winograd needs two scratch buffers, each of scratch_bytes. */
void lw_encode_op(const lw_gpu_pass *pass, const lw_metal_op *op, lw_object input, lw_object output,
                  const lw_object scratch[2]);

#endif
