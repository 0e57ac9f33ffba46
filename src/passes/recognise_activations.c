/* Finds activations that an exporter has spelt out, in whatever order it multiplied. */
#include "passes/rewrite.h"

enum { MOST_FACTORS = 3, MOST_STEPS = 8 };

/* coefficient * factors[0] * factors[1] * ... */
typedef struct {
  float coefficient;
  int32_t count;
  lw_tensor *factors[MOST_STEPS + 2];
} product;

/* Opens one factor up into its own, if it is a product that nothing else reads. */
static bool open_factor(lw_graph *graph, product *all, int32_t index, bool may_be_shared) {
  lw_tensor **factor = &all->factors[index];
  if (!may_be_shared && (*factor)->readers != 1) return false;
  const lw_node *times = lw_made_by(*factor, LW_OP_MUL), *over = lw_made_by(*factor, LW_OP_DIV),
                *power = lw_made_by(*factor, LW_OP_POW);
  float scalar = 0;
  lw_tensor *scaled = lw_beside_scalar(graph, times, &scalar);
  if (scaled) {
    all->coefficient *= scalar;
    *factor = scaled;
  } else if (times) {
    *factor = times->inputs[0];
    all->factors[all->count++] = times->inputs[1];
  } else if (over && lw_read_scalar(graph, over->inputs[1], &scalar) && scalar != 0) {
    all->coefficient /= scalar;
    *factor = over->inputs[0];
  } else if (power && lw_read_scalar(graph, power->inputs[1], &scalar) && scalar == 3) {
    *factor = all->factors[all->count] = all->factors[all->count + 1] = power->inputs[0];
    all->count += 2;
  } else {
    return false;
  }
  return true;
}

static product product_of(lw_graph *graph, lw_tensor *tensor) {
  product all = {1, 1, {tensor}};
  for (int32_t index = 0, steps = 0; index < all.count && all.count <= MOST_FACTORS;) {
    if (steps < MOST_STEPS && open_factor(graph, &all, index, steps == 0)) {
      steps++;
    } else {
      index++;
    }
  }
  return all;
}

/* Whether `tensor` is coefficient * x^power. */
static bool is_monomial(lw_graph *graph, lw_tensor *tensor, float coefficient, const lw_tensor *x,
                        int32_t power) {
  if (!tensor) return false;
  const product all = product_of(graph, tensor);
  for (int32_t i = 0; i < all.count; i++) {
    if (all.factors[i] != x) return false;
  }
  return all.count == power && lw_is_about(all.coefficient, coefficient);
}

/* The x of x + scalar. */
static lw_tensor *less_scalar(lw_graph *graph, const lw_node *sum, float scalar) {
  float found = 0;
  lw_tensor *x = sum && sum->kind == LW_OP_ADD ? lw_beside_scalar(graph, sum, &found) : NULL;
  return lw_is_about(found, scalar) ? x : NULL;
}

/* The x of clamp(x + 3, 0, 6), with the clamp as a node or as part of the addition. */
static lw_tensor *inside_relu6_gate(lw_graph *graph, const lw_tensor *gate) {
  const lw_node *node = gate->is_constant ? NULL : gate->producer;
  if (!node) return NULL;
  const lw_clamp clamp = node->attributes->clamp;
  if (!clamp.enabled || clamp.min != 0 || clamp.max != 6) return NULL;
  return less_scalar(graph,
                     node->kind == LW_OP_CLAMP ? lw_made_by(node->inputs[0], LW_OP_ADD) : node, 3);
}

/* sqrt(2 / pi) * (x + 0.044715 * x^3) */
static bool is_gelu_cubic(lw_graph *graph, lw_tensor *tensor, const lw_tensor *x) {
  if (!tensor) return false;
  const product all = product_of(graph, tensor);
  const lw_node *sum = lw_made_by(all.factors[0], LW_OP_ADD);
  if (all.count != 1 || !sum || !lw_is_about(all.coefficient, 0.7978845608F)) return false;
  const int cube = sum->inputs[0] == x;
  return sum->inputs[!cube] == x && is_monomial(graph, sum->inputs[cube], 0.044715F, x, 3);
}

