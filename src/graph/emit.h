/* Adds checked nodes to a graph, for recipes, passes and back ends. Each gives the first result. */
#ifndef LW_EMIT_H
#define LW_EMIT_H

#include "graph/constants.h"
#include "graph/operators.h"

/* Makes a node and its results, but leaves it out of the list. NULL on failure. `attributes` may be
 * NULL. */
lw_node *lw_make_node(lw_graph *graph, lw_operator kind, lw_tensor *const *inputs, int32_t count,
                      const lw_attributes *attributes);

/* A node like `node`, with the same results and room for `input_count` inputs, or NULL. It is in no
 * list yet. */
lw_node *lw_copy_node(lw_graph *graph, const lw_node *node, int32_t input_count);

lw_tensor *lw_emit(lw_graph *graph, lw_operator kind, lw_tensor *const *inputs, int32_t count,
                   const lw_attributes *attributes);

/* Of one input, with attributes or NULL; and of two, with none. */
lw_tensor *lw_emit_unary(lw_graph *graph, lw_operator kind, lw_tensor *x,
                         const lw_attributes *attributes);
lw_tensor *lw_emit_binary(lw_graph *graph, lw_operator kind, lw_tensor *a, lw_tensor *b);

/* These add nothing where nothing would change. */
lw_tensor *lw_emit_cast(lw_graph *graph, lw_tensor *x, lw_dtype dtype);
lw_tensor *lw_emit_reshape(lw_graph *graph, lw_tensor *x, lw_list shape);
/* Is only a reshape where no two axes of more than one element change places. */
lw_tensor *lw_emit_transpose(lw_graph *graph, lw_tensor *x, lw_list axes);

/* The same tensor with leading sizes of 1, up to `rank`. */
lw_tensor *lw_emit_rank(lw_graph *graph, lw_tensor *x, int32_t rank);

#endif
