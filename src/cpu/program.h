/* What the CPU runs: a list of steps over one arena. */
#ifndef LW_PROGRAM_H
#define LW_PROGRAM_H

#include "cpu/op.h"

/* A step's input or output. The arena gives it its address, or a place in a caller's buffer. */
typedef struct {
  const lw_tensor *tensor; /* NULL if it is left out */
  bool is_constant;
  char *address;
  int32_t port; /* among the inputs and then the outputs, if there is no address */
  size_t offset;
} lw_operand;

typedef struct {
  lw_op *op;
  const char *name;
  lw_value origin; /* never less than that of the step before */
  int32_t input_count, output_count;
  bool may_overwrite[LW_MOST_INPUTS]; /* the first output may lie exactly where this input does */
  lw_operand operands[];              /* the inputs, then the outputs */
} lw_step;

/* What the processor and the caller offer. */
typedef struct {
  const lw_kernels *kernels;
  lw_block_kernel *half_depthwise; /* NULL unless it was asked for */
  int32_t threads;
  lw_parallel_for *parallel_for;
  void *pool;
} lw_cpu;

/* Empty when zeroed but for `cpu`. Its records lie in the graph's lasting pile. */
typedef struct {
  lw_cpu cpu;
  lw_pointers steps;
  lw_pointers blobs;     /* the constants and packed weights that it holds a reference to */
  int32_t lowered_nodes; /* so that lowering can go on after a failure */
  double weight_bytes;
  double packed_bytes; /* that it did not find in the cache */
  lw_operand *results; /* where each of the graph's outputs lies after the last step */
  uint64_t scratch_bytes;
  char *arena; /* each thread's scratch, then the intermediates; NULL until it can run */
} lw_program;

#endif
