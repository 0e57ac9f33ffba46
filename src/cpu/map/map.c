/* Elementwise operators, with broadcasting. On float32 a node and its links are one pass. Other
 * types are converted a few at a time: booleans to floats, and integers to int64. */
#include "cpu/map/epilogue.h"
#include "cpu/map/integers.h"
#include "cpu/operators.h"
#include "cpu/walk.h"

enum { TASK_ELEMENTS = 8192, CHAIN_ELEMENTS = 4096, CONVERTED_AT_ONCE = 256 };

typedef struct {
  lw_op op;
  const lw_kernels *kernels;
  lw_pieces pieces;
  int32_t inputs, link_count;
  lw_dtype dtypes[1 + LW_LINK_OPERANDS]; /* by side, where they are not all float32 */
  lw_link links[];
} map;

static void run_floats(const lw_op *base, const lw_buffers *buffers, int32_t task) {
  const map *op = (const map *)base;
  const lw_dimension *runs = &op->pieces.runs;
  const lw_piece piece = lw_piece_of(&op->pieces, 1 + op->inputs, task);
  lw_operand_runs inputs[LW_MOST_INPUTS];
  for (int32_t i = 0; i < op->inputs; i++) {
    inputs[i] = (lw_operand_runs){(const float *)buffers->inputs[i] + piece.offset[LW_SOURCE + i],
                                  (size_t)runs->step[LW_SOURCE + i] * sizeof(float),
                                  op->pieces.length.step[LW_SOURCE + i] == 0};
  }
  lw_apply_links(op->kernels, op->links, op->link_count, inputs,
                 (lw_map){.to = (float *)buffers->outputs[0] + piece.offset[LW_RESULT],
                          .to_step = (size_t)runs->step[LW_RESULT] * sizeof(float),
                          .length = (size_t)piece.length,
                          .runs = (size_t)piece.runs});
}

/* Results that have wrapped round, between bounds that are cast to their dtype. */
static void clamp_integers(const map *op, void *results, int64_t *wide, size_t count) {
  const lw_dtype dtype = op->dtypes[LW_RESULT];
  const float given[] = {op->links->clamp.min, op->links->clamp.max};
  int64_t bounds[2];
  op->kernels->convert(given, LW_FLOAT32, wide, dtype, 2);
  op->kernels->convert(wide, dtype, bounds, LW_INT64, 2);
  op->kernels->convert(results, dtype, wide, LW_INT64, count);
  for (size_t i = 0; i < count; i++)
    wide[i] = wide[i] < bounds[0] ? bounds[0] : wide[i] > bounds[1] ? bounds[1] : wide[i];
  op->kernels->convert(wide, LW_INT64, results, dtype, count);
}

/* `at` has the address of each side's first element. */
static void compute_converted(const map *op, char *const *at, size_t count) {
  union {
    float floats[CONVERTED_AT_ONCE];
    int64_t integers[CONVERTED_AT_ONCE];
  } values[1 + LW_LINK_OPERANDS];
  const lw_dtype last = op->dtypes[op->inputs];
  const lw_dtype dtype = last == LW_FLOAT32 || last == LW_BOOL ? LW_FLOAT32 : LW_INT64;
  lw_operand_runs inputs[LW_LINK_OPERANDS];
  for (int32_t i = 0; i < op->inputs; i++) {
    const int side = LW_SOURCE + i;
    inputs[i] = (lw_operand_runs){values[side].floats, 0, op->pieces.length.step[side] == 0};
    op->kernels->convert(at[side], op->dtypes[side], &values[side], dtype,
                         inputs[i].repeats ? 1 : count);
  }
  values[LW_RESULT].integers[0] = 0; /* GCC cannot tell that `count` is at least 1 */
  if (dtype == LW_FLOAT32) {
    lw_apply_links(op->kernels, op->links, 1, inputs,
                   (lw_map){.to = values[LW_RESULT].floats, .length = count, .runs = 1});
  }
  for (size_t k = 0; k < count && dtype == LW_INT64; k++) {
    int64_t operands[LW_LINK_OPERANDS] = {0};
    for (int32_t i = 0; i < op->inputs; i++)
      operands[i] = values[LW_SOURCE + i].integers[inputs[i].repeats ? 0 : k];
    values[LW_RESULT].integers[k] =
        lw_apply_to_integers(op->links->kind, operands[0], operands[1], operands[2]);
  }
  op->kernels->convert(&values[LW_RESULT], dtype, at[LW_RESULT], op->dtypes[LW_RESULT], count);
  if (dtype == LW_INT64 && op->links->clamp.enabled)
    clamp_integers(op, at[LW_RESULT], values[LW_RESULT].integers, count);
}

