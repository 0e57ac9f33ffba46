/* Where plans and operators hand over to Metal, after their own validation. */
#ifndef LW_METAL_H
#define LW_METAL_H

#include "graph/filter.h"

/* Returns `call` from the calling function if `condition` holds. Without Metal it is no code. */
#ifdef LW_METAL
#define LW_IF_METAL(condition, call)                                                               \
  do {                                                                                             \
    if (condition) return call;                                                                    \
  } while (0)
#else
#define LW_IF_METAL(condition, call) ((void)0)
#endif

lw_status lw_metal_open(lw_plan *plan);
/* Releases all that the plan has on the GPU. */
void lw_metal_close(lw_plan *plan);

/* `filter` is checked, but not yet widened. */
lw_status lw_make_metal_conv(lw_op_request *request, const lw_weights *weights, lw_filter *filter,
                             const lw_geometry *geometry, lw_algorithm algorithm);
lw_status lw_make_metal_pool(lw_op_request *request, lw_pooling pooling,
                             const lw_geometry *geometry);

/* Takes a closed plan, and sets its arena. */
lw_status lw_metal_finish(lw_plan *plan);
lw_status lw_metal_run(lw_plan *plan, const void *const *inputs, void *const *outputs);

#endif
