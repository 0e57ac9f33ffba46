/* A plan's life, from its options to its runs. */
#include "plan/plan.h"
#include "cpu/evaluate.h"
#include "graph/constants.h"
#include "graph/describe.h"
#include "graph/layouts.h"
#include "passes/passes.h"

static lw_status take_options(lw_plan *plan, const lw_plan_options *options) {
  static const lw_backend *const backends[] = {
      [LW_DEVICE_CPU] = &lw_cpu_backend, [LW_DEVICE_METAL] = &lw_metal_backend};
  lw_report *report = &plan->report;
  LW_TRY(lw_check_choice(report, "isa", (int)options->isa, LW_ISA_NEON_HALF));
  LW_TRY(lw_check_choice(report, "threads", options->threads, LW_MOST_THREADS));
  LW_TRY(lw_check_choice(report, "device", (int)options->device, LW_DEVICE_METAL));
  if (options->threads > 1 && !options->parallel_for)
    return LW_REFUSE(report, "threads need a parallel_for");
  if (!(options->max_bytes >= 0 && options->max_operations >= 0))
    return LW_REFUSE(report, "max_bytes and max_operations must not be negative");
  lw_graph *graph = &plan->graph;
  graph->report = report;
  graph->cache = options->cache;
  graph->max_bytes = options->max_bytes;
  graph->max_operations = options->max_operations;
  graph->run_node = lw_evaluate_on_cpu;
  graph->runner_context = lw_kernels_for(options->isa);
  if (!graph->runner_context)
    return lw_fail(report, LW_UNSUPPORTED, "this processor lacks the instruction set asked for");

  plan->backend = backends[options->device];
  plan->skipped_passes =
      options->unfused ? UINT32_MAX : options->skipped_passes | plan->backend->skipped_passes;
  LW_TRY(plan->backend->open(graph, options, &plan->state));
  plan->stage = LW_DESCRIBING;
  return LW_OK;
}

lw_status lw_plan_create(const lw_plan_options *options, lw_plan **plan) {
  if (!plan) return LW_INVALID_ARGUMENT;
  *plan = lw_allocate(sizeof **plan);
  if (!*plan) return LW_OUT_OF_MEMORY;
  **plan = (lw_plan){0};
  const lw_status status = take_options(*plan, options ? options : &(lw_plan_options){0});
  if (status == LW_OUT_OF_MEMORY) {
    lw_plan_destroy(*plan);
    *plan = NULL;
  }
  return status;
}

void lw_plan_destroy(lw_plan *plan) {
  if (!plan) return;
  if (plan->state) plan->backend->close(plan->state);
  lw_release_graph(&plan->graph);
  lw_release(plan);
}

const char *lw_plan_message(const lw_plan *plan) {
  return plan ? plan->report.text : "out of memory";
}

static lw_tensor *tensor_of(const lw_plan *plan, lw_value value) {
  const int32_t count = plan->stage > LW_DESCRIBING ? plan->described : plan->graph.tensors.count;
  return value >= 0 && value < count ? lw_tensor_at(&plan->graph.tensors, value) : NULL;
}

const lw_tensor_type *lw_plan_type(const lw_plan *plan, lw_value value) {
  lw_tensor *tensor = plan ? tensor_of(plan, value) : NULL;
  if (!tensor) return NULL;
  tensor->type.layout = lw_layout_of(tensor);
  return &tensor->type;
}

static lw_status check_open(lw_plan *plan) {
  if (plan->stage == LW_REFUSED) return LW_REFUSE(&plan->report, "the plan's options were refused");
  return plan->stage == LW_DESCRIBING
             ? LW_OK
             : LW_REFUSE(&plan->report, "the plan is finished and cannot change");
}

static lw_status find_tensor(lw_plan *plan, lw_value value, lw_tensor **tensor) {
  *tensor = tensor_of(plan, value);
  return *tensor ? LW_OK : LW_REFUSE(&plan->report, "the plan has no value %d", value);
}

