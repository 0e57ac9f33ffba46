/* The calls that a plan has accepted, kept so that they can be made again on other plans. */
#ifndef FUZZED_NETWORK_H
#define FUZZED_NETWORK_H

#include "graph/operators.h"

enum { MOST_STEPS = 64, MOST_VALUES = LW_MOST_OUTPUTS * MOST_STEPS, MOST_OPERANDS = 10 };

/* The data of an input or a constant. Only floats are scaled. */
typedef struct {
  enum { SIGNED, POSITIVE, UNIFORM, EXTREME } texture;
  float scale;
  uint8_t seed;
} contents;

typedef struct {
  lw_operator kind; /* LW_OP_NONE for an input or a constant, which has the last three */
  int32_t count, operands[MOST_OPERANDS]; /* earlier values, or LW_ABSENT */
  lw_attributes attributes;
  int32_t first_result;
  lw_tensor_type type;
  bool is_constant;
  contents contents;
} step;

typedef struct {
  lw_tensor_type type;
  bool is_constant, is_output;
} value;

typedef struct {
  step steps[MOST_STEPS];
  value values[MOST_VALUES];
  int32_t step_count, value_count;
} network;

static inline int32_t results_of(const step *call) {
  return call->kind ? lw_operators[call->kind].outputs : 1;
}

/* Exactly the bytes of an input or a constant, for free_data. */
void *make_data(const step *source);
void free_data(void *data);

double element(const void *data, lw_dtype dtype, size_t index);

/* `names` has the plan's name for each earlier value, and gets those of the step's results. */
lw_status take_step(lw_plan *plan, const step *call, lw_value *names);

void print_step(const step *call);

#endif
