#include "binding/binding.h"
#include "cpu/run.h"
#include "graph/constants.h"
#include "graph/layouts.h"
#include "plan/plan.h"

#include <string.h>

static lw_outcome outcome(lw_status status, int32_t result) {
  return status == LW_OK ? result : -(int32_t)status;
}

lw_blob *lw_bind_create_blob(size_t bytes, lw_cache *cache) {
  lw_blob *blob = lw_blob_create(bytes);
  if (blob) blob->identity = lw_cache_new_identity(cache);
  return blob;
}

lw_outcome lw_bind_add_tensor(lw_plan *plan, const int32_t *type, lw_blob *blob) {
  lw_tensor_type given = {.dtype = (lw_dtype)type[0],
                          .layout = (lw_layout)type[1],
                          .rank = type[2],
                          .is_scalar = type[2] == 0};
  for (int32_t i = 0; i < lw_min(given.rank, LW_MAX_RANK); i++) given.shape[i] = type[3 + i];
  if (blob && !blob->identity && plan->graph.cache)
    blob->identity = lw_mix_bytes(0, lw_blob_data(blob), blob->bytes);
  lw_value value = LW_ABSENT;
  const lw_status status = lw_plan_tensor(plan, &given, NULL, blob, &value);
  return outcome(status, value);
}

lw_outcome lw_bind_add_node(lw_plan *plan, const int32_t *call, lw_value *results) {
  const lw_operator kind = (lw_operator)call[0];
  lw_attributes attributes;
  memset(&attributes, 0, sizeof attributes);
  if (!lw_bind_attributes(call + 2 + call[1], &attributes))
    return outcome(LW_REFUSE(&plan->report, "an attribute has too many values"), 0);
  const lw_status status = lw_plan_apply(plan, kind, call + 2, call[1], &attributes, results);
  return outcome(status, lw_operators[kind].outputs);
}

void lw_bind_describe(lw_plan *plan, lw_value value, int32_t *type) {
  lw_tensor *tensor = lw_tensor_at(&plan->graph.tensors, value);
  type[0] = (int32_t)tensor->type.dtype;
  type[1] = (int32_t)lw_layout_of(tensor);
  type[2] = tensor->is_constant;
  type[3] = tensor->type.rank;
  for (int32_t i = 0; i < tensor->type.rank; i++) type[4 + i] = tensor->type.shape[i];
}

lw_outcome lw_bind_evaluate(lw_plan *plan, lw_value value, lw_blob **blob) {
  lw_tensor *tensor = lw_tensor_at(&plan->graph.tensors, value);
  if (!tensor->is_constant)
    return outcome(LW_REFUSE(&plan->report, "a value must be a constant"), 0);
  if (lw_evaluate(&plan->graph, tensor)) *blob = lw_blob_retain(tensor->data);
  return outcome(lw_take_status(&plan->graph), 0);
}

double lw_bind_operations(const lw_plan *plan) { return plan->graph.operations; }

lw_outcome lw_bind_run(lw_plan *plan, void *const *ports) {
  return outcome(lw_plan_run(plan, (const void *const *)ports, ports + plan->graph.inputs.count),
                 0);
}

static const lw_step *step_at(const lw_plan *plan, int32_t step) {
  const lw_program *program = lw_program_of(plan);
  return program && step < program->steps.count ? program->steps.items[step] : NULL;
}

const char *lw_bind_step_name(const lw_plan *plan, int32_t step) {
  const lw_step *own = step_at(plan, step);
  return own ? own->name : NULL;
}

lw_value lw_bind_step_result(const lw_plan *plan, int32_t step) {
  const lw_step *own = step_at(plan, step);
  return own ? own->operands[own->input_count].tensor->id : LW_ABSENT;
}

void lw_bind_run_step(const lw_plan *plan, int32_t step, void *const *ports) {
  const lw_ports all = {&plan->graph, (const void *const *)ports, ports + plan->graph.inputs.count};
  lw_run_step(lw_program_of(plan), step_at(plan, step), &all);
}