lw_status lw_plan_tensor(lw_plan *plan, const lw_tensor_type *type, const void *data, lw_blob *blob,
                         lw_value *value) {
  lw_graph *graph = &plan->graph;
  const int32_t tensors = graph->tensors.count;
  lw_tensor_type checked = *type;
  LW_TRY(check_open(plan));
  LW_TRY(lw_check_type(&plan->report, data || blob ? "constant" : "input", &checked));
  if (blob && blob->bytes != lw_tensor_bytes(&checked))
    return LW_REFUSE(&plan->report, "a constant's data do not fill its shape %T", &checked);
  lw_tensor *tensor = blob   ? lw_add_shared_constant(graph, &checked, blob)
                      : data ? lw_add_constant(graph, &checked, data)
                             : lw_add_tensor(graph, &checked);
  tensor->is_input = !data && !blob && lw_list_in(graph, &graph->inputs, tensor);
  if (graph->status == LW_OK) *value = tensor->id;
  if (graph->status != LW_OK) lw_truncate_graph(graph, tensors, graph->nodes.count);
  return lw_take_status(graph);
}

lw_status lw_plan_input(lw_plan *plan, const lw_tensor_type *type, lw_value *value) {
  LW_NEEDS(plan, type && value);
  return lw_plan_tensor(plan, type, NULL, NULL, value);
}

lw_status lw_plan_constant(lw_plan *plan, const lw_tensor_type *type, const void *data,
                           lw_value *value) {
  LW_NEEDS(plan, type && data && value);
  return lw_plan_tensor(plan, type, data, NULL, value);
}

lw_status lw_plan_apply(lw_plan *plan, lw_operator kind, const lw_value *inputs, int32_t count,
                        const lw_attributes *attributes, lw_value *results) {
  LW_NEEDS(plan, inputs && results);
  LW_TRY(check_open(plan));
  lw_graph *graph = &plan->graph;
  const int32_t tensors = graph->tensors.count, nodes = graph->nodes.count;
  lw_tensor **sources =
      (lw_tensor **)lw_take(graph, &graph->passing, (size_t)lw_max(count, 0) * sizeof(lw_tensor *));
  if (!sources) return lw_take_status(graph);
  for (int32_t i = 0; i < count; i++) {
    if (i == 0 || inputs[i] != LW_ABSENT) LW_TRY(find_tensor(plan, inputs[i], &sources[i]));
  }
  lw_tensor *made[LW_MOST_OUTPUTS];
  const int32_t made_count =
      lw_describe(graph, kind, sources, count, attributes ? attributes : &(lw_attributes){0}, made);
  for (int32_t i = 0; i < made_count; i++) results[i] = made[i]->id;
  if (graph->status != LW_OK) lw_truncate_graph(graph, tensors, nodes);
  return lw_take_status(graph);
}

lw_status lw_plan_output(lw_plan *plan, lw_value value) {
  LW_NEEDS(plan, plan);
  lw_tensor *tensor;
  LW_TRY(check_open(plan));
  LW_TRY(find_tensor(plan, value, &tensor));
  lw_list_in(&plan->graph, &plan->graph.outputs, tensor);
  return lw_take_status(&plan->graph);
}

lw_status lw_plan_finish(lw_plan *plan) {
  LW_NEEDS(plan, plan);
  lw_graph *graph = &plan->graph;
  if (plan->stage == LW_FINISHED) return LW_REFUSE(&plan->report, "the plan is already finished");
  if (graph->outputs.count == 0)
    return LW_REFUSE(&plan->report, "a plan needs at least one output");
  if (plan->stage == LW_DESCRIBING) {
    plan->described = graph->tensors.count;
    plan->stage = LW_CLOSED;
  }
  if (plan->stage == LW_CLOSED) LW_TRY(lw_run_passes(graph, plan->skipped_passes));
  plan->stage = LW_REWRITTEN;
  LW_TRY(plan->backend->finish(graph, plan->state));
  lw_shed_nodes(graph);
  plan->stage = LW_FINISHED;
  return LW_OK;
}

const lw_program *lw_program_of(const lw_plan *plan) {
  return plan->stage == LW_FINISHED && plan->backend == &lw_cpu_backend ? plan->state : NULL;
}
