/* The one way in for a caller's operators: checks a call, and adds the nodes that it stands for. */
#ifndef LW_DESCRIBE_H
#define LW_DESCRIBE_H

#include "graph/graph.h"

/* Checks what a caller gave for an input or a constant, and spells out its rank. */
lw_status lw_check_type(lw_report *report, const char *name, lw_tensor_type *type);

/* A call that fails sets the graph's status, and may leave tensors
 * and nodes for the caller to truncate. It gives the count of results. */
int32_t lw_describe(lw_graph *graph, lw_operator kind, lw_tensor **inputs, int32_t count,
                    const lw_attributes *attributes, lw_tensor *results[LW_MOST_OUTPUTS]);

#endif
