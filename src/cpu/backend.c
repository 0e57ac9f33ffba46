/* Its state is an lw_program. */
#include "graph/backend.h"
#include "cpu/lower.h"
#include "cpu/run.h"

static lw_status open_cpu(lw_graph *graph, const lw_plan_options *options, void **state) {
  lw_program *program = *state = lw_take(graph, &graph->lasting, sizeof *program);
  if (!program) return lw_take_status(graph);
  program->cpu = (lw_cpu){lw_kernels_for(options->isa),
                          options->half_arithmetic ? lw_half_depthwise_for(options->isa) : NULL,
                          lw_max(options->threads, 1), options->parallel_for, options->pool};
  return LW_OK;
}

static lw_status finish(lw_graph *graph, void *state) { return lw_lower(graph, state); }

static lw_status run(const lw_graph *graph, void *state, const void *const *inputs,
                     void *const *outputs) {
  lw_run_program(state, &(lw_ports){graph, inputs, outputs});
  return LW_OK;
}

static void close_cpu(void *state) { lw_release_program(state); }

const lw_backend lw_cpu_backend = {open_cpu, 0, finish, run, close_cpu};
