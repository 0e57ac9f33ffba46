/* Finds layer norm and RMS norm that an exporter has spelt out. */
#include "passes/rewrite.h"

/* sqrt(mean(deviation^2) + epsilon) */
typedef struct {
  lw_tensor *deviation;
  lw_attributes attributes; /* the mean's axes, and epsilon */
} spread;

static lw_tensor *root_of_square(lw_graph *graph, const lw_tensor *square) {
  const lw_node *power = lw_made_by(square, LW_OP_POW), *times = lw_made_by(square, LW_OP_MUL);
  float exponent = 0;
  if (power && lw_read_scalar(graph, power->inputs[1], &exponent) && exponent == 2)
    return power->inputs[0];
  return times && times->inputs[0] == times->inputs[1] ? times->inputs[0] : NULL;
}

static bool find_spread(lw_graph *graph, const lw_tensor *tensor, spread *found) {
  float epsilon = 0;
  const lw_node *sum = lw_made_by(lw_argument_of(tensor, LW_OP_SQRT), LW_OP_ADD);
  const lw_node *mean = lw_made_by(lw_beside_scalar(graph, sum, &epsilon), LW_OP_REDUCE_MEAN);
  if (!mean) return false;
  *found = (spread){
      root_of_square(graph, mean->inputs[0]),
      {.axis = mean->attributes->axis, .count = mean->attributes->count, .alpha = epsilon}};
  return found->deviation;
}

/* The same for 1 / spread. */
static bool find_inverse_spread(lw_graph *graph, const lw_tensor *tensor, spread *found) {
  const lw_node *over = lw_made_by(tensor, LW_OP_DIV);
  float one = 0;
  if (over && lw_read_scalar(graph, over->inputs[0], &one) && one == 1)
    return find_spread(graph, over->inputs[1], found);
  return find_spread(graph, lw_argument_of(tensor, LW_OP_RECIPROCAL), found);
}

static bool is_mean_of(const lw_tensor *tensor, const lw_tensor *x, const spread *over) {
  const lw_node *mean = lw_made_by(tensor, LW_OP_REDUCE_MEAN);
  return mean && mean->inputs[0] == x && mean->attributes->axis == over->attributes.axis &&
         mean->attributes->count == over->attributes.count;
}

/* The x of x - mean(x), or NULL. */
static lw_tensor *uncentred(const lw_tensor *tensor, const spread *over) {
  const lw_node *difference = lw_made_by(tensor, LW_OP_SUB);
  return difference && is_mean_of(difference->inputs[1], difference->inputs[0], over)
             ? difference->inputs[0]
             : NULL;
}

static lw_tensor *emit_norm(lw_graph *graph, const lw_node *node, lw_operator kind, lw_tensor *x,
                            const spread *over) {
  if (!lw_same_shape(&x->type, &node->outputs[0]->type)) return NULL;
  graph->name = lw_operators[kind].name;
  return lw_emit_unary(graph, kind, x, &over->attributes);
}

/* numerator / spread. Some exporters take the mean off twice, in two nodes. */
static lw_tensor *emit_quotient(lw_graph *graph, const lw_node *node, lw_tensor *numerator,
                                const spread *over) {
  lw_tensor *x = uncentred(numerator, over);
  if (x && x == uncentred(over->deviation, over))
    return emit_norm(graph, node, LW_OP_LAYER_NORM, x, over);
  return numerator == over->deviation ? emit_norm(graph, node, LW_OP_RMS_NORM, numerator, over)
                                      : NULL;
}

/* The factor that is not `known`, or NULL. */
static lw_tensor *other_factor(const lw_node *times, const lw_tensor *known) {
  if (!times || (times->inputs[0] != known && times->inputs[1] != known)) return NULL;
  return times->inputs[times->inputs[0] == known];
}

/* TensorFlow writes x * gain + (shift - mean(x) * gain), where gain is scale / spread. */
static lw_tensor *recognise_distributed(lw_graph *graph, const lw_node *node) {
  const lw_node *scaled = lw_made_by(node->inputs[0], LW_OP_MUL),
                *offset = lw_made_by(node->inputs[1], LW_OP_SUB);
  for (int side = 0; scaled && offset && side < 4; side++) {
    lw_tensor *x = scaled->inputs[side % 2], *gain = scaled->inputs[!(side % 2)];
    const lw_node *gained = lw_made_by(gain, LW_OP_MUL);
    spread over;
    if (!find_inverse_spread(graph, gained ? gained->inputs[side / 2] : gain, &over) ||
        uncentred(over.deviation, &over) != x ||
        !is_mean_of(other_factor(lw_made_by(offset->inputs[1], LW_OP_MUL), gain), x, &over))
      continue;
    lw_tensor *result = emit_norm(graph, node, LW_OP_LAYER_NORM, x, &over);
    if (result && gained)
      result = lw_emit_binary(graph, LW_OP_MUL, result, gained->inputs[!(side / 2)]);
    return result ? lw_emit_binary(graph, LW_OP_ADD, result, offset->inputs[0]) : NULL;
  }
  return NULL;
}

static lw_tensor *recognise(lw_graph *graph, const lw_node *node) {
  if (node->outputs[0]->type.dtype != LW_FLOAT32 || node->attributes->clamp.enabled) return NULL;
  if (node->kind == LW_OP_ADD) return recognise_distributed(graph, node);
  spread over;
  if (node->kind == LW_OP_DIV && find_spread(graph, node->inputs[1], &over))
    return emit_quotient(graph, node, node->inputs[0], &over);
  for (int side = 0; side < 2 && node->kind == LW_OP_MUL; side++) {
    if (find_inverse_spread(graph, node->inputs[side], &over))
      return emit_quotient(graph, node, node->inputs[!side], &over);
  }
  return NULL;
}

void lw_recognise_norms(lw_graph *graph) { lw_rewrite(graph, recognise); }
