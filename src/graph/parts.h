/* Where a box of a tensor lies in memory. `start` has its first index along each axis. */
#ifndef LW_PARTS_H
#define LW_PARTS_H

#include "graph/graph.h"

/* The elements between neighbours along an axis. */
int32_t lw_step_along(const lw_tensor *tensor, int32_t axis);

/* Has no owner unless the box is some rows that follow each other, whole or in part. */
lw_home lw_home_of_part(const lw_tensor *whole, const int32_t *start, const lw_tensor_type *part);

/* Whether `part` is that box of `whole` already, so that there is nothing to copy. */
bool lw_lies_at(const lw_tensor *part, const lw_tensor *whole, const int32_t *start);

bool lw_is_unstrided(const lw_node *slice);

#endif