static void run_converted(const lw_op *base, const lw_buffers *buffers, int32_t task) {
  const map *op = (const map *)base;
  const lw_piece piece = lw_piece_of(&op->pieces, 1 + op->inputs, task);
  const bool only_converts = op->links[0].kind == LW_OP_CAST;
  for (int32_t run = 0; run < piece.runs; run++) {
    for (int32_t done = 0, count; done < piece.length; done += count) {
      char *at[1 + LW_LINK_OPERANDS] = {0};
      for (int side = 0; side <= op->inputs; side++) {
        const int32_t element = piece.offset[side] + run * op->pieces.runs.step[side] +
                                done * op->pieces.length.step[side];
        at[side] =
            (side == LW_RESULT ? buffers->outputs[0] : (char *)buffers->inputs[side - LW_SOURCE]);
        at[side] += (size_t)element * lw_element_bytes(op->dtypes[side]);
      }
      count = only_converts ? piece.length : lw_min(piece.length - done, CONVERTED_AT_ONCE);
      if (only_converts) {
        op->kernels->convert(at[LW_SOURCE], op->dtypes[LW_SOURCE], at[LW_RESULT],
                             op->dtypes[LW_RESULT], (size_t)count);
      } else {
        compute_converted(op, at, (size_t)count);
      }
    }
  }
}

/* In vector multiply-adds, with the loads and the store. */
static float cost_of(lw_operator kind) {
  switch (kind) {
  case LW_OP_ADD:
  case LW_OP_SUB:
  case LW_OP_MUL:
  case LW_OP_CLAMP:
  case LW_OP_CAST:
    return 4;
  default:
    return 12;
  }
}

lw_status lw_lower_map(const lw_lowering *job) {
  const lw_node *node = job->node;
  const lw_tensor *result = node->outputs[0];
  const int32_t own_inputs = lw_own_inputs(node), link_count = 1 + node->link_count;
  lw_step *step = lw_add_step(job, sizeof(map) + (size_t)link_count * sizeof(lw_link), node->inputs,
                              node->input_count, node->outputs, 1);
  if (!step) return job->graph->status;
  map *op = (map *)step->op;
  op->kernels = job->kernels;
  op->inputs = node->input_count;
  op->link_count = link_count;
  op->links[0] = (lw_link){node->kind,
                           node->attributes->alpha,
                           node->attributes->beta,
                           node->attributes->clamp,
                           (uint8_t)own_inputs,
                           {0, 1, 2}};
  for (int32_t i = 1; i < link_count; i++) op->links[i] = node->links[i - 1];

  lw_walk walk = lw_walk_over(&result->type);
  lw_set_steps(&walk, LW_RESULT, result);
  for (int32_t i = 0; i < node->input_count; i++)
    lw_set_steps(&walk, LW_SOURCE + i, node->inputs[i]);
  bool has_only_floats = (op->dtypes[LW_RESULT] = result->type.dtype) == LW_FLOAT32;
  for (int32_t i = 0; i < own_inputs; i++) {
    has_only_floats &= (op->dtypes[LW_SOURCE + i] = node->inputs[i]->type.dtype) == LW_FLOAT32;
    step->may_overwrite[i] = node->inputs[i]->type.dtype == result->type.dtype;
  }
  op->op.run = has_only_floats ? run_floats : run_converted;
  for (int32_t i = 0; i < link_count; i++)
    op->op.cost +=
        cost_of(op->links[i].kind) * (float)lw_elements(&result->type) / (float)job->kernels->lanes;

  lw_simplify(&walk);
  op->pieces.length = lw_take_dimension(&walk, 0);
  /* A handful of runs is not worth a call. */
  const lw_dimension *rest = walk.dimensions;
  op->pieces.runs =
      lw_take_dimension(&walk, walk.rank > 1 && rest[0].size < 8 && rest[1].size > rest[0].size);
  const int32_t elements = link_count > 1 ? CHAIN_ELEMENTS : TASK_ELEMENTS;
  op->op.tasks = lw_cut_walk(job->graph, &op->pieces, &walk, elements, elements);
  return job->graph->status;
}
