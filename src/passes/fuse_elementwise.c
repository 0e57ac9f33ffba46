/* Makes an elementwise operator a link of the node before it, which applies it to each block of its
 * own result while that is in cache. A chain with no other producer becomes one pass over memory.
 */
#include "passes/rewrite.h"

#include <string.h>

static bool can_be_link(const lw_node *node) {
  return lw_has_trait(node->kind, LW_ELEMENTWISE) && lw_has_trait(node->kind, LW_FUSES) &&
         node->outputs[0]->type.dtype == LW_FLOAT32;
}

/* An elementwise producer broadcasts anything. Others know their blocks as rows of the last
 * dimension, or if they work on planes only as places in memory. */
static bool can_read(const lw_node *producer, const lw_tensor_type *result,
                     const lw_tensor_type *operand) {
  const int32_t elements = lw_elements(operand);
  if (lw_has_trait(producer->kind, LW_ELEMENTWISE) || elements == 1 ||
      elements == lw_elements(result))
    return true;
  const bool is_planar =
      lw_has_trait(producer->kind, LW_ON_IMAGES) && producer->attributes->layout == LW_LAYOUT_NCHW;
  return !is_planar && elements == lw_width(operand);
}

/* The node that could take over the reader of `tensor`. It may lie behind a reshape that keeps
 * rows. */
static const lw_node *sole_producer(const lw_tensor *tensor) {
  const lw_tensor *source = lw_argument_of(tensor, LW_OP_RESHAPE);
  if (tensor->readers != 1 || tensor->is_constant) return NULL;
  if (!source) return tensor->producer;
  const bool keeps_rows = lw_width(&source->type) == lw_width(&tensor->type);
  const lw_node *producer = keeps_rows && source->readers == 1 ? source->producer : NULL;
  return producer && !lw_has_trait(producer->kind, LW_ELEMENTWISE) ? producer : NULL;
}

static bool has_room_for_clamp(const lw_node *producer) {
  const lw_link *last = producer->link_count ? &producer->links[producer->link_count - 1] : NULL;
  return lw_has_trait(last ? last->kind : producer->kind, LW_CLAMPS) &&
         !(last ? last->clamp : producer->attributes->clamp).enabled;
}

static bool has_room_for_link(const lw_node *producer, const lw_node *node, int32_t side) {
  /* An elementwise producer becomes the first link of its own chain. */
  if (!lw_has_trait(producer->kind, LW_FUSES) || producer->link_count + 1 >= LW_MOST_LINKS ||
      producer->input_count + node->input_count - 1 > LW_MOST_INPUTS)
    return false;
  for (int32_t i = 0; i < node->input_count; i++) {
    if (i != side && !can_read(producer, &node->outputs[0]->type, &node->inputs[i]->type))
      return false;
  }
  return true;
}

static void add_clamp(lw_graph *graph, lw_node *fused, lw_link *links, lw_clamp clamp) {
  if (fused->link_count > 0) {
    links[fused->link_count - 1].clamp = clamp;
    return;
  }
  lw_attributes *attributes = lw_take(graph, &graph->passing, sizeof *attributes);
  if (!attributes) return;
  *attributes = *fused->attributes;
  attributes->clamp = clamp;
  fused->attributes = attributes;
}

static void add_link(lw_node *fused, lw_link *links, const lw_node *node, int32_t side) {
  const lw_attributes *own = node->attributes;
  lw_link *link = &links[fused->link_count++];
  *link = (lw_link){node->kind, own->alpha, own->beta, own->clamp, (uint8_t)node->input_count, {0}};
  int32_t next = fused->input_count - node->input_count + 1;
  for (int32_t i = 0; i < lw_min(node->input_count, LW_LINK_OPERANDS); i++) {
    link->operands[i] = (int8_t)(i == side ? LW_PREVIOUS : next);
    if (i != side) fused->inputs[next++] = node->inputs[i];
  }
  fused->link_inputs += node->input_count - 1;
}

/* The parts of one call, such as a norm and its scale, keep its one name. */
static const char *fused_name(lw_graph *graph, const lw_node *producer, const lw_node *node) {
  const size_t length = strlen(producer->name), ending = strlen(node->name);
  const bool repeats = producer->origin == node->origin && length >= ending &&
                       memcmp(producer->name + length - ending, node->name, ending) == 0;
  return repeats ? producer->name : lw_join_names(graph, producer->name, node->name);
}

/* The producer moves down to its reader's place, where the reader's other inputs are ready too. */
static lw_tensor *fuse_with(lw_graph *graph, const lw_node *node, int32_t side) {
  const lw_tensor_type *type = &node->outputs[0]->type;
  const lw_node *producer = sole_producer(node->inputs[side]);
  if (!producer || producer->output_count > 1 || !lw_same_shape(&node->inputs[side]->type, type))
    return NULL;
  const bool only_clamps = node->kind == LW_OP_CLAMP && has_room_for_clamp(producer);
  if (!only_clamps && !has_room_for_link(producer, node, side)) return NULL;

  lw_node *fused = lw_copy_node(graph, producer, producer->input_count + node->input_count - 1);
  lw_link *links =
      lw_take(graph, &graph->passing, (size_t)(producer->link_count + 1) * sizeof *links);
  lw_tensor *result = lw_add_tensor(graph, &producer->outputs[0]->type);
  if (!fused || !links || graph->status != LW_OK) return NULL;
  for (int32_t i = 0; i < producer->link_count; i++) links[i] = producer->links[i];
  fused->links = links;
  if (only_clamps) {
    add_clamp(graph, fused, links, node->attributes->clamp);
  } else {
    add_link(fused, links, node, side);
  }
  fused->name = fused_name(graph, producer, node);
  fused->origin = node->origin;
  fused->outputs[0] = result;
  result->producer = fused;
  lw_list_in(graph, &graph->nodes, fused);
  return lw_emit_reshape(graph, result, lw_shape_of(type));
}

static lw_value origin_of(const lw_tensor *tensor) {
  return tensor->producer ? tensor->producer->origin : LW_NONE;
}

static lw_tensor *fuse(lw_graph *graph, const lw_node *node) {
  if (!can_be_link(node)) return NULL;
  /* The later of two producers has the better chance of finding its input in cache. */
  const int32_t later =
      node->input_count > 1 && origin_of(node->inputs[1]) > origin_of(node->inputs[0]);
  lw_tensor *result = fuse_with(graph, node, later);
  return result || node->input_count == 1 ? result : fuse_with(graph, node, !later);
}

void lw_fuse_elementwise(lw_graph *graph) { lw_rewrite(graph, fuse); }
