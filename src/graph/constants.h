/* Constants. One that is computed from others gets its data only when something needs them, and a
 * plan that finds its packed weights in the cache never does. */
#ifndef LW_CONSTANTS_H
#define LW_CONSTANTS_H

#include "graph/graph.h"

/* Copies `data`. */
lw_tensor *lw_add_constant(lw_graph *graph, const lw_tensor_type *type, const void *data);

/* Takes another reference to `blob`, which has the type's size, and its identity. */
lw_tensor *lw_add_shared_constant(lw_graph *graph, const lw_tensor_type *type, lw_blob *blob);

lw_tensor *lw_add_scalar(lw_graph *graph, float value);

/* The data of a constant, or NULL on failure. */
const void *lw_evaluate(lw_graph *graph, lw_tensor *tensor);

/* Whether it is a float32 constant of one element, which then goes into `value`. */
bool lw_read_scalar(lw_graph *graph, lw_tensor *tensor, float *value);

/* From here on, each constant's data are freed once lw_finish_reading has been called for all the
 * nodes that read it. The listed nodes' `readers` must be up to date. */
void lw_start_freeing_constants(lw_graph *graph);
void lw_finish_reading(lw_graph *graph, const lw_node *node);

#endif
