#include "graph/describe.h"
#include "graph/layouts.h"
#include "graph/recipes.h"

#include <string.h>

static lw_recipe *const recipes[LW_OPERATORS] = {
#define OPERATOR(kind, name, fewest, most, outputs, traits, rule, recipe) [LW_OP_##kind] = (recipe),
#include "graph/operator_table.h"
};

lw_status lw_check_type(lw_report *report, const char *name, lw_tensor_type *type) {
  LW_TRY(lw_check_choice(report, "layout", (int)type->layout, LW_LAYOUT_UNKNOWN));
  LW_TRY(lw_check_choice(report, "dtype", (int)type->dtype, LW_DTYPES - 1));
  LW_TRY(lw_check_choice(report, "rank", type->rank, type->is_scalar ? 0 : LW_MAX_RANK));
  const bool is_stated = type->rank > 0 || type->is_scalar;
  if (!is_stated) type->rank = 4;
  LW_TRY(lw_check_shape(report, name, type->shape, type->rank));
  if (is_stated || lw_elements(type) > 0) return LW_OK;
  return LW_REFUSE(report, "%s shape %T must hold sizes of 1 or more", name, type);
}

static lw_status check_attributes(lw_report *report, const lw_attributes *given) {
  const struct {
    const char *name;
    int value, last;
  } choices[] = {{"activation", (int)given->activation, LW_OPERATORS - 1},
                 {"dtype", (int)given->dtype, LW_DTYPES - 1},
                 {"the count of axes", given->axes.count, LW_MAX_RANK},
                 {"the count of sizes in shape", given->shape.count, LW_MAX_RANK},
                 {"border", (int)given->border, LW_BORDER_WRAP},
                 {"layout", (int)given->layout, LW_LAYOUT_NCHW},
                 {"padding", (int)given->padding, LW_PADDING_SAME_LOWER},
                 {"filter layout", (int)given->filter_layout, LW_FILTER_OHWI},
                 {"algorithm", (int)given->algorithm, LW_ALGORITHM_WINOGRAD},
                 {"corners", (int)given->corners, LW_CORNERS_ASYMMETRIC}};
  for (size_t i = 0; i < sizeof choices / sizeof *choices; i++)
    LW_TRY(lw_check_choice(report, choices[i].name, choices[i].value, choices[i].last));
  const lw_operator_row *activation = &lw_operators[given->activation];
  if (given->activation && !(activation->traits & LW_ELEMENTWISE && activation->traits & LW_FUSES &&
                             activation->most_inputs == 1))
    return LW_REFUSE(report, "%s is no activation", activation->name);
  if (!given->clamp.enabled || given->clamp.min <= given->clamp.max) return LW_OK;
  return LW_REFUSE(report, "activation min must be a number no larger than max");
}

static lw_status check_inputs(const lw_call *call) {
  const lw_operator_row *row = &lw_operators[call->kind];
  if (call->count < 1) return LW_REFUSE(call->report, "%s needs at least one value", row->name);
  if (call->count < row->fewest_inputs || call->count > row->most_inputs)
    return LW_REFUSE(call->report, "%s cannot take %d inputs", row->name, call->count);
  const int32_t required = row->most_inputs == INT32_MAX ? call->count : row->fewest_inputs;
  for (int32_t i = 0; i < required; i++) {
    if (!call->inputs[i]) return LW_REFUSE(call->report, "%s needs its input %d", row->name, i);
  }
  return LW_OK;
}

/* The results' type of float: that of the inputs which are no constants, or else the first one's.
 * A constant may have either, and `is_mixed` says whether one has the other. */
static lw_status find_float_dtype(const lw_call *call, lw_dtype *dtype, bool *is_mixed) {
  const lw_tensor *leader = NULL;
  for (int32_t i = 0; i < (call->traits & LW_HAS_FILTER ? 1 : call->count); i++) {
    const lw_tensor *input = call->inputs[i];
    if (!input || !lw_is_float(input->type.dtype)) continue;
    const bool differs = leader && leader->type.dtype != input->type.dtype;
    if (differs && !leader->is_constant && !input->is_constant)
      return LW_REFUSE(call->report, "the values' dtypes differ: float32 and float16");
    *is_mixed |= differs;
    if (!leader || (leader->is_constant && !input->is_constant)) leader = input;
  }
  if (leader) *dtype = leader->type.dtype;
  return LW_OK;
}

static lw_status check_operations(const lw_graph *graph) {
  if (graph->max_operations == 0 || graph->operations <= graph->max_operations) return LW_OK;
  return lw_fail(graph->report, LW_UNSUPPORTED,
                 "more operations in a run than the limit of %D (the option maxOperations)",
                 (int64_t)graph->max_operations);
}

