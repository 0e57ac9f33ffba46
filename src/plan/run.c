/* Runs a finished plan, whole or a step at a time. */
#include "cpu/run.h"
#include "plan/plan.h"

static bool has_all(const void *const *buffers, int32_t count) {
  for (int32_t i = 0; i < count; i++) {
    if (!buffers || !buffers[i]) return false;
  }
  return true;
}

static lw_status check_run(lw_plan *plan, const void *const *inputs, void *const *outputs) {
  if (!plan) return LW_INVALID_ARGUMENT;
  if (!has_all(inputs, plan->graph.inputs.count))
    return LW_REFUSE(&plan->report, "a run was given NULL for its inputs, or for one of them");
  if (!has_all((const void *const *)outputs, plan->graph.outputs.count))
    return LW_REFUSE(&plan->report, "a run was given NULL for its outputs, or for one of them");
  return plan->stage == LW_FINISHED ? LW_OK : LW_REFUSE(&plan->report, "the plan is not finished");
}

lw_status lw_plan_run(lw_plan *plan, const void *const *inputs, void *const *outputs) {
  LW_TRY(check_run(plan, inputs, outputs));
  return plan->backend->run(&plan->graph, plan->state, inputs, outputs);
}

/* The index of the first step whose origin is `value` or later. */
static int32_t first_step_from(const lw_program *program, lw_value value) {
  lw_range steps = {0, program->steps.count};
  while (lw_length(steps) > 0) {
    const int32_t middle = steps.begin + lw_length(steps) / 2;
    const bool is_before = ((const lw_step *)program->steps.items[middle])->origin < value;
    steps = is_before ? (lw_range){middle + 1, steps.end} : (lw_range){steps.begin, middle};
  }
  return steps.begin;
}

static lw_range steps_at(const lw_plan *plan, lw_value value) {
  const lw_program *program = plan ? lw_program_of(plan) : NULL;
  if (!program || !lw_plan_type(plan, value)) return (lw_range){0, 0};
  return (lw_range){first_step_from(program, value), first_step_from(program, value + 1)};
}

/* Where there are several, such as a convolution and a transposition, the costliest names them. */
const char *lw_plan_step_name(lw_plan *plan, lw_value value) {
  const lw_range steps = steps_at(plan, value);
  const lw_step *costliest = NULL;
  for (int32_t i = steps.begin; i < steps.end; i++) {
    const lw_step *step = lw_program_of(plan)->steps.items[i];
    if (!costliest || step->op->cost > costliest->op->cost) costliest = step;
  }
  return costliest ? costliest->name : NULL;
}

lw_status lw_plan_run_step(lw_plan *plan, lw_value value, const void *const *inputs,
                           void *const *outputs) {
  LW_TRY(check_run(plan, inputs, outputs));
  const lw_program *program = lw_program_of(plan);
  if (!program) return lw_fail(&plan->report, LW_UNSUPPORTED, "this device runs only whole plans");
  const lw_ports ports = {&plan->graph, inputs, outputs};
  const lw_range steps = steps_at(plan, value);
  for (int32_t i = steps.begin; i < steps.end; i++)
    lw_run_step(program, program->steps.items[i], &ports);
  if (value == plan->described - 1) lw_copy_results(program, &ports);
  return LW_OK;
}
