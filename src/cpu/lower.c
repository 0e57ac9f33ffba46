#include "cpu/lower.h"
#include "cpu/arena.h"
#include "cpu/operators.h"
#include "graph/constants.h"
#include "graph/operators.h"

/* Elementwise operators need no row. */
static lw_lowerer *const lowerers[LW_OPERATORS] = {
    [LW_OP_CONV] = lw_lower_conv,
    [LW_OP_DWCONV] = lw_lower_conv,
    [LW_OP_DENSE] = lw_lower_conv,
    [LW_OP_CONV_TRANSPOSE] = lw_lower_conv_transpose,
    [LW_OP_MATMUL] = lw_lower_matmul,
    [LW_OP_MAXPOOL] = lw_lower_pool,
    [LW_OP_AVGPOOL] = lw_lower_pool,
    [LW_OP_RESIZE] = lw_lower_resize,
    [LW_OP_TRANSPOSE] = lw_lower_transpose,
    [LW_OP_SLICE] = lw_lower_slice,
    [LW_OP_CONCAT] = lw_lower_concat,
    [LW_OP_PAD] = lw_lower_pad,
    [LW_OP_EXPAND] = lw_lower_expand,
    [LW_OP_TILE] = lw_lower_tile,
    [LW_OP_REDUCE_SUM] = lw_lower_reduction,
    [LW_OP_REDUCE_MEAN] = lw_lower_reduction,
    [LW_OP_REDUCE_PRODUCT] = lw_lower_reduction,
    [LW_OP_REDUCE_MAX] = lw_lower_reduction,
    [LW_OP_REDUCE_MIN] = lw_lower_reduction,
    [LW_OP_SOFTMAX] = lw_lower_lines,
    [LW_OP_LOG_SOFTMAX] = lw_lower_lines,
    [LW_OP_LAYER_NORM] = lw_lower_lines,
    [LW_OP_RMS_NORM] = lw_lower_lines,
    [LW_OP_GATHER] = lw_lower_indexing,
    [LW_OP_GATHER_ELEMENTS] = lw_lower_indexing,
    [LW_OP_GATHER_ND] = lw_lower_indexing,
    [LW_OP_SCATTER_ELEMENTS] = lw_lower_indexing,
    [LW_OP_SCATTER_ND] = lw_lower_indexing,
    [LW_OP_RANGE] = lw_lower_list,
    [LW_OP_CUMULATIVE_SUM] = lw_lower_cumulative_sum,
    [LW_OP_ARG_MAX] = lw_lower_extreme,
    [LW_OP_ARG_MIN] = lw_lower_extreme,
    [LW_OP_TOP_K] = lw_lower_top_k,
    [LW_OP_NON_ZERO] = lw_lower_list,
    [LW_OP_NON_MAX_SUPPRESSION] = lw_lower_suppression,
    [LW_OP_RESAMPLE] = lw_lower_resample,
    [LW_OP_GRID_SAMPLE] = lw_lower_grid_sample,
    [LW_OP_LSTM] = lw_lower_recurrent,
    [LW_OP_GRU] = lw_lower_recurrent,
};

static lw_status lower_node(const lw_lowering *job) {
  const lw_node *node = job->node;
  if (node->kind == LW_OP_RESHAPE) {
    lw_share_memory(node->outputs[0], node->inputs[0]);
    return LW_OK;
  }
  bool is_empty = true;
  for (int32_t i = 0; i < node->output_count; i++)
    is_empty &= lw_elements(&node->outputs[i]->type) == 0;
  if (is_empty) return LW_OK;
  job->graph->name = node->name;
  job->graph->origin = node->origin;
  return (lw_has_trait(node->kind, LW_ELEMENTWISE) ? lw_lower_map : lowerers[node->kind])(job);
}

/* Before anything is packed, so that a model which is too large is refused at once. */
static lw_status weigh(const lw_graph *graph, lw_program *program) {
  double weights = 0, largest = 0;
  for (int32_t id = 0; id < graph->tensors.count; id++) {
    const lw_tensor *tensor = lw_tensor_at(&graph->tensors, id);
    const double bytes = tensor->readers > 0 ? (double)lw_tensor_bytes(&tensor->type) : 0;
    if (tensor->is_folded) weights += bytes;
    if (!tensor->is_folded && bytes > largest) largest = bytes;
  }
  program->weight_bytes = weights;
  return lw_check_budget(graph, weights + largest);
}

lw_status lw_lower(lw_graph *graph, lw_program *program) {
  if (!graph->frees_constants) {
    LW_TRY(weigh(graph, program));
    lw_start_freeing_constants(graph);
    /* The nodes that an operator makes for itself are all run. */
    graph->folds_new_nodes = false;
  }
  lw_lowering job = {graph, program, program->cpu.kernels, program->cpu.threads, NULL};
  for (; program->lowered_nodes < graph->nodes.count; program->lowered_nodes++) {
    const int32_t steps = program->steps.count;
    job.node = lw_node_at(&graph->nodes, program->lowered_nodes);
    if (lw_note(graph, lower_node(&job)) != LW_OK) {
      program->steps.count = steps;
      return lw_take_status(graph);
    }
    /* A later step finds a constant through its reshape. */
    if (job.node->kind != LW_OP_RESHAPE) lw_finish_reading(graph, job.node);
  }
  lw_note(graph, lw_lay_out_arena(&job));
  return lw_take_status(graph);
}

void lw_release_program(lw_program *program) {
  for (int32_t i = 0; i < program->blobs.count; i++) lw_blob_release(program->blobs.items[i]);
  lw_pointers_release(&program->blobs);
  lw_pointers_release(&program->steps);
  lw_release(program->arena);
}
