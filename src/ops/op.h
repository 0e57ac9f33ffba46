/* An operator that is ready to run: validated, its weights packed and its work cut into tasks. */
#ifndef LW_OP_H
#define LW_OP_H

#include "kernels/kernels.h"
#include "ops/report.h"

typedef struct {
  const void *input;
  void *output;
  void *scratch; /* scratch_bytes of the task's own */
} lw_buffers;

/* The head of one allocation, which lw_release frees. Tasks write disjoint parts of the output. */
typedef struct lw_op lw_op;
struct lw_op {
  void (*run)(const lw_op *op, const lw_buffers *buffers, int32_t task);
  int32_t tasks;
  uint64_t scratch_bytes;
  float cost; /* roughly, in vector multiply-adds */
};

/* What making an operator takes and gives. Making it also settles the input's layout. */
typedef struct {
  const lw_kernels *kernels;
  lw_block_kernel *half_depthwise; /* NULL unless it was asked for */
  int32_t threads;
  lw_report *report;
  lw_tensor_type input, output;
  lw_op *op;
} lw_op_request;

/* Work of less than this costs more to hand to another thread than to do. */
#define LW_SMALLEST_SHARE 2e4F

/* How many tasks keep the threads evenly busy. */
static inline int32_t lw_wanted_tasks(int32_t threads, float cost) {
  const float shares = cost / LW_SMALLEST_SHARE, enough = threads > 1 ? 4.0F * (float)threads : 1;
  return lw_max((int32_t)(shares < enough ? shares : enough), 1);
}

lw_status lw_make_dwconv(lw_op_request *request, const lw_weights *weights,
                         const lw_window_options *options);
lw_status lw_make_conv(lw_op_request *request, const lw_weights *weights,
                       const lw_conv_options *conv, const lw_window_options *options);
lw_status lw_make_pool(lw_op_request *request, lw_pooling pooling, const lw_pool_options *pool,
                       const lw_window_options *options);

#endif
