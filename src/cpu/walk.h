/* A walk over strided tensors, element by element, and how it is cut into tasks. */
#ifndef LW_WALK_H
#define LW_WALK_H

#include "cpu/op.h"

/* Side 0 is the result, and side 1 + i is input i. */
enum { LW_RESULT, LW_SOURCE };
enum { LW_SIDES = 1 + LW_MOST_INPUTS, LW_WALK_RANK = 2 * LW_MAX_RANK };

/* Element (i0, i1, ...) of a side lies i0 * step0 + i1 * step1 + ... elements past its first. */
typedef struct {
  int32_t size, step[LW_SIDES];
} lw_dimension;

typedef struct {
  int32_t rank;
  lw_dimension dimensions[LW_WALK_RANK];
} lw_walk;

/* Over `shape`, with no steps yet. */
lw_walk lw_walk_over(const lw_tensor_type *shape);

/* Sets one side's steps to a tensor's. Shapes line up at their ends, and a size of 1 repeats. */
void lw_set_steps(lw_walk *walk, int side, const lw_tensor *tensor);

/* Orders the dimensions from the result's fastest, and joins those that continue each other. */
void lw_simplify(lw_walk *walk);

/* Removes a dimension, or gives one of size 1 and steps of 1 if `index` is past the last. */
lw_dimension lw_take_dimension(lw_walk *walk, int32_t index);

/* A task takes a piece of two dimensions, at one place along the others. */
typedef struct {
  lw_dimension length, runs;
  int32_t length_pieces, run_pieces, outer_rank;
  const lw_dimension *outer;
} lw_pieces;

/* Cuts `length` into pieces of at most `longest`, and `runs` so that a piece has about `elements`.
 * `rest` is what the walk has left. Returns the count of tasks, or 0 on failure. */
int32_t lw_cut_walk(lw_graph *graph, lw_pieces *pieces, const lw_walk *rest, int32_t longest,
                    int32_t elements);

typedef struct {
  int32_t length, runs, offset[LW_SIDES];
} lw_piece;

lw_piece lw_piece_of(const lw_pieces *pieces, int32_t sides, int32_t task);

#endif
