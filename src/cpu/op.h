/* An operator that is ready to run: validated, its weights packed and its work cut into tasks. */
#ifndef LW_OP_H
#define LW_OP_H

#include "kernels/kernels.h"
#include "base/report.h"

typedef struct {
  const void *input, *second; /* the second is NULL, the other operand, or the epilogue's addend */
  void *output;
  void *scratch; /* scratch_bytes of the task's own */
} lw_buffers;

/* Elementwise operators that another applies to its own result, in this order. */
typedef struct {
  bool adds;
  lw_clamp clamp;
  lw_map_kind activation; /* only the kinds after LW_MAP_COPY count */
} lw_epilogue;

static inline bool lw_is_empty(const lw_epilogue *epilogue) {
  return !epilogue->adds && !epilogue->clamp.enabled && epilogue->activation <= LW_MAP_COPY;
}

/* The head of one allocation, which lw_release frees. Tasks write disjoint parts of the output. */
typedef struct lw_op lw_op;
struct lw_op {
  void (*run)(const lw_op *op, const lw_buffers *buffers, int32_t task);
  int32_t tasks;
  uint64_t scratch_bytes;
  float cost; /* roughly, in vector multiply-adds */
  enum {
    LW_FUSES_NOTHING,
    LW_FUSES_ACTIVATIONS,
    LW_FUSES_ADDITION
  } fuses;         /* each includes the last */
  lw_clamp *clamp; /* its own, if it has one */
  lw_epilogue epilogue;
};

/* What making an operator takes and gives. Making it also settles the input's layout. */
typedef struct {
  const lw_kernels *kernels;
  lw_block_kernel *half_depthwise; /* NULL unless it was asked for */
  int32_t threads;
  lw_report *report;
  lw_tensor_type input, output;
  const lw_margins *margins; /* of zeros round the input, which the operator may take as padding */
  bool folds_margins;        /* it has, and reads the input without them */
  lw_op *op;
#ifdef LW_METAL
  struct lw_gpu_buffers **gpu_buffers; /* the plan's; NULL on the CPU */
#endif
} lw_op_request;

/* Sets request->op to a window operator that runs its epilogue with lw_finish_view. */
static inline void lw_accept_fusion(lw_op_request *request, lw_op *op, lw_clamp *clamp) {
  op->fuses = request->output.dtype == LW_FLOAT32 ? LW_FUSES_ADDITION : LW_FUSES_NOTHING;
  op->clamp = clamp;
  request->op = op;
}

#ifndef LW_SMALLEST_SHARE /* the fuzzer lowers both */
/* Work of less than this costs more to hand to another thread than to do. */
#define LW_SMALLEST_SHARE 2e4F
/* And a run of less than this is over before a sleeping thread has woken. */
#define LW_SMALLEST_THREADED_PLAN 4e5F
#endif

/* Each further thread saves less than the one before, and costs as much to bring in. */
static inline int32_t lw_useful_threads(int32_t threads, float cost) {
  int32_t useful = 1;
  while (useful < threads && cost >= 2 * LW_SMALLEST_SHARE * (float)(useful * useful)) useful++;
  return useful;
}

/* How many tasks keep them evenly busy. A small job gets few, as it may run on one after all. */
static inline int32_t lw_wanted_tasks(int32_t threads, float cost) {
  const int32_t useful = lw_useful_threads(threads, cost);
  const float shares = 2 * cost / LW_SMALLEST_THREADED_PLAN / (float)useful;
  return useful == 1 || shares < 2 ? useful : useful * (shares < 4 ? 2 : 4);
}

lw_status lw_make_dwconv(lw_op_request *request, const lw_weights *weights,
                         const lw_window_options *options);
lw_status lw_make_conv(lw_op_request *request, const lw_weights *weights,
                       const lw_conv_options *conv, const lw_window_options *options);
lw_status lw_make_pool(lw_op_request *request, lw_pooling pooling, const lw_pool_options *pool,
                       const lw_window_options *options);
lw_status lw_make_resize(lw_op_request *request, const lw_resize_options *options);

#endif
