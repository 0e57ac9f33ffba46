/* Gives concat's parts a home inside its result, and a slice one inside its input, so that neither
 * has to copy. A part of some of the last dimension has gaps between its rows: a pitch. */
#include "graph/parts.h"
#include "passes/rewrite.h"

/* Narrower rows would be less than a cache line, or than the widest vector. */
enum { NARROWEST_PITCHED_ROW = 16 };

static bool takes_pitch(const lw_node *node) {
  switch (node->kind) {
  case LW_OP_CONV:
  case LW_OP_DWCONV:
  case LW_OP_CONV_TRANSPOSE:
  case LW_OP_MAXPOOL:
  case LW_OP_AVGPOOL:
  case LW_OP_RESIZE:
    return node->attributes->layout == LW_LAYOUT_NHWC && node->outputs[0]->type.dtype == LW_FLOAT32;
  case LW_OP_DENSE:
  case LW_OP_TRANSPOSE:
  case LW_OP_SLICE:
  case LW_OP_CONCAT:
  case LW_OP_PAD:
    return true;
  default:
    return lw_has_trait(node->kind, LW_ELEMENTWISE);
  }
}

typedef struct {
  bool needs_dense, is_output;
} needs;

static void find_needs(const lw_graph *graph, needs *all) {
  for (int32_t at = 0; at < graph->nodes.count; at++) {
    const lw_node *node = lw_node_at(&graph->nodes, at);
    if (takes_pitch(node)) continue;
    for (int32_t i = 0; i < node->output_count; i++) all[node->outputs[i]->id].needs_dense = true;
    for (int32_t i = 0; i < node->input_count; i++) {
      if (node->inputs[i]) all[node->inputs[i]->id].needs_dense = true;
    }
  }
  for (int32_t i = 0; i < graph->outputs.count; i++)
    all[lw_tensor_at(&graph->outputs, i)->id].is_output = true;
}

static void move_in(lw_tensor *tensor, lw_home home, const needs *all) {
  const needs *own = &all[tensor->id];
  const int32_t width = lw_width(&tensor->type);
  const bool takes_gaps = !own->needs_dense && width >= NARROWEST_PITCHED_ROW;
  if (home.owner && !tensor->home.owner && !tensor->is_constant && !tensor->is_input &&
      !own->is_output && (home.pitch == width || takes_gaps))
    tensor->home = home;
}

/* Where the parts lie side by side already, as those of a later concat, the result is there too. */
static void gather_round_parts(const lw_node *node, const needs *all) {
  lw_tensor *whole = node->outputs[0];
  const lw_home own = whole->home;
  move_in(whole, node->inputs[0]->home, all);
  int32_t start[LW_MAX_RANK] = {0};
  for (int32_t i = 0; i < node->input_count; i++) {
    if (!lw_lies_at(node->inputs[i], whole, start)) whole->home = own;
    start[node->attributes->axis] += node->inputs[i]->type.shape[node->attributes->axis];
  }
}

static void place_concat(const lw_node *node, const needs *all) {
  gather_round_parts(node, all);
  int32_t start[LW_MAX_RANK] = {0};
  for (int32_t i = 0; i < node->input_count; i++) {
    lw_tensor *part = node->inputs[i];
    /* A reshape lies wherever its input does. */
    if (!lw_made_by(part, LW_OP_RESHAPE))
      move_in(part, lw_home_of_part(node->outputs[0], start, &part->type), all);
    start[node->attributes->axis] += part->type.shape[node->attributes->axis];
  }
}

static void place_slice(const lw_node *node, const needs *all) {
  lw_tensor *part = node->outputs[0];
  if (lw_is_unstrided(node))
    move_in(part, lw_home_of_part(node->inputs[0], node->attributes->before, &part->type), all);
}

/* A whole must have its home before its parts get theirs: concats go backwards, slices forwards. */
void lw_place_parts(lw_graph *graph) {
  lw_pile records = {0};
  needs *all = lw_take(graph, &records, (size_t)graph->tensors.count * sizeof *all);
  if (!all) return;
  find_needs(graph, all);
  for (int32_t at = graph->nodes.count - 1; at >= 0; at--) {
    const lw_node *node = lw_node_at(&graph->nodes, at);
    if (node->kind == LW_OP_CONCAT) place_concat(node, all);
  }
  for (int32_t at = 0; at < graph->nodes.count; at++) {
    const lw_node *node = lw_node_at(&graph->nodes, at);
    if (node->kind == LW_OP_RESHAPE) lw_share_memory(node->outputs[0], node->inputs[0]);
    if (node->kind == LW_OP_SLICE) place_slice(node, all);
  }
  lw_pile_release(&records);
}
