/* The product of two computed matrices. Each task packs some columns of the right one, as a filter
 * would have been packed beforehand, and multiplies some rows of the left one by them. */
#include "cpu/map/epilogue.h"
#include "cpu/operators.h"
#include "cpu/walk.h"

enum { PACKED_BYTES = 256 << 10, BLOCK_BYTES = 256 << 10, FEWEST_ROWS = 48 };

typedef struct {
  lw_op op;
  const lw_kernels *kernels;
  lw_dtype dtype;
  lw_pieces batches;
  int32_t rows, depth, columns;
  int32_t row_blocks, column_blocks, rows_at_once;
  size_t staged_output; /* bytes into scratch, if there are fewer columns than lanes */
} matmul;

static void pack_columns(const matmul *op, const float *from, int32_t columns, float *to) {
  const lw_kernels *kernels = op->kernels;
  const int32_t lanes = kernels->lanes, vectors = lw_divide_up(columns, lanes);
  const size_t depth = (size_t)op->depth, from_step = (size_t)op->columns * sizeof(float);
  if (columns < lanes) kernels->zero(to, depth * (size_t)lanes);
  for (int32_t first = 0, width; first < vectors;
       first += width, to += depth * (size_t)(width * lanes)) {
    width = lw_panel_width(kernels->panel_vectors, vectors - first);
    const size_t to_step = (size_t)(width * lanes) * sizeof(float);
    /* A ragged last vector moves back to overlap the one before. */
    const int32_t whole = lw_min(width, columns / lanes - first), last = lw_max(columns - lanes, 0);
    kernels->to_floats[LW_FLOAT32](
        &(lw_runs){from + first * lanes, to, (size_t)(whole * lanes), depth, from_step, to_step});
    if (whole == width) continue;
    kernels->to_floats[LW_FLOAT32](&(lw_runs){from + last, to + whole * lanes,
                                              (size_t)(columns - last), depth, from_step, to_step});
  }
}

static void run_block(const lw_op *base, const lw_buffers *buffers, int32_t task) {
  const matmul *op = (const matmul *)base;
  const int32_t lanes = op->kernels->lanes, block = lw_take_digit(&task, op->column_blocks);
  const lw_range vectors = lw_share(lw_max(op->columns / lanes, 1), block, op->column_blocks);
  const lw_range rows = lw_share(op->rows, lw_take_digit(&task, op->row_blocks), op->row_blocks);
  const int32_t first = vectors.begin * lanes;
  const int32_t columns =
      (block == op->column_blocks - 1 ? op->columns : vectors.end * lanes) - first;
  const lw_piece batch = lw_piece_of(&op->batches, 3, task);
  const int32_t *matrix = batch.offset;
  const float *a = (const float *)buffers->inputs[0] + matrix[LW_SOURCE];
  float *c = (float *)buffers->outputs[0] + matrix[LW_RESULT] + first;
  pack_columns(op, (const float *)buffers->inputs[1] + matrix[LW_SOURCE + 1] + first, columns,
               buffers->scratch);

  const size_t c_step = (size_t)op->columns * sizeof(float);
  const bool is_staged = columns < lanes;
  lw_gemm gemm = {.b = buffers->scratch,
                  .a_step = (size_t)op->depth * sizeof(float),
                  .c_step = is_staged ? (size_t)lanes * sizeof(float) : c_step,
                  .depth = (size_t)op->depth,
                  .columns = lw_max(columns, lanes),
                  .vectors = {0, lw_divide_up(columns, lanes)}};
  for (int32_t row = rows.begin; row < rows.end; row += gemm.rows) {
    const lw_map result = {.to = lw_to(c, (size_t)row * c_step),
                           .to_step = c_step,
                           .length = (size_t)columns,
                           .runs = (size_t)(gemm.rows = lw_min(op->rows_at_once, rows.end - row))};
    gemm.a = lw_from(a, (size_t)row * gemm.a_step);
    gemm.c = is_staged ? lw_to(buffers->scratch, op->staged_output) : result.to;
    op->kernels->multiply(&gemm);
    if (is_staged)
      op->kernels->to_floats[LW_FLOAT32](
          &(lw_runs){gemm.c, result.to, result.length, result.runs, gemm.c_step, c_step});
    lw_finish_runs(base->epilogue, 0, buffers, result);
  }
}