/* Most operators compute on floats, and so does any before an activation, so that a result of
 * halves is rounded only once. Weights are always packed from floats. */
static void add_nodes(lw_graph *graph, lw_call *call, lw_tensor **inputs, lw_tensor **results) {
  lw_dtype dtype = LW_FLOAT32;
  bool is_mixed = false;
  if (lw_note(graph, find_float_dtype(call, &dtype, &is_mixed)) != LW_OK) return;
  lw_attributes *attributes = call->attributes;
  const lw_operator activation = attributes->activation;
  const lw_clamp later_clamp = call->traits & LW_CLAMPS ? (lw_clamp){0} : attributes->clamp;
  attributes->activation = LW_OP_NONE;
  if (later_clamp.enabled) attributes->clamp = (lw_clamp){0};

  const bool widens =
      !(call->traits & LW_TAKES_HALVES) || is_mixed || activation || later_clamp.enabled;
  for (int32_t i = 0; i < call->count; i++) {
    const bool is_weights = i > 0 && call->traits & LW_HAS_FILTER;
    if (!inputs[i] || inputs[i]->type.dtype != LW_FLOAT16 || !(widens || is_weights)) continue;
    /* Whatever passes are left out, that is part of packing and no step of a run. */
    graph->folds_new_nodes = is_weights;
    inputs[i] = lw_emit_cast(graph, inputs[i], LW_FLOAT32);
    graph->folds_new_nodes = false;
  }
  if (graph->status != LW_OK) return;

  lw_tensor *first = recipes[call->kind]
                         ? recipes[call->kind](graph, call)
                         : lw_emit(graph, call->kind, inputs, call->count, attributes);
  const int32_t outputs = graph->status == LW_OK ? lw_operators[call->kind].outputs : 0;
  for (int32_t i = 1; i < outputs; i++) results[i] = first->producer->outputs[i];

  const char *name = graph->name;
  graph->name = lw_operators[LW_OP_ACTIVATE].name;
  if (later_clamp.enabled)
    first = lw_emit_unary(graph, LW_OP_CLAMP, first, &(lw_attributes){.clamp = later_clamp});
  if (activation) first = lw_emit_unary(graph, activation, first, NULL);
  graph->name = name;
  results[0] = first;
  for (int32_t i = 0; i < outputs && call->kind != LW_OP_CAST; i++) {
    if (results[i]->type.dtype == LW_FLOAT32) results[i] = lw_emit_cast(graph, results[i], dtype);
  }
}

int32_t lw_describe(lw_graph *graph, lw_operator kind, lw_tensor **inputs, int32_t count,
                    const lw_attributes *attributes, lw_tensor *results[LW_MOST_OUTPUTS]) {
  lw_report *report = graph->report;
  if (kind <= LW_OP_NONE || kind >= LW_OPERATORS) {
    lw_note(graph, LW_REFUSE(report, "there is no operator %d", (int32_t)kind));
    return 0;
  }
  const lw_operator_row *row = &lw_operators[kind];
  lw_attributes settled;
  memcpy(&settled, attributes, sizeof settled);
  lw_call call = {report, kind, row->traits, inputs, count, &settled, NULL, 0};
  if (lw_note(graph, check_attributes(report, attributes)) != LW_OK ||
      lw_note(graph, check_inputs(&call)) != LW_OK ||
      lw_note(graph, lw_settle_layout(&call)) != LW_OK)
    return 0;

  /* Widening replaces inputs, and layouts belong to the ones that the caller knows. */
  lw_tensor **widened =
      (lw_tensor **)lw_take(graph, &graph->passing, (size_t)count * sizeof(lw_tensor *));
  if (!widened) return 0;
  lw_call inner = call;
  inner.inputs =
      (lw_tensor **)memcpy((void *)widened, (void *)inputs, (size_t)count * sizeof(lw_tensor *));
  const int32_t first_node = graph->nodes.count;
  const double operations = graph->operations;
  graph->name = row->name;
  add_nodes(graph, &inner, widened, results);
  if (graph->status == LW_OK) lw_note(graph, check_operations(graph));
  if (graph->status != LW_OK) {
    graph->operations = operations;
    return 0;
  }
  for (int32_t i = first_node; i < graph->nodes.count; i++)
    ((lw_node *)graph->nodes.items[i])->origin = results[0]->id;
  for (int32_t i = 0; i < row->outputs; i++)
    lw_record_layouts(&call, attributes->layout != LW_LAYOUT_DEFAULT, results[i]);
  return row->outputs;
}
