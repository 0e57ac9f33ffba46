/* What an operator is given to turn a node into steps.
 *
 * It is not called for a node whose outputs are all empty, but an input may be. Tensors are dense
 * unless the in-place pass has been told that the operator takes a pitch. Nothing needs freeing on
 * failure. */
#ifndef LW_LOWERING_H
#define LW_LOWERING_H

#include "cpu/program.h"

typedef struct {
  lw_graph *graph;
  lw_program *program;
  const lw_kernels *kernels;
  int32_t threads;
  const lw_node *node;
} lw_lowering;

typedef lw_status lw_lowerer(const lw_lowering *job);

/* A constant is evaluated and held, and so has its address at once. */
lw_operand lw_operand_of(const lw_lowering *job, const lw_tensor *tensor);

/* Appends a step, whose operator is `op_bytes` of zeros for the caller to fill in. An input may be
 * NULL. NULL on failure, with the graph's status set. */
lw_step *lw_add_step(const lw_lowering *job, size_t op_bytes, lw_tensor *const *inputs,
                     int32_t input_count, lw_tensor *const *outputs, int32_t output_count);

/* The same on the node's own tensors, but that the inputs whose bits are set in `packed` are left
 * out. Gives the operator, with its epilogue set. */
void *lw_add_op(const lw_lowering *job, size_t op_bytes, uint32_t packed);

/* The filter and bias of a node with LW_HAS_FILTER. */
enum { LW_PACKED_WEIGHTS = 1 << 1 | 1 << 2 };

/* Sets `cost` and `tasks`, for work that comes in `parts` equal parts which cannot be split. Task t
 * then takes lw_share(parts, t, op->tasks) of them. */
void lw_cut_into_tasks(const lw_lowering *job, lw_op *op, int32_t parts, float cost);

/* The forms of a filter, to tell apart in an identity. */
enum {
  LW_PACKED_PANELS,
  LW_PACKED_WINOGRAD,
  LW_PACKED_ROWS,
  LW_PACKED_LANES,
  LW_PACKED_HALF_LANES
};

/* Writes all of some packed weights, and may evaluate constants to do so. */
typedef lw_status lw_packer(const lw_lowering *job, const void *context, void *packed);

/* Weights that last as long as the program: the cache's, or else what `pack` makes. The identity
 * stands for all that they depend on, which should not include the size of an image. They start on
 * a cache line. NULL on failure, with the graph's status set. */
const void *lw_pack(const lw_lowering *job, lw_identity identity, uint64_t bytes, lw_packer *pack,
                    const void *context);

#endif
