#include "passes/rewrite.h"

#include <string.h>

lw_pointers lw_begin_rewrite(lw_graph *graph) {
  const lw_pointers old = graph->nodes;
  graph->nodes = (lw_pointers){0};
  return old;
}

const lw_node *lw_visit(lw_graph *graph, const lw_node *node) {
  graph->name = node->name;
  graph->origin = node->origin;
  lw_node *copy = NULL;
  for (int32_t i = 0; i < node->input_count; i++) {
    if (!node->inputs[i] || !node->inputs[i]->replacement) continue;
    if (!copy) copy = lw_copy_node(graph, node, node->input_count);
    if (!copy) return node;
    copy->inputs[i] = node->inputs[i]->replacement;
  }
  for (int32_t i = 0; copy && i < node->output_count; i++) node->outputs[i]->producer = copy;
  return copy ? copy : node;
}

void lw_end_rewrite(lw_graph *graph, lw_pointers *old) {
  for (int32_t i = 0; i < graph->outputs.count; i++) {
    lw_tensor *replacement = lw_tensor_at(&graph->outputs, i)->replacement;
    if (replacement) graph->outputs.items[i] = replacement;
  }
  lw_pointers_release(old);
}

void lw_rewrite(lw_graph *graph, lw_rewriter *rewriter) {
  lw_pointers old = lw_begin_rewrite(graph);
  for (int32_t i = 0; i < old.count && graph->status == LW_OK; i++) {
    const lw_node *node = lw_visit(graph, lw_node_at(&old, i));
    lw_tensor *result = node->outputs[0];
    result->replacement = result->is_constant ? NULL : rewriter(graph, node);
    if (result->replacement) {
      /* A new tensor starts with one reader, and an old one loses this node. */
      result->replacement->readers += result->readers - 1;
    } else {
      lw_list_in(graph, &graph->nodes, node);
    }
  }
  lw_end_rewrite(graph, &old);
}

const lw_node *lw_made_by(const lw_tensor *tensor, lw_operator kind) {
  const lw_node *node = tensor && !tensor->is_constant ? tensor->producer : NULL;
  return node && node->kind == kind && !node->attributes->clamp.enabled ? node : NULL;
}

lw_tensor *lw_argument_of(const lw_tensor *tensor, lw_operator kind) {
  const lw_node *node = lw_made_by(tensor, kind);
  return node ? node->inputs[0] : NULL;
}

bool lw_is_about(float written, float exact) {
  return __builtin_fabsf(written - exact) <= 4e-6F * __builtin_fabsf(exact);
}

lw_tensor *lw_beside_scalar(lw_graph *graph, const lw_node *node, float *scalar) {
  for (int side = 1; node && side >= 0; side--) {
    if (lw_read_scalar(graph, node->inputs[side], scalar)) return node->inputs[!side];
  }
  return NULL;
}

const char *lw_join_names(lw_graph *graph, const char *first, const char *second) {
  const size_t before = strlen(first), after = strlen(second) + 1;
  char *joined = lw_take(graph, &graph->lasting, before + 1 + after);
  if (!joined) return first;
  memcpy(joined, first, before + 1);
  joined[before] = '+';
  memcpy(joined + before + 1, second, after);
  return joined;
}
