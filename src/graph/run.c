/* Placing a plan's intermediates in memory, and running it. */
#include "graph/plan.h"
#include "ops/geometry.h"
#include "ops/memory.h"

#include <stdatomic.h>
#include <string.h>

uint64_t lw_plan_lay_out(lw_plan *plan) {
  uint64_t bytes = 0;
  for (int32_t i = 0; i < plan->node_count; i++) {
    const lw_op *op = plan->nodes[i].op;
    if (op && op->scratch_bytes > bytes) bytes = lw_whole_lines(op->scratch_bytes);
  }
  plan->scratch_bytes = (size_t)bytes;
  bytes *= (uint64_t)plan->options.threads;
  for (int32_t i = 0; i < plan->node_count; i++) {
    lw_node *node = &plan->nodes[i];
    if (node->port >= 0) continue;
    bytes = lw_whole_lines(bytes);
    node->offset = (size_t)bytes;
    bytes += lw_tensor_bytes(&node->type);
  }
  return bytes;
}

lw_status lw_plan_finish(lw_plan *plan) {
  if (plan->arena) return LW_REFUSE(&plan->report, "the plan is already finished");
  if (plan->output_count == 0) return LW_REFUSE(&plan->report, "a plan needs at least one output");
  plan->arena = lw_allocate(lw_plan_lay_out(plan));
  return plan->arena ? LW_OK : lw_fail_to_allocate(&plan->report);
}

static void *result_of(const lw_plan *plan, const lw_node *node, void *const *outputs) {
  return node->port >= 0 ? outputs[node->port] : plan->arena + node->offset;
}

static const void *data_of(const lw_plan *plan, lw_value value, const void *const *inputs,
                           void *const *outputs) {
  const lw_node *node = &plan->nodes[value];
  return node->op ? result_of(plan, node, outputs) : inputs[node->port];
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
  const int32_t shares = lw_min(lw_min(threads, op->tasks), lw_wanted_tasks(threads, op->cost));
  if (shares == 1) {
    for (int32_t task = 0; task < op->tasks; task++) op->run(op, buffers, task);
    return;
  }
  shared_op job;
  job.op = op;
  job.buffers = buffers;
  job.scratch_bytes = plan->scratch_bytes;
  job.shares = shares;
  for (int32_t i = 0; i < shares; i++) {
    const lw_range tasks = lw_share(op->tasks, i, shares);
    atomic_init(&job.share[i].next, tasks.begin);
    job.share[i].end = tasks.end;
  }
  plan->options.parallel_for(plan->options.pool, take_tasks, &job, (size_t)shares);
}

lw_status lw_plan_run(lw_plan *plan, const void *const *inputs, void *const *outputs) {
  if (!plan->arena) return LW_REFUSE(&plan->report, "the plan is not finished");
  for (int32_t i = 0; i < plan->node_count; i++) {
    const lw_node *node = &plan->nodes[i];
    if (!node->op) continue;
    const lw_buffers buffers = {data_of(plan, node->source, inputs, outputs),
                                result_of(plan, node, outputs), plan->arena};
    run_op(plan, node->op, &buffers);
  }
  /* An output that is also an input, or an earlier output, was not computed in its own buffer. */
  for (int32_t i = 0; i < plan->output_count; i++) {
    const lw_value value = plan->outputs[i];
    const void *data = data_of(plan, value, inputs, outputs);
    if (data != outputs[i]) memcpy(outputs[i], data, lw_tensor_bytes(&plan->nodes[value].type));
  }
  return LW_OK;
}
