/* LSTM and GRU. Sequences of one length step together, each in a row of scratch. */
#ifndef LW_RECURRENT_H
#define LW_RECURRENT_H

#include "cpu/lowering.h"

/* The parts of a row, counted in runs of one float for each unit. A product's last vector may reach
 * past its gates, so the sums come last and the row has a vector to spare. */
enum {
  LW_HIDDEN = 0,
  LW_CELL = 1,
  LW_SPARE = 2,
  LW_EXTRA = 3,            /* three: an LSTM's peepholes, or a GRU's recurrent bias */
  LW_GIVEN = LW_EXTRA + 3, /* four: this step's part of the input */
  LW_SUMS = LW_GIVEN + 4,  /* four */
  LW_ROW_PARTS = LW_SUMS + 4,
};

typedef struct {
  lw_op op;
  const lw_kernels *kernels;
  bool is_lstm, reverses, couples_gates, resets_after;
  lw_clamp bound, cell_bound;
  int32_t steps, batch, directions, units;
  int32_t groups; /* tasks for each direction */
  size_t row_bytes;
  /* For each direction, the matrix of an LSTM's four gates, or of a GRU's first two and its third.
   */
  const float *weights;
  size_t direction_floats;
} lw_recurrent;

/* Of the matrix for some gates. */
static inline int32_t lw_gate_vectors(const lw_recurrent *op, int32_t gates) {
  return lw_divide_up(gates * op->units, op->kernels->lanes);
}

static inline size_t lw_gate_floats(const lw_recurrent *op, int32_t gates) {
  return (size_t)(lw_gate_vectors(op, gates) * op->kernels->lanes) * (size_t)op->units;
}

typedef struct {
  const lw_recurrent *op;
  const float *weights; /* of this direction */
  float *rows;
  int32_t count;
  bool has_extra;
} lw_sequences;

static inline float *lw_row_part(const lw_sequences *group, int32_t part) {
  return group->rows + part * group->op->units;
}

/* These turn the states into those after one step. */
void lw_step_lstm(const lw_sequences *group);
void lw_step_gru(const lw_sequences *group);

#endif
