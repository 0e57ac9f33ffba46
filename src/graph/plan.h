/* A plan is a list of values, each an input or the result of an operator on an earlier value. */
#ifndef LW_PLAN_H
#define LW_PLAN_H

#include "ops/op.h"

typedef struct {
  lw_tensor_type type;
  lw_op *op;       /* NULL for an input */
  lw_value source; /* what op reads */
  int32_t port;    /* its index among the inputs, else among the outputs, else -1 */
  size_t offset;   /* in the arena, if it has no port */
} lw_node;

struct lw_plan {
  lw_plan_options options;
  const lw_kernels *kernels; /* NULL if the options were refused */
  lw_node *nodes;
  lw_value *outputs;
  int32_t node_count, input_count, output_count;
  size_t scratch_bytes; /* of each thread */
  char *arena;          /* scratch, then the intermediates; NULL until the plan is finished */
  lw_report report;
};

/* The bytes that lw_plan_finish will allocate. Also places the intermediates. */
uint64_t lw_plan_lay_out(lw_plan *plan);

#endif
