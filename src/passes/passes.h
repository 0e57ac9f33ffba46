/* Rewrites of a graph. Each is a file here, and lw_run_passes lists them in order. */
#ifndef LW_PASSES_H
#define LW_PASSES_H

#include "graph/graph.h"

/* By lw_pass. It ends with NULL. */
extern const char *const lw_pass_names[];

/* Makes all but those whose bits are set in `skipped`. Afterwards every listed node is needed, and
 * `readers` is up to date. After a failure the graph is as it was described. */
lw_status lw_run_passes(lw_graph *graph, uint32_t skipped);

#endif
