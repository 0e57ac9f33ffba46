/* Makes a pad of zeros the padding of the convolution or average after it. */
#include "passes/rewrite.h"

/* Zeros round the input are the same as padding only to an average that counts all of it. */
static bool pads_with_zeros(const lw_node *node) {
  const lw_attributes *own = node->attributes;
  if (node->kind != LW_OP_AVGPOOL) return node->kind == LW_OP_CONV || node->kind == LW_OP_DWCONV;
  const bool has_padding =
      own->before[LW_Y] || own->before[LW_X] || own->after[LW_Y] || own->after[LW_X];
  return !own->ceil && (own->count_padding || !has_padding);
}

static lw_tensor *fold(lw_graph *graph, const lw_node *node) {
  const lw_node *pad = lw_made_by(node->inputs[0], LW_OP_PAD);
  if (!pad || !pads_with_zeros(node) || pad->attributes->border != LW_BORDER_CONSTANT ||
      !pad->inputs[1]->is_constant || lw_elements(&pad->inputs[0]->type) == 0)
    return NULL;
  lw_attributes attributes = *node->attributes;
  const int32_t *before = pad->attributes->before, *after = pad->attributes->after;
  const int channel = lw_dimension_of(attributes.layout, LW_CHANNEL);
  float fill = 0;
  if (before[0] || after[0] || before[channel] || after[channel] ||
      !lw_read_scalar(graph, lw_emit_cast(graph, pad->inputs[1], LW_FLOAT32), &fill) || fill != 0)
    return NULL;

  for (int axis = LW_Y; axis <= LW_X; axis++) {
    attributes.before[axis] += before[lw_dimension_of(attributes.layout, axis)];
    attributes.after[axis] += after[lw_dimension_of(attributes.layout, axis)];
  }
  attributes.count_padding = true;
  lw_tensor *inputs[] = {pad->inputs[0], lw_optional_input(node, 1), lw_optional_input(node, 2)};
  graph->name = lw_join_names(graph, pad->name, node->name);
  return lw_emit(graph, node->kind, inputs, node->input_count, &attributes);
}

void lw_fold_padding(lw_graph *graph) { lw_rewrite(graph, fold); }