/* For integers, and for sums of no terms. */
static void run_plainly(const lw_op *base, const lw_buffers *buffers, int32_t task) {
  const matmul *op = (const matmul *)base;
  const size_t element = lw_element_bytes(op->dtype);
  const int32_t row = lw_take_digit(&task, op->rows);
  const lw_piece batch = lw_piece_of(&op->batches, 3, task);
  const int32_t *matrix = batch.offset;
  const size_t first = (size_t)matrix[LW_RESULT] + (size_t)row * (size_t)op->columns;
  for (int32_t column = 0; column < op->columns; column++) {
    uint64_t sum = 0, factors[2];
    for (int32_t k = 0; k < op->depth; k++) {
      const int32_t at[] = {row * op->depth + k, k * op->columns + column};
      for (int i = 0; i < 2; i++)
        op->kernels->convert(
            lw_from(buffers->inputs[i], (size_t)(matrix[LW_SOURCE + i] + at[i]) * element),
            op->dtype, &factors[i], LW_INT64, 1);
      sum += factors[0] * factors[1];
    }
    const size_t at = first + (size_t)column;
    op->kernels->convert(&sum, LW_INT64, lw_to(buffers->outputs[0], at * element), op->dtype, 1);
  }
  lw_finish_runs(base->epilogue, 0, buffers,
                 (lw_map){.to = lw_to(buffers->outputs[0], first * element),
                          .length = (size_t)op->columns,
                          .runs = 1});
}

lw_status lw_lower_matmul(const lw_lowering *job) {
  const lw_node *node = job->node;
  const lw_tensor_type *type = &node->outputs[0]->type;
  matmul *op = lw_add_op(job, sizeof *op, 0);
  if (!op) return job->graph->status;
  const int32_t lanes = job->kernels->lanes, height = job->kernels->tile_rows;
  op->op.run = run_block;
  op->kernels = job->kernels;
  op->rows = type->shape[type->rank - 2];
  op->depth = lw_width(&node->inputs[0]->type);
  op->columns = lw_width(type);

  lw_walk walk = lw_walk_over(type);
  lw_set_steps(&walk, LW_RESULT, node->outputs[0]);
  for (int32_t i = 0; i < 2; i++) lw_set_steps(&walk, LW_SOURCE + i, node->inputs[i]);
  walk.rank -= 2;
  op->batches.length.size = op->batches.runs.size = 1;
  const int32_t batches = lw_cut_walk(job->graph, &op->batches, &walk, 1, 1);
  if (batches == 0) return job->graph->status;
  op->dtype = type->dtype;
  if (op->dtype != LW_FLOAT32 || op->depth == 0) {
    op->op.run = run_plainly;
    op->op.tasks = batches * op->rows;
    op->op.cost = 20 * (float)lw_elements(type) * (float)op->depth;
    return LW_OK;
  }

  const int32_t vectors = lw_max(op->columns / lanes, 1);
  const int32_t cached = lw_max(PACKED_BYTES / (int32_t)sizeof(float) / lanes / op->depth,
                                job->kernels->panel_vectors);
  op->op.cost = (float)batches * (float)(op->rows + 4) * (float)op->depth * (float)vectors;
  op->column_blocks = lw_divide_up(vectors, cached);
  const int32_t wanted =
      lw_divide_up(lw_wanted_tasks(job->threads, op->op.cost), batches * op->column_blocks);
  op->row_blocks = lw_min(wanted, lw_divide_up(op->rows, FEWEST_ROWS));
  op->op.tasks = batches * op->column_blocks * op->row_blocks;

  const int32_t widest = (lw_divide_up(vectors, op->column_blocks) + 1) * lanes;
  op->rows_at_once =
      lw_max(BLOCK_BYTES / (int32_t)sizeof(float) / (op->depth + widest), FEWEST_ROWS) / height *
      height;
  const uint64_t packed = lw_whole_lines((uint64_t)op->depth * (uint64_t)widest * sizeof(float));
  op->staged_output = (size_t)packed;
  op->op.scratch_bytes =
      packed + (uint64_t)(op->columns < lanes ? op->rows_at_once * lanes : 0) * sizeof(float);
  return LW_OK;
}
