#include "cpu/copy/copy.h"
#include "graph/constants.h"

#include <string.h>

enum { TASK_ELEMENTS = 16384, TRANSPOSED_LENGTH = 64 };

typedef struct {
  lw_op op;
  const lw_kernels *kernels;
  lw_pieces pieces;
  int32_t offset[2], element; /* by side; bytes */
} strided_copy;

/* A piece, with its steps in bytes. */
typedef struct {
  const char *from;
  char *to;
  size_t length, runs;
  ptrdiff_t from_next, to_next, from_run, to_run;
} block;

/* Floats carry any bits, so their kernels move all elements of four and eight bytes. */
static void copy_runs(const strided_copy *op, const block *part) {
  const size_t bytes = part->length * (size_t)op->element;
  if (op->element >= (int32_t)sizeof(float) && part->from_run >= 0) {
    op->kernels->to_floats[LW_FLOAT32](&(lw_runs){part->from, part->to, bytes / sizeof(float),
                                                  part->runs, (size_t)part->from_run,
                                                  (size_t)part->to_run});
    return;
  }
  for (ptrdiff_t run = 0; run < (ptrdiff_t)part->runs; run++)
    memcpy(part->to + run * part->to_run, part->from + run * part->from_run, bytes);
}

/* As runs of one element, along the longer side. */
static void copy_elements(const strided_copy *op, block part) {
  if (part.runs > part.length) {
    part = (block){part.from,     part.to,     part.runs,      part.length,
                   part.from_run, part.to_run, part.from_next, part.to_next};
  }
  for (ptrdiff_t run = 0; run < (ptrdiff_t)part.runs; run++) {
    copy_runs(op, &(block){part.from + run * part.from_run, part.to + run * part.to_run, 1,
                           part.length, .from_run = part.from_next, .to_run = part.to_next});
  }
}

/* Writes the start of one run element by element, and copies that to everywhere else. */
static void fill(const strided_copy *op, const block *part) {
  enum { SEED = 32 };
  const size_t element = (size_t)op->element, seed = part->length < SEED ? part->length : SEED;
  const size_t seeds = part->length / seed, rest = part->length % seed;
  copy_runs(op, &(block){part->from, part->to, 1, seed, .to_run = op->element});
  copy_runs(op, &(block){part->to, part->to + seed * element, seed, seeds - 1,
                         .to_run = (ptrdiff_t)(seed * element)});
  if (rest > 0) memcpy(part->to + seeds * seed * element, part->to, rest * element);
  if (part->runs > 1)
    copy_runs(op, &(block){part->to, part->to + part->to_run, part->length, part->runs - 1,
                           .to_run = part->to_run});
}

/* The source is adjacent along the runs, and the result along their length. */
static void transpose(const strided_copy *op, const block *part) {
  const size_t lanes = (size_t)op->kernels->lanes, from_next = (size_t)part->from_next;
  lw_lane_copy copy = {.rows_base = (void *)part->from,
                       .rows = part->length / lanes,
                       .row_step = lanes * from_next,
                       .length = part->runs,
                       .vectors = (float *)part->to,
                       .vector_step = (size_t)part->to_run,
                       .vector_row_step = lanes * sizeof(float)};
  for (size_t lane = 0; lane < lanes; lane++) copy.offsets[lane] = lane * from_next;
  op->kernels->interleave[LW_FLOAT32](&copy);
  if (part->length % lanes == 0) return;
  copy.rows = 1;
  copy.rows_base = (void *)(part->from + (part->length - lanes) * from_next);
  copy.vectors += part->length - lanes;
  op->kernels->interleave[LW_FLOAT32](&copy);
}

