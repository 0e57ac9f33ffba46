/* Runs a program on the caller's buffers, and allocates nothing. */
#ifndef LW_RUN_H
#define LW_RUN_H

#include "cpu/program.h"

typedef struct {
  const lw_graph *graph;
  const void *const *inputs;
  void *const *outputs;
} lw_ports;

void lw_run_step(const lw_program *program, const lw_step *step, const lw_ports *ports);

/* Copies the outputs that no step computes in their own buffers: inputs, constants and repeats. */
void lw_copy_results(const lw_program *program, const lw_ports *ports);

void lw_run_program(const lw_program *program, const lw_ports *ports);

#endif