/* The activation that coefficient * x * gate is, or LW_OP_NONE. */
static lw_operator gated_activation(lw_graph *graph, float coefficient, const lw_tensor *x,
                                    const lw_tensor *gate) {
  if (lw_is_about(coefficient, 1)) {
    const lw_node *hard = lw_made_by(gate, LW_OP_HARDSIGMOID);
    /* Paddle's swish multiplies by its beta of 1. */
    lw_tensor *argument = lw_argument_of(gate, LW_OP_SIGMOID);
    if (argument == x || is_monomial(graph, argument, 1, x, 1)) return LW_OP_SILU;
    if (lw_argument_of(lw_argument_of(gate, LW_OP_TANH), LW_OP_SOFTPLUS) == x) return LW_OP_MISH;
    if (hard && hard->inputs[0] == x && lw_is_about(hard->attributes->alpha, 1.0F / 6) &&
        hard->attributes->beta == 0.5F)
      return LW_OP_HARDSWISH;
  }
  if (lw_is_about(coefficient, 1.0F / 6) && inside_relu6_gate(graph, gate) == x)
    return LW_OP_HARDSWISH;
  if (lw_is_about(coefficient, 0.5F)) {
    const lw_tensor *curve = less_scalar(graph, lw_made_by(gate, LW_OP_ADD), 1);
    if (is_monomial(graph, lw_argument_of(curve, LW_OP_ERF), 0.7071067812F, x, 1))
      return LW_OP_GELU;
    if (is_gelu_cubic(graph, lw_argument_of(curve, LW_OP_TANH), x)) return LW_OP_GELU_TANH;
  }
  return LW_OP_NONE;
}

static lw_tensor *emit_activation(lw_graph *graph, const lw_tensor *result, lw_operator kind,
                                  lw_tensor *x, const lw_attributes *attributes) {
  if (!kind || !x || !lw_same_shape(&x->type, &result->type)) return NULL;
  graph->name = lw_operators[kind].name;
  return lw_emit_unary(graph, kind, x, attributes);
}

/* clamp(alpha * x + beta, 0, 1) */
static lw_tensor *recognise_hardsigmoid(lw_graph *graph, const lw_node *node) {
  const lw_clamp clamp = node->attributes->clamp;
  if (clamp.min != 0 || clamp.max != 1) return NULL;
  const lw_node *sum = node->kind == LW_OP_CLAMP ? lw_made_by(node->inputs[0], LW_OP_ADD) : node;
  lw_attributes line = {0};
  lw_tensor *scaled =
      sum && sum->kind == LW_OP_ADD ? lw_beside_scalar(graph, sum, &line.beta) : NULL;
  lw_tensor *x = lw_beside_scalar(graph, lw_made_by(scaled, LW_OP_MUL), &line.alpha);
  return emit_activation(graph, node->outputs[0], LW_OP_HARDSIGMOID, x, &line);
}

static lw_tensor *recognise(lw_graph *graph, const lw_node *node) {
  lw_tensor *result = node->outputs[0];
  if (result->type.dtype != LW_FLOAT32) return NULL;
  if (node->attributes->clamp.enabled) return recognise_hardsigmoid(graph, node);
  if (node->kind != LW_OP_MUL && node->kind != LW_OP_DIV) return NULL;
  const product all = product_of(graph, result);
  if (all.count == 1 && lw_is_about(all.coefficient, 1.0F / 6)) {
    return emit_activation(graph, result, LW_OP_HARDSIGMOID,
                           inside_relu6_gate(graph, all.factors[0]),
                           &(lw_attributes){.alpha = 1.0F / 6, .beta = 0.5F});
  }
  for (int side = 0; side < 2 && all.count == 2; side++) {
    lw_tensor *x = all.factors[side];
    const lw_operator kind = gated_activation(graph, all.coefficient, x, all.factors[!side]);
    if (kind) return emit_activation(graph, result, kind, x, NULL);
  }
  return NULL;
}

void lw_recognise_activations(lw_graph *graph) { lw_rewrite(graph, recognise); }
