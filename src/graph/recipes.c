#include "graph/recipes.h"

static lw_tensor *refused(lw_graph *graph, lw_status status) {
  lw_note(graph, status);
  return &graph->failed;
}

lw_tensor *lw_identity_recipe(lw_graph *graph, const lw_call *call) {
  (void)graph;
  return call->inputs[0];
}

lw_tensor *lw_cast_recipe(lw_graph *graph, const lw_call *call) {
  return lw_emit_cast(graph, call->inputs[0], call->attributes->dtype);
}

static lw_list without_axes(const lw_tensor_type *type, uint32_t axes) {
  lw_list shape = {0};
  for (int32_t i = 0; i < type->rank; i++) {
    if (!(axes >> i & 1)) shape.at[shape.count++] = type->shape[i];
  }
  return shape;
}

/* A vector is a matrix of one row on the left, or of one column on the right. One constant matrix
 * on the right makes it a dense layer, whose weights are packed once. */
lw_tensor *lw_matmul_recipe(lw_graph *graph, const lw_call *call) {
  lw_tensor *a = call->inputs[0], *b = call->inputs[1];
  if (a->type.rank == 0 || b->type.rank == 0)
    return refused(graph, LW_REFUSE(call->report, "matmul takes no scalars"));
  const bool is_row = a->type.rank == 1, is_column = b->type.rank == 1;
  if (is_column) b = lw_emit_reshape(graph, b, (lw_list){2, {b->type.shape[0], 1}});
  const int32_t rank = lw_max(a->type.rank, b->type.rank);
  a = lw_emit_rank(graph, a, rank);
  if (graph->status != LW_OK) return &graph->failed;

  const lw_list matrix = {2, {b->type.shape[b->type.rank - 2], lw_width(&b->type)}};
  const bool is_dense = b->is_constant && b->type.dtype == LW_FLOAT32 &&
                        a->type.dtype == LW_FLOAT32 && matrix.at[0] == lw_width(&a->type) &&
                        lw_elements(&b->type) == matrix.at[0] * matrix.at[1] &&
                        lw_elements(&b->type) > 0;
  lw_tensor *product =
      is_dense ? lw_emit(graph, LW_OP_DENSE, (lw_tensor *[]){a, lw_emit_reshape(graph, b, matrix)},
                         2, &(lw_attributes){.filter_layout = LW_FILTER_HWIO})
               : lw_emit_binary(graph, LW_OP_MATMUL, a, b);
  /* NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): b has two axes or more */
  const uint32_t added = (uint32_t)is_row << (rank - 2) | (uint32_t)is_column << (rank - 1);
  return lw_emit_reshape(graph, product, without_axes(&product->type, added));
}

lw_tensor *lw_mean_recipe(lw_graph *graph, const lw_call *call) {
  const lw_layout layout = call->attributes->layout;
  const int32_t *shape = call->inputs[0]->type.shape, *size = shape + lw_dimension_of(layout, LW_Y);
  lw_tensor *means =
      lw_emit_unary(graph, LW_OP_AVGPOOL, call->inputs[0],
                    &(lw_attributes){.layout = layout, .window = {size[0], size[1]}});
  if (call->attributes->keeps_dimensions) return means;
  return lw_emit_reshape(graph, means, (lw_list){2, {shape[0], lw_channels(shape, layout)}});
}

/* Both directions are one transposition between two ways to split the axes. */
lw_tensor *lw_blocks_recipe(lw_graph *graph, const lw_call *call) {
  const int32_t *shape = call->inputs[0]->type.shape, block = call->attributes->count;
  const lw_layout layout = call->attributes->layout;
  const bool spreads = call->kind == LW_OP_DEPTH_TO_SPACE, is_planar = layout == LW_LAYOUT_NCHW;
  int32_t batch = shape[0], rows = shape[lw_dimension_of(layout, LW_Y)],
          columns = shape[lw_dimension_of(layout, LW_X)], channels = lw_channels(shape, layout);
  if (spreads && (block < 1 || channels % ((int64_t)block * block) != 0)) {
    return refused(graph, LW_REFUSE(call->report,
                                    "blockSize %d squared must divide the input's %d channels",
                                    block, channels));
  }
  if (!spreads && (block < 1 || rows % block != 0 || columns % block != 0)) {
    return refused(graph,
                   LW_REFUSE(call->report, "blockSize %d must divide the input's %dx%d pixels",
                             block, rows, columns));
  }
  if (spreads) channels /= block * block;
  if (!spreads) rows /= block, columns /= block;

  /* Each list names the sizes below by their index. */
  const int32_t sizes[] = {batch, rows, block, columns, block, channels};
  static const int8_t spread[2][6] = {{0, 1, 2, 3, 4, 5}, {0, 5, 1, 2, 3, 4}},
                      deep[2][6] = {{0, 1, 3, 2, 4, 5}, {0, 2, 4, 5, 1, 3}};
  const int8_t *from = (spreads ? deep : spread)[is_planar],
               *to = (spreads ? spread : deep)[is_planar];
  lw_list split = {.count = 6}, axes = {.count = 6}, result = {4, {batch}};
  for (int i = 0; i < 6; i++) {
    split.at[i] = sizes[from[i]];
    while (from[axes.at[i]] != to[i]) axes.at[i]++;
  }
  result.at[lw_dimension_of(layout, LW_Y)] = spreads ? rows * block : rows;
  result.at[lw_dimension_of(layout, LW_X)] = spreads ? columns * block : columns;
  result.at[lw_dimension_of(layout, LW_CHANNEL)] = spreads ? channels : channels * block * block;
  lw_tensor *moved = lw_emit_transpose(graph, lw_emit_reshape(graph, call->inputs[0], split), axes);
  return lw_emit_reshape(graph, moved, result);
}

