#include "cpu/run.h"

#include <stdatomic.h>
#include <string.h>

static void *address_of(const lw_operand *operand, const lw_ports *ports) {
  if (operand->port == LW_NONE) return operand->address;
  const int32_t inputs = ports->graph->inputs.count;
  const void *buffer = operand->port < inputs ? ports->inputs[operand->port]
                                              : ports->outputs[operand->port - inputs];
  return (char *)buffer + operand->offset;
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

static void run_op(const lw_program *program, const lw_op *op, const lw_buffers *buffers) {
  const int32_t shares = lw_min(op->tasks, lw_useful_threads(program->cpu.threads, op->cost));
  if (shares <= 1) {
    for (int32_t task = 0; task < op->tasks; task++) op->run(op, buffers, task);
    return;
  }
  shared_op job;
  job.op = op;
  job.buffers = buffers;
  job.scratch_bytes = (size_t)program->scratch_bytes;
  job.shares = shares;
  for (int32_t i = 0; i < shares; i++) {
    const lw_range tasks = lw_share(op->tasks, i, shares);
    atomic_init(&job.share[i].next, tasks.begin);
    job.share[i].end = tasks.end;
  }
  program->cpu.parallel_for(program->cpu.pool, take_tasks, &job, (size_t)shares);
}

void lw_run_step(const lw_program *program, const lw_step *step, const lw_ports *ports) {
  lw_buffers buffers = {.scratch = program->arena};
  for (int32_t i = 0; i < step->input_count; i++)
    buffers.inputs[i] = address_of(&step->operands[i], ports);
  for (int32_t i = 0; i < step->output_count; i++)
    buffers.outputs[i] = address_of(&step->operands[step->input_count + i], ports);
  run_op(program, step->op, &buffers);
}

void lw_copy_results(const lw_program *program, const lw_ports *ports) {
  for (int32_t i = 0; i < ports->graph->outputs.count; i++) {
    const lw_operand *result = &program->results[i];
    const void *data = address_of(result, ports);
    if (data != ports->outputs[i])
      memcpy(ports->outputs[i], data, lw_tensor_bytes(&result->tensor->type));
  }
}

void lw_run_program(const lw_program *program, const lw_ports *ports) {
  for (int32_t i = 0; i < program->steps.count; i++)
    lw_run_step(program, program->steps.items[i], ports);
  lw_copy_results(program, ports);
}
