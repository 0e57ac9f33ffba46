/* The formulas of one step. */
#include "cpu/recurrent/recurrent.h"

/* to = kind(a, b), on `parts` neighbouring parts of each row. `b` is LW_NONE for a function. */
static void map(const lw_sequences *group, lw_operator kind, int32_t parts, int32_t to, int32_t a,
                int32_t b) {
  const lw_recurrent *op = group->op;
  const lw_clamp *bound = to == LW_CELL ? &op->cell_bound : &op->bound;
  op->kernels->map(
      &(lw_map){.kind = kind,
                .count = b == LW_NONE ? 1 : 2,
                .clamp = kind == LW_OP_CLAMP ? *bound : lw_full_clamp((lw_clamp){0}),
                .from = {lw_row_part(group, a), b == LW_NONE ? NULL : lw_row_part(group, b)},
                .to = lw_row_part(group, to),
                .from_step = {op->row_bytes, op->row_bytes},
                .to_step = op->row_bytes,
                .length = (size_t)(parts * op->units),
                .runs = (size_t)group->count});
}

static void activate(const lw_sequences *group, lw_operator curve, int32_t gates, int32_t first) {
  if (group->op->bound.enabled) map(group, LW_OP_CLAMP, gates, first, first, LW_NONE);
  map(group, curve, gates, first, first, LW_NONE);
}

/* to = state * weights + addend, for some gates. */
static void multiply(const lw_sequences *group, int32_t gates, int32_t to, int32_t state,
                     const float *weights, int32_t addend) {
  const lw_recurrent *op = group->op;
  const int32_t vectors = lw_gate_vectors(op, gates);
  op->kernels->multiply(&(lw_gemm){.a = lw_row_part(group, state),
                                   .b = weights,
                                   .addend = lw_row_part(group, addend),
                                   .c = lw_row_part(group, to),
                                   .a_step = op->row_bytes,
                                   .c_step = op->row_bytes,
                                   .depth = (size_t)op->units,
                                   .rows = group->count,
                                   .columns = vectors * op->kernels->lanes,
                                   .vectors = {0, vectors}});
}

/* to += a * b */
static void add_product(const lw_sequences *group, int32_t to, int32_t a, int32_t b) {
  map(group, LW_OP_MUL, 1, LW_SPARE, a, b);
  map(group, LW_OP_ADD, 1, to, to, LW_SPARE);
}

static void open_through_peephole(const lw_sequences *group, int32_t gate) {
  add_product(group, gate, gate - LW_SUMS + LW_EXTRA, LW_CELL);
  activate(group, LW_OP_SIGMOID, 1, gate);
}

void lw_step_lstm(const lw_sequences *group) {
  enum { INPUT = LW_SUMS, OUTPUT, FORGET, CANDIDATE };
  multiply(group, 4, INPUT, LW_HIDDEN, group->weights, LW_GIVEN);
  if (group->has_extra) {
    open_through_peephole(group, INPUT);
    open_through_peephole(group, FORGET);
  } else {
    activate(group, LW_OP_SIGMOID, 3, INPUT);
  }
  activate(group, LW_OP_TANH, 1, CANDIDATE);
  if (group->op->couples_gates) {
    map(group, LW_OP_SUB, 1, CANDIDATE, CANDIDATE, LW_CELL);
  } else {
    map(group, LW_OP_MUL, 1, LW_CELL, LW_CELL, FORGET);
  }
  add_product(group, LW_CELL, INPUT, CANDIDATE);
  if (group->op->cell_bound.enabled) map(group, LW_OP_CLAMP, 1, LW_CELL, LW_CELL, LW_NONE);
  if (group->has_extra) open_through_peephole(group, OUTPUT);
  map(group, LW_OP_TANH, 1, LW_HIDDEN, LW_CELL, LW_NONE);
  map(group, LW_OP_MUL, 1, LW_HIDDEN, LW_HIDDEN, OUTPUT);
}

void lw_step_gru(const lw_sequences *group) {
  enum { UPDATE = LW_SUMS, RESET, CANDIDATE };
  const bool resets_after = group->op->resets_after;
  multiply(group, 2, UPDATE, LW_HIDDEN, group->weights, LW_GIVEN);
  if (group->has_extra) map(group, LW_OP_ADD, 2, UPDATE, UPDATE, LW_EXTRA);
  activate(group, LW_OP_SIGMOID, 2, UPDATE);
  if (!resets_after) map(group, LW_OP_MUL, 1, LW_SPARE, LW_HIDDEN, RESET);
  multiply(group, 1, CANDIDATE, resets_after ? LW_HIDDEN : LW_SPARE,
           group->weights + lw_gate_floats(group->op, 2), LW_EXTRA + 2);
  if (resets_after) map(group, LW_OP_MUL, 1, CANDIDATE, CANDIDATE, RESET);
  map(group, LW_OP_ADD, 1, CANDIDATE, CANDIDATE, LW_GIVEN + 2);
  activate(group, LW_OP_TANH, 1, CANDIDATE);
  map(group, LW_OP_SUB, 1, LW_HIDDEN, LW_HIDDEN, CANDIDATE);
  map(group, LW_OP_MUL, 1, LW_HIDDEN, LW_HIDDEN, UPDATE);
  map(group, LW_OP_ADD, 1, LW_HIDDEN, LW_HIDDEN, CANDIDATE);
}
