/* How each kind of node becomes steps. cpu/lower.c has the table of them. */
#ifndef LW_CPU_OPERATORS_H
#define LW_CPU_OPERATORS_H

#include "cpu/lowering.h"

lw_lowerer lw_lower_map;                           /* map/ */
lw_lowerer lw_lower_conv, lw_lower_conv_transpose; /* conv/ */
lw_lowerer lw_lower_pool;                          /* channelwise/ */
lw_lowerer lw_lower_matmul;                        /* matmul.c */
lw_lowerer lw_lower_resize;                        /* resize.c */
lw_lowerer lw_lower_reduction, lw_lower_lines;     /* reduce/ */
lw_lowerer lw_lower_transpose, lw_lower_slice, lw_lower_concat, lw_lower_pad, lw_lower_expand,
    lw_lower_tile; /* copy/ */

/* index/ */
lw_lowerer lw_lower_indexing, lw_lower_list, lw_lower_cumulative_sum, lw_lower_extreme,
    lw_lower_top_k, lw_lower_suppression;
lw_lowerer lw_lower_resample, lw_lower_grid_sample; /* sample/ */
lw_lowerer lw_lower_recurrent;                      /* recurrent/ */

#endif