/* The node always has its fill as an input. */
lw_tensor *lw_pad_recipe(lw_graph *graph, const lw_call *call) {
  lw_tensor *x = call->inputs[0], *fill = call->count > 1 ? call->inputs[1] : NULL;
  if (!fill)
    fill = lw_emit_cast(graph, lw_add_scalar(graph, call->attributes->alpha), x->type.dtype);
  return lw_emit(graph, LW_OP_PAD, (lw_tensor *[]){x, fill}, 2, call->attributes);
}

/* One node for each run of neighbouring axes. A mean of integers is divided only once. */
lw_tensor *lw_reduce_recipe(lw_graph *graph, const lw_call *call) {
  lw_tensor *x = call->inputs[0];
  const lw_tensor_type *input = &x->type;
  uint32_t axes = 0;
  for (int32_t i = 0; i < call->attributes->axes.count; i++) {
    int32_t axis = call->attributes->axes.at[i];
    if (lw_note(graph, lw_check_axis(call->report, input, &axis)) != LW_OK) return &graph->failed;
    axes |= 1U << axis;
  }
  const bool divides =
      call->kind == LW_OP_REDUCE_MEAN && !lw_is_float(input->dtype) && input->dtype != LW_BOOL;
  const bool negates = call->kind == LW_OP_REDUCE_MIN && lw_is_float(input->dtype);
  const lw_operator kind = divides ? LW_OP_REDUCE_SUM : negates ? LW_OP_REDUCE_MAX : call->kind;
  int64_t terms = 1;
  if (divides) x = lw_emit_cast(graph, x, LW_INT64);
  if (negates) x = lw_emit_unary(graph, LW_OP_NEG, x, NULL);
  for (int32_t axis = 0, count; axis < input->rank; axis += count + 1) {
    for (count = 0; axes >> (axis + count) & 1;) terms *= input->shape[axis + count++];
    if (count > 0)
      x = lw_emit_unary(graph, kind, x, &(lw_attributes){.axis = axis, .count = count});
  }
  if (negates) x = lw_emit_unary(graph, LW_OP_NEG, x, NULL);
  if (divides) {
    lw_tensor *divisor = lw_add_constant(graph, &(lw_tensor_type){.dtype = LW_INT64}, &terms);
    x = lw_emit_cast(graph, lw_emit_binary(graph, LW_OP_DIV, x, divisor), input->dtype);
  }
  return call->attributes->keeps_dimensions ? x
                                            : lw_emit_reshape(graph, x, without_axes(input, axes));
}

lw_tensor *lw_extreme_recipe(lw_graph *graph, const lw_call *call) {
  lw_tensor *places = lw_emit_unary(graph, call->kind, call->inputs[0], call->attributes);
  if (graph->status != LW_OK || call->attributes->keeps_dimensions) return places;
  const uint32_t axes = 1U << places->producer->attributes->axis;
  return lw_emit_reshape(graph, places, without_axes(&places->type, axes));
}

/* The scale and shift are nodes of their own, which passes fold into what follows or fuse again. */
lw_tensor *lw_norm_recipe(lw_graph *graph, const lw_call *call) {
  if (!(call->attributes->alpha >= 0)) {
    lw_note(graph, LW_REFUSE(call->report, "epsilon must be a number that is not negative"));
    return &graph->failed;
  }
  lw_tensor *x = lw_emit_unary(graph, call->kind, call->inputs[0], call->attributes);
  for (int32_t i = 1; i < call->count; i++) {
    if (call->inputs[i])
      x = lw_emit_binary(graph, i == 1 ? LW_OP_MUL : LW_OP_ADD, x, call->inputs[i]);
  }
  return x;
}
