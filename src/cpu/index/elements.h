/* Single elements of any dtype but float16, for the operators that have no vectors to work on. */
#ifndef LW_ELEMENTS_H
#define LW_ELEMENTS_H

#include "cpu/lowering.h"

/* An integer's own value. For a float, an integer that sorts as it does: both zeros give 0, and
 * every NaN the same one, above infinity's. */
int64_t lw_key_at(const void *data, lw_dtype dtype, int32_t index);

/* Stores an integer, which wraps round, or a boolean. */
void lw_set_integer(void *data, lw_dtype dtype, int32_t index, uint64_t value);

/* An operator that works on each line along its node's axis by itself. */
typedef struct {
  lw_op op;
  const lw_kernels *kernels;
  lw_dtype dtype;
  lw_lines lines;
} lw_line_op;

/* Adds one of `bytes`, whose tasks share the lines. `cost` is that of one element. NULL on failure.
 */
void *lw_add_line_op(const lw_lowering *job, size_t bytes, float cost);

static inline lw_range lw_lines_of_task(const lw_line_op *op, int32_t task) {
  return lw_share(op->lines.outer * op->lines.inner, task, op->op.tasks);
}

/* Where a line starts in a tensor whose lines have this length. */
static inline int32_t lw_line_start(const lw_line_op *op, int32_t line, int32_t length) {
  const int32_t inner = op->lines.inner;
  return line / inner * length * inner + line % inner;
}

#endif
