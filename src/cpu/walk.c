#include "cpu/walk.h"
#include "graph/parts.h"

lw_walk lw_walk_over(const lw_tensor_type *shape) {
  lw_walk walk = {.rank = shape->rank};
  for (int32_t i = 0; i < shape->rank; i++) walk.dimensions[i].size = shape->shape[i];
  return walk;
}

void lw_set_steps(lw_walk *walk, int side, const lw_tensor *tensor) {
  const int32_t rank = tensor->type.rank;
  for (int32_t axis = 0; axis < rank; axis++) {
    walk->dimensions[walk->rank - rank + axis].step[side] =
        tensor->type.shape[axis] == 1 ? 0 : lw_step_along(tensor, axis);
  }
}

static bool continues(const lw_dimension *inner, const lw_dimension *outer) {
  for (int side = 0; side < LW_SIDES; side++) {
    if (outer->step[side] != (int64_t)inner->step[side] * inner->size) return false;
  }
  return true;
}

void lw_simplify(lw_walk *walk) {
  lw_dimension *list = walk->dimensions;
  int32_t rank = 0;
  for (int32_t i = 0; i < walk->rank; i++) {
    for (int32_t j = i + 1; j < walk->rank; j++) {
      if (list[j].step[LW_RESULT] >= list[i].step[LW_RESULT]) continue;
      const lw_dimension slower = list[i];
      list[i] = list[j];
      list[j] = slower;
    }
    if (rank > 0 && continues(&list[rank - 1], &list[i])) {
      list[rank - 1].size *= list[i].size;
    } else if (list[i].size > 1) {
      list[rank++] = list[i];
    }
  }
  walk->rank = rank;
}

lw_dimension lw_take_dimension(lw_walk *walk, int32_t index) {
  lw_dimension taken = {.size = 1};
  for (int side = 0; side < LW_SIDES; side++) taken.step[side] = 1;
  if (index >= walk->rank) return taken;
  taken = walk->dimensions[index];
  for (walk->rank--; index < walk->rank; index++)
    walk->dimensions[index] = walk->dimensions[index + 1];
  return taken;
}

int32_t lw_cut_walk(lw_graph *graph, lw_pieces *pieces, const lw_walk *rest, int32_t longest,
                    int32_t elements) {
  lw_dimension *outer = lw_take(graph, &graph->lasting, (size_t)rest->rank * sizeof *outer);
  if (!outer) return 0;
  pieces->outer = outer;
  pieces->outer_rank = rest->rank;
  pieces->length_pieces = lw_divide_up(pieces->length.size, longest);
  const int32_t length = lw_divide_up(pieces->length.size, pieces->length_pieces);
  pieces->run_pieces = lw_divide_up(pieces->runs.size, lw_max(elements / length, 1));
  int32_t tasks = pieces->length_pieces * pieces->run_pieces;
  for (int32_t i = 0; i < rest->rank; i++) {
    outer[i] = rest->dimensions[i];
    tasks *= outer[i].size;
  }
  return tasks;
}

lw_piece lw_piece_of(const lw_pieces *pieces, int32_t sides, int32_t task) {
  const lw_range length = lw_share(pieces->length.size, lw_take_digit(&task, pieces->length_pieces),
                                   pieces->length_pieces);
  const lw_range runs =
      lw_share(pieces->runs.size, lw_take_digit(&task, pieces->run_pieces), pieces->run_pieces);
  lw_piece piece = {lw_length(length), lw_length(runs), {0}};
  for (int32_t side = 0; side < sides; side++)
    piece.offset[side] =
        length.begin * pieces->length.step[side] + runs.begin * pieces->runs.step[side];
  for (int32_t i = 0; i < pieces->outer_rank; i++) {
    const int32_t index = lw_take_digit(&task, pieces->outer[i].size);
    for (int32_t side = 0; side < sides; side++)
      piece.offset[side] += index * pieces->outer[i].step[side];
  }
  return piece;
}
