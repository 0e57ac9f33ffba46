/* One step for all that only moves elements: a strided copy, of any type. */
#ifndef LW_COPY_H
#define LW_COPY_H

#include "cpu/lowering.h"
#include "cpu/walk.h"

/* Steps on the source's side may be zero or negative. The two tensors may be one, if the elements
 * that are read are not among those that are written. */
typedef struct {
  lw_tensor *from, *to;
  int32_t from_offset, to_offset; /* elements to the walk's first */
  lw_walk walk;
} lw_copy;

/* Over `shape`, with both tensors' own steps. */
lw_copy lw_plain_copy(lw_tensor *from, lw_tensor *to, const lw_tensor_type *shape);

/* Adds nothing if the walk is empty. */
lw_status lw_add_copy(const lw_lowering *job, const lw_copy *copy);

/* Fills a tensor of float32. */
lw_status lw_add_fill(const lw_lowering *job, lw_tensor *to, float value);

#endif
