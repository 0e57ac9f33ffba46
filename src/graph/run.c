/* Runs a finished plan. */
#include "graph/plan.h"
#include "metal/metal.h"
#include "base/memory.h"

#include <stdatomic.h>
#include <string.h>

static void *data_of(const lw_plan *plan, lw_value value, const void *const *inputs,
                     void *const *outputs) {
  if (value == LW_NONE) return NULL;
  const lw_node *owner = lw_owner(plan, value);
  if (owner->constant) return owner->constant;
  if (owner->is_input) return (void *)inputs[owner->port];
  return owner->port == LW_NONE ? plan->arena + owner->offset : outputs[owner->port];
}

/* Each thread starts on its own share of the tasks, which keeps its part of an image in its cache
 * from one operator to the next, and then helps with the others'. */
typedef struct {
  const lw_op *op;
  const lw_buffers *buffers;
  size_t scratch_bytes;
  int32_t shares;
  struct {
    _Alignas(LW_CACHE_LINE) atomic_int next;
    int32_t end;
  } share[LW_MOST_THREADS];
} shared_op;

static void take_tasks(void *context, size_t thread) {
  shared_op *job = context;
  lw_buffers buffers = *job->buffers;
  buffers.scratch = lw_to(buffers.scratch, thread * job->scratch_bytes);
  for (int32_t turn = 0; turn < job->shares; turn++) {
    const int32_t owner = ((int32_t)thread + turn) % job->shares;
    for (int32_t task;
         (task = atomic_fetch_add_explicit(&job->share[owner].next, 1, memory_order_relaxed)) <
         job->share[owner].end;) {
      job->op->run(job->op, &buffers, task);
    }
  }
}

static void run_op(const lw_plan *plan, const lw_op *op, const lw_buffers *buffers) {
  const int32_t threads = plan->options.threads;
  const int32_t shares = lw_min(op->tasks, lw_useful_threads(threads, op->cost));
  if (shares == 1) {
    for (int32_t task = 0; task < op->tasks; task++) op->run(op, buffers, task);
    return;
  }
  shared_op job;
  job.op = op;
  job.buffers = buffers;
  job.scratch_bytes = (size_t)plan->scratch_bytes;
  job.shares = shares;
  for (int32_t i = 0; i < shares; i++) {
    const lw_range tasks = lw_share(op->tasks, i, shares);
    atomic_init(&job.share[i].next, tasks.begin);
    job.share[i].end = tasks.end;
  }
  plan->options.parallel_for(plan->options.pool, take_tasks, &job, (size_t)shares);
}

static bool has_all(const void *const *buffers, int32_t count) {
  for (int32_t i = 0; i < count; i++) {
    if (!buffers || !buffers[i]) return false;
  }
  return true;
}

static lw_status check_run(lw_plan *plan, const void *const *inputs, void *const *outputs) {
  if (LW_CHECKS_POINTERS && !plan) return LW_INVALID_ARGUMENT;
  if (LW_CHECKS_POINTERS && !has_all(inputs, plan->input_count))
    return LW_REFUSE(&plan->report, "a run was given NULL for its inputs, or for one of them");
  if (LW_CHECKS_POINTERS && !has_all((const void *const *)outputs, plan->output_count))
    return LW_REFUSE(&plan->report, "a run was given NULL for its outputs, or for one of them");
  return plan->arena ? LW_OK : LW_REFUSE(&plan->report, "the plan is not finished");
}

static const lw_node *step_at(const lw_plan *plan, lw_value value) {
  return plan->arena && lw_plan_type(plan, value) && plan->nodes[value].op ? &plan->nodes[value]
                                                                           : NULL;
}

const char *lw_plan_step_name(lw_plan *plan, lw_value value) {
  const lw_node *node = LW_CHECKS_POINTERS && !plan ? NULL : step_at(plan, value);
  if (!node) return NULL;
  lw_fail(&plan->report, LW_OK, "%s%s%s%s", node->folds_padding ? "pad+" : "", node->name,
          node->op->epilogue.adds ? "+add" : "", node->fuses_activation ? "+activate" : "");
  return plan->report.text;
}

/* A module keeps one copy of it. */
__attribute__((noinline)) static void run_step(const lw_plan *plan, lw_value value,
                                               const void *const *inputs, void *const *outputs) {
  const lw_node *node = &plan->nodes[value];
  const lw_buffers buffers = {data_of(plan, node->sources[0], inputs, outputs),
                              data_of(plan, node->sources[1], inputs, outputs),
                              data_of(plan, value, inputs, outputs), plan->arena};
  run_op(plan, node->op, &buffers);
}

lw_status lw_plan_run_step(lw_plan *plan, lw_value value, const void *const *inputs,
                           void *const *outputs) {
  LW_TRY(check_run(plan, inputs, outputs));
  LW_IF_METAL(plan->options.device == LW_DEVICE_METAL,
              lw_fail(&plan->report, LW_UNSUPPORTED, "Metal runs only whole plans"));
  if (step_at(plan, value)) run_step(plan, value, inputs, outputs);
  return LW_OK;
}

lw_status lw_plan_run(lw_plan *plan, const void *const *inputs, void *const *outputs) {
  LW_TRY(check_run(plan, inputs, outputs));
  LW_IF_METAL(plan->options.device == LW_DEVICE_METAL, lw_metal_run(plan, inputs, outputs));
  for (lw_value value = 0; value < plan->node_count; value++) {
    if (plan->nodes[value].op) run_step(plan, value, inputs, outputs);
  }
  /* An output that is an input, a constant or an earlier output was not computed in its own buffer.
   */
  for (int32_t i = 0; i < plan->output_count; i++) {
    const lw_value value = plan->outputs[i];
    const void *data = data_of(plan, value, inputs, outputs);
    if (data != outputs[i]) memcpy(outputs[i], data, lw_tensor_bytes(&plan->nodes[value].type));
  }
  return LW_OK;
}
