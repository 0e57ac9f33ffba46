#include "graph/emit.h"

#include <string.h>

static lw_status check_first_dtype(const lw_call *call) {
  const lw_dtype dtype = call->inputs[0]->type.dtype;
  const uint32_t taken = call->traits & LW_TAKES_ANY_TYPE;
  const bool fits = dtype == LW_BOOL     ? taken & LW_TAKES_BOOL
                    : lw_is_float(dtype) ? taken != LW_TAKES_BOOL
                                         : taken & LW_TAKES_INTEGERS;
  if (fits) return LW_OK;
  return LW_REFUSE(call->report, "%s does not take dtype %s", lw_operators[call->kind].name,
                   lw_dtype_names[dtype]);
}

static lw_status check_call(lw_call *call) {
  const lw_operator_row *row = &lw_operators[call->kind];
  for (int32_t i = 0; i < row->outputs; i++) {
    call->results[i] = call->inputs[0]->type;
    call->results[i].layout = LW_LAYOUT_DEFAULT;
    call->results[i].quantization = (lw_quantization){0};
  }
  LW_TRY(check_first_dtype(call));
  LW_TRY(row->rule(call));
  for (int32_t i = 0; i < row->outputs; i++) {
    LW_TRY(lw_check_shape(call->report, "output", call->results[i].shape, call->results[i].rank));
    call->operations += lw_elements(&call->results[i]);
  }
  if (call->kind == LW_OP_RESHAPE) call->operations = 0;
  return LW_OK;
}

/* Most nodes have no attributes, and share these. */
static const lw_attributes defaults;

static const lw_attributes *keep_attributes(lw_graph *graph, const lw_attributes *attributes) {
  if (memcmp((const char *)attributes, (const char *)&defaults, sizeof defaults) == 0)
    return &defaults;
  lw_attributes *kept = lw_take(graph, &graph->passing, sizeof *kept);
  return kept ? memcpy(kept, attributes, sizeof *kept) : NULL;
}

static lw_node *new_node(lw_graph *graph, int32_t input_count, int32_t output_count) {
  const size_t operands = (size_t)input_count + (size_t)output_count;
  lw_node *node = lw_take(graph, &graph->passing, sizeof *node + operands * sizeof(lw_tensor *));
  if (!node) return NULL;
  node->inputs = (lw_tensor **)(node + 1);
  node->outputs = node->inputs + input_count;
  node->input_count = input_count;
  node->output_count = output_count;
  return node;
}

/* Results of constants alone are constants, known by the recipe that makes them. */
static void mark_constant_results(const lw_graph *graph, const lw_node *node) {
  lw_identity identity = node->kind;
  for (int32_t i = 0; i < node->input_count; i++) {
    if (node->inputs[i] && !node->inputs[i]->is_constant) return;
    identity = lw_mix(identity, node->inputs[i] ? node->inputs[i]->identity : 0);
  }
  if (graph->cache && node->attributes != &defaults)
    identity = lw_mix_bytes(identity, node->attributes, sizeof *node->attributes);
  for (int32_t i = 0; i < node->output_count; i++) {
    node->outputs[i]->is_constant = true;
    node->outputs[i]->is_folded = graph->folds_new_nodes;
    node->outputs[i]->identity = lw_mix(identity, (uint64_t)i);
  }
}

lw_node *lw_make_node(lw_graph *graph, lw_operator kind, lw_tensor *const *inputs, int32_t count,
                      const lw_attributes *attributes) {
  if (graph->status != LW_OK) return NULL;
  const lw_operator_row *row = &lw_operators[kind];
  lw_attributes checked;
  memcpy(&checked, attributes ? attributes : &defaults, sizeof checked);
  lw_tensor_type results[LW_MOST_OUTPUTS];
  lw_call call = {graph->report, kind, row->traits, inputs, count, &checked, results, 0};
  if (lw_note(graph, check_call(&call)) != LW_OK) return NULL;

  lw_node *node = new_node(graph, count, row->outputs);
  if (!node) return NULL;
  node->kind = kind;
  node->attributes = keep_attributes(graph, &checked);
  node->name = graph->name;
  node->origin = graph->origin;
  for (int32_t i = 0; i < count; i++) node->inputs[i] = inputs[i];
  for (int32_t i = 0; i < row->outputs; i++) node->outputs[i] = lw_add_tensor(graph, &results[i]);
  if (graph->status != LW_OK) return NULL;
  for (int32_t i = 0; i < row->outputs; i++) node->outputs[i]->producer = node;
  graph->operations += call.operations;
  mark_constant_results(graph, node);
  return node;
}

lw_node *lw_copy_node(lw_graph *graph, const lw_node *node, int32_t input_count) {
  lw_node *copy = new_node(graph, input_count, node->output_count);
  if (!copy) return NULL;
  lw_tensor **inputs = copy->inputs, **outputs = copy->outputs;
  for (int32_t i = 0; i < lw_min(node->input_count, input_count); i++) inputs[i] = node->inputs[i];
  for (int32_t i = 0; i < node->output_count; i++) outputs[i] = node->outputs[i];
  *copy = *node;
  copy->inputs = inputs;
  copy->outputs = outputs;
  copy->input_count = input_count;
  return copy;
}

lw_tensor *lw_emit(lw_graph *graph, lw_operator kind, lw_tensor *const *inputs, int32_t count,
                   const lw_attributes *attributes) {
  const lw_node *node = lw_make_node(graph, kind, inputs, count, attributes);
  if (node && !node->outputs[0]->is_folded) lw_list_in(graph, &graph->nodes, node);
  return node && graph->status == LW_OK ? node->outputs[0] : &graph->failed;
}

lw_tensor *lw_emit_unary(lw_graph *graph, lw_operator kind, lw_tensor *x,
                         const lw_attributes *attributes) {
  return lw_emit(graph, kind, &x, 1, attributes);
}

lw_tensor *lw_emit_binary(lw_graph *graph, lw_operator kind, lw_tensor *a, lw_tensor *b) {
  return lw_emit(graph, kind, (lw_tensor *[]){a, b}, 2, NULL);
}

lw_tensor *lw_emit_cast(lw_graph *graph, lw_tensor *x, lw_dtype dtype) {
  if (x->type.dtype == dtype) return x;
  return lw_emit_unary(graph, LW_OP_CAST, x, &(lw_attributes){.dtype = dtype});
}

lw_tensor *lw_emit_reshape(lw_graph *graph, lw_tensor *x, lw_list shape) {
  lw_tensor_type wanted;
  lw_set_shape(&wanted, &shape);
  if (lw_same_shape(&x->type, &wanted)) return x;
  return lw_emit_unary(graph, LW_OP_RESHAPE, x, &(lw_attributes){.shape = shape});
}

lw_tensor *lw_emit_transpose(lw_graph *graph, lw_tensor *x, lw_list axes) {
  lw_list shape = {.count = axes.count};
  for (int32_t i = 0, last_long = -1; i < axes.count; i++) {
    shape.at[i] = x->type.shape[axes.at[i]];
    if (shape.at[i] == 1) continue;
    if (axes.at[i] < last_long)
      return lw_emit_unary(graph, LW_OP_TRANSPOSE, x, &(lw_attributes){.axes = axes});
    last_long = axes.at[i];
  }
  return lw_emit_reshape(graph, x, shape);
}

lw_tensor *lw_emit_rank(lw_graph *graph, lw_tensor *x, int32_t rank) {
  lw_list shape = {.count = rank};
  for (int32_t i = 0; i < rank; i++) shape.at[i] = lw_aligned_size(&x->type, i, rank);
  return lw_emit_reshape(graph, x, shape);
}
