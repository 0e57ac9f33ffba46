/* The library chooses a Winograd tile by itself, so only its insides show which one a plan has. */
#ifndef INSIDE_H
#define INSIDE_H

#include "cpu/conv/conv.h"
#include "plan/plan.h"

/* The first of a finished plan's steps that is a Winograd convolution, or NULL. */
static inline const lw_conv *winograd_step(const lw_plan *plan) {
  const lw_pointers *steps = &lw_program_of(plan)->steps;
  for (int32_t i = 0; i < steps->count; i++) {
    const lw_op *op = ((const lw_step *)steps->items[i])->op;
    if (op->run == lw_run_conv && ((const lw_conv *)op)->winograd) return (const lw_conv *)op;
  }
  return NULL;
}

/* Replaces the kernels of a plan on the CPU that is not yet finished. */
static inline void use_kernels(lw_plan *plan, const lw_kernels *kernels) {
  ((lw_program *)plan->state)->cpu.kernels = kernels;
}

#endif
