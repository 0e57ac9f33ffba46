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

/* Checks that the inputs from `first` on have one dtype. */
lw_status lw_check_same_dtypes(const lw_call *call, int32_t first);

#endif
