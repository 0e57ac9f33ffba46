/* Each operator's rule: it refuses what does not fit, and gives the types of the results. */
#ifndef LW_RULES_H
#define LW_RULES_H

#include "graph/operators.h"

/* rules/elementwise.c */
lw_rule lw_map_rule, lw_where_rule, lw_cast_rule;

/* rules/windows.c */
lw_rule lw_conv_rule, lw_conv_transpose_rule, lw_pool_rule, lw_resize_rule;

/* rules/products.c */
lw_rule lw_dense_rule, lw_matmul_rule;

/* rules/moves.c */
lw_rule lw_reshape_rule, lw_transpose_rule, lw_slice_rule, lw_concat_rule, lw_pad_rule,
    lw_expand_rule, lw_tile_rule;

/* rules/lines.c */
lw_rule lw_lines_rule, lw_reduce_rule, lw_softmax_rule;

/* rules/indices.c */
lw_rule lw_gather_rule, lw_gather_elements_rule, lw_gather_nd_rule, lw_scatter_rule, lw_range_rule;

/* rules/searches.c */
lw_rule lw_one_axis_rule, lw_extreme_rule, lw_top_k_rule, lw_non_zero_rule, lw_suppression_rule;

/* rules/samples.c */
lw_rule lw_resample_rule, lw_grid_sample_rule;

/* rules/recurrent.c */
lw_rule lw_recurrent_rule;

/* Checks that an input, unless it is left out, has this dtype and shape. A size of -1 allows any.
 */
lw_status lw_check_input(const lw_call *call, int32_t index, const char *name, lw_dtype dtype,
                         const int32_t *shape, int32_t rank);

/* Checks that an input is of int32 or int64. */
lw_status lw_check_indices(const lw_call *call, int32_t index);

/* Checks that the inputs from `first` on have one dtype. */
lw_status lw_check_same_dtypes(const lw_call *call, int32_t first);

#endif
