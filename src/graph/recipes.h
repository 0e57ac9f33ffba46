/* Calls that become other nodes, or a plainer form of their own. A recipe gives the first result,
 * and reports a refusal through the graph's status. It leaves `clamp` and `activation` alone. */
#ifndef LW_RECIPES_H
#define LW_RECIPES_H

#include "graph/emit.h"

typedef lw_tensor *lw_recipe(lw_graph *graph, const lw_call *call);

lw_recipe lw_identity_recipe, lw_cast_recipe, lw_matmul_recipe, lw_mean_recipe, lw_blocks_recipe,
    lw_pad_recipe, lw_reduce_recipe, lw_extreme_recipe, lw_norm_recipe;

/* index_recipes.c */
lw_recipe lw_one_hot_recipe, lw_triangular_recipe;

/* sample_recipes.c */
lw_recipe lw_resample_recipe, lw_grid_sample_recipe, lw_response_norm_recipe;

#endif