static void run_piece(const lw_op *base, const lw_buffers *buffers, int32_t task) {
  const strided_copy *op = (const strided_copy *)base;
  const lw_piece piece = lw_piece_of(&op->pieces, 2, task);
  const ptrdiff_t element = op->element;
  const int32_t *next = op->pieces.length.step, *run = op->pieces.runs.step;
  const block part = {
      (const char *)buffers->inputs[0] +
          (size_t)(op->offset[LW_SOURCE] + piece.offset[LW_SOURCE]) * (size_t)element,
      (char *)buffers->outputs[0] +
          (size_t)(op->offset[LW_RESULT] + piece.offset[LW_RESULT]) * (size_t)element,
      (size_t)piece.length,
      (size_t)piece.runs,
      next[LW_SOURCE] * element,
      next[LW_RESULT] * element,
      run[LW_SOURCE] * element,
      run[LW_RESULT] * element};
  const bool writes_runs = part.to_next == element;
  const size_t lanes = (size_t)op->kernels->lanes;
  if (writes_runs && part.from_next == element) {
    copy_runs(op, &part);
  } else if (writes_runs && part.from_next == 0 && (part.from_run == 0 || part.runs == 1)) {
    fill(op, &part);
  } else if (writes_runs && element == sizeof(float) && part.from_run == element &&
             part.from_next > 0 && part.length >= lanes && part.runs >= lanes) {
    transpose(op, &part);
  } else {
    copy_elements(op, part);
  }
}

/* A transposition goes along the source's adjacent elements. Otherwise, where the next dimension is
 * too short to be worth a call, a longer one is better. */
static int32_t choose_runs(const lw_dimension *length, const lw_walk *rest) {
  enum { SHORT = 8 };
  int32_t chosen = 0;
  for (int32_t i = 0; i < rest->rank; i++) {
    const lw_dimension *own = &rest->dimensions[i];
    const bool is_strided = length->step[LW_SOURCE] > 1;
    if (is_strided && own->step[LW_SOURCE] == 1 && own->size * length->size >= SHORT * SHORT)
      return i;
    if (rest->dimensions[chosen].size < SHORT && own->size > rest->dimensions[chosen].size)
      chosen = i;
  }
  return chosen;
}

lw_status lw_add_copy(const lw_lowering *job, const lw_copy *copy) {
  lw_walk walk = copy->walk;
  float elements = 1;
  for (int32_t i = 0; i < walk.rank; i++) elements *= (float)walk.dimensions[i].size;
  if (elements == 0) return job->graph->status;
  const lw_step *step = lw_add_step(job, sizeof(strided_copy), &copy->from, 1, &copy->to, 1);
  if (!step) return job->graph->status;
  strided_copy *op = (strided_copy *)step->op;
  op->op.run = run_piece;
  op->kernels = job->kernels;
  op->offset[LW_RESULT] = copy->to_offset;
  op->offset[LW_SOURCE] = copy->from_offset;
  op->element = (int32_t)lw_element_bytes(copy->to->type.dtype);

  lw_simplify(&walk);
  op->pieces.length = lw_take_dimension(&walk, 0);
  op->pieces.runs = lw_take_dimension(&walk, choose_runs(&op->pieces.length, &walk));
  const bool is_strided = op->pieces.length.step[LW_SOURCE] > 1;
  const bool transposes =
      is_strided && op->pieces.runs.step[LW_SOURCE] == 1 && op->pieces.runs.size > 1;
  op->op.cost = (is_strided ? 8.0F : 4.0F) * elements / (float)job->kernels->lanes;
  op->op.tasks =
      lw_cut_walk(job->graph, &op->pieces, &walk, transposes ? TRANSPOSED_LENGTH : TASK_ELEMENTS,
                  is_strided ? TASK_ELEMENTS / 4 : TASK_ELEMENTS);
  return job->graph->status;
}

lw_copy lw_plain_copy(lw_tensor *from, lw_tensor *to, const lw_tensor_type *shape) {
  lw_copy copy = {from, to, 0, 0, lw_walk_over(shape)};
  lw_set_steps(&copy.walk, LW_RESULT, to);
  lw_set_steps(&copy.walk, LW_SOURCE, from);
  return copy;
}

lw_status lw_add_fill(const lw_lowering *job, lw_tensor *to, float value) {
  const lw_copy copy = lw_plain_copy(lw_add_scalar(job->graph, value), to, &to->type);
  return lw_add_copy(job, &copy);
}
