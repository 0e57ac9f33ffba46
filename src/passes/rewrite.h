/* What the passes share. A pass reports failure through the graph's status. */
#ifndef LW_REWRITE_H
#define LW_REWRITE_H

#include "graph/emit.h"

void lw_prune(lw_graph *graph);
void lw_fold_constants(lw_graph *graph);
void lw_recognise_activations(lw_graph *graph);
void lw_recognise_norms(lw_graph *graph);
void lw_run_channels_last(lw_graph *graph);
void lw_fold_scales(lw_graph *graph);
void lw_fold_padding(lw_graph *graph);
void lw_fuse_elementwise(lw_graph *graph);
void lw_place_parts(lw_graph *graph);

/* Emits nodes and gives what replaces the result of `node`, or else gives NULL to keep it. What it
 * makes dead is pruned later. */
typedef lw_tensor *lw_rewriter(lw_graph *graph, const lw_node *node);

/* Offers each node but those of constants, in order, with its inputs already rewritten. */
void lw_rewrite(lw_graph *graph, lw_rewriter *rewriter);

/* The parts of that, for a pass with a loop of its own. The first empties the graph's list, and
 * gives it. The second gives the node with its inputs replaced, and has new nodes take its name.
 * The last frees the old list, and replaces the graph's outputs. */
lw_pointers lw_begin_rewrite(lw_graph *graph);
const lw_node *lw_visit(lw_graph *graph, const lw_node *node);
void lw_end_rewrite(lw_graph *graph, lw_pointers *old);

/* The node that makes a computed tensor, if it is of that kind and has no clamp. */
const lw_node *lw_made_by(const lw_tensor *tensor, lw_operator kind);

/* The input of such a node of one input. Both accept NULL. */
lw_tensor *lw_argument_of(const lw_tensor *tensor, lw_operator kind);

/* Whether a number that an exporter wrote stands for `exact`. */
bool lw_is_about(float written, float exact);

/* For a node of two inputs, one of which is a constant of one float: the other, or else NULL. */
lw_tensor *lw_beside_scalar(lw_graph *graph, const lw_node *node, float *scalar);

/* The two names joined by a plus, or `first` on failure. */
const char *lw_join_names(lw_graph *graph, const char *first, const char *second);

#endif
