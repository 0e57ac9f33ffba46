/* One call that adds to a plan, kept so that it can be made again on other plans. */
#ifndef STEP_H
#define STEP_H

#include "choices.h"

typedef enum {
  INPUT,
  CONSTANT,
  DWCONV,
  CONV,
  MAXPOOL,
  AVGPOOL,
  ADD,
  SUB,
  MUL,
  PRELU,
  ACTIVATE,
  SOFTMAX,
  PAD,
  CONCAT,
  RESHAPE,
  MEAN,
  DENSE,
  CONV_TRANSPOSE,
  DEPTH_TO_SPACE,
  RESIZE,
  KINDS
} step_kind;

enum { MOST_STEPS = 12, MOST_OPERANDS = 3 };

typedef struct {
  step_kind kind;
  int32_t operands[MOST_OPERANDS]; /* earlier steps */
  lw_tensor_type type;             /* of an input or constant, or the shape to reshape to */
  lw_window_options window;        /* its layout and clamp serve every kind */
  lw_weights weights;              /* the filter is also a constant's data */
  lw_conv_options conv;
  lw_pool_options pool;
  lw_margins margins;
  int32_t size[2];
  int32_t number; /* an axis, activation, block size or kind of corners */
  int32_t count;  /* of operands to concat */
  float real;     /* beta, the padding's fill, or the largest weight */
  bool flag;      /* nearest, or keeps dimensions */
  bool is_output;
  lw_tensor_type result;
} step;

size_t count_of(const int32_t *shape, int32_t rank);
size_t bytes_of(const lw_tensor_type *type);

/* Exactly `count` seeded values no larger than `scale`, for free_values. A count too large to fill
 * gets zeros that take no memory. */
void *make_values(size_t count, lw_dtype dtype, float scale);
void free_values(const void *values);

/* Draws steps[index]. Where an operator needs a new operand, this draws that first, and then the
 * operator as steps[index + 1]. Returns how many steps it drew. */
int32_t draw_steps(choices *from, step *steps, int32_t index);

/* `values` holds the results of the earlier steps. */
lw_status take_step(lw_plan *plan, const step *call, const lw_value *values, lw_value *result);

void print_step(const step *call);

#endif
