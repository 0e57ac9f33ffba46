/* Draws calls that mostly fit the values made so far, and keeps those that a plan accepts. */
#ifndef DRAW_H
#define DRAW_H

#include "choices.h"
#include "network.h"

typedef struct {
  choices *from;
  network *net;
  lw_plan *plan;
  lw_value names[MOST_VALUES];
  bool traces;
  double work, constant_work; /* elements and operations; the second, of constants alone */
} draft;

/* Each of these gives a value, or LW_ABSENT if the plan refuses it. */

int32_t add_step(draft *job, step call);
int32_t add_source(draft *job, const lw_tensor_type *type, bool is_constant, contents kind);
int32_t add_scalar(draft *job, float number);

/* A new input, or rarely a constant, of any type. */
int32_t draw_source(draft *job);

/* An earlier value of this shape and dtype, or a new input or constant. */
int32_t draw_operand(draft *job, lw_dtype dtype, lw_list shape);

/* The same for a shape that broadcasts against `type`'s. */
int32_t draw_partner(draft *job, const lw_tensor_type *type);

/* A constant of floats up to `scale`, which is sometimes computed. */
int32_t draw_weights(draft *job, lw_list shape, float scale);

/* operators.c: one operator on `x`, which is first made to suit it. */
int32_t draw_operator(draft *job, lw_operator kind, int32_t x);

/* idioms.c: a few operators on `x` that a pass looks for. */
void draw_idiom(draft *job, int32_t x);

void draw_network(draft *job);

/* That of a scalar for LW_ABSENT. */
lw_tensor_type type_of(const draft *job, int32_t index);

#endif
