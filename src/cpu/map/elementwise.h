/* One operator for all that is done element by element over strided tensors: arithmetic with
 * broadcasting, activations, changes of type, and the copies that pad, join and rearrange. */
#ifndef LW_ELEMENTWISE_H
#define LW_ELEMENTWISE_H

#include "cpu/op.h"

enum { LW_FIRST, LW_SECOND, LW_RESULT };

/* Element (i0, i1, ...) of each side lies offset + i0 * step0 + i1 * step1 + ... elements in. */
typedef struct {
  int32_t size;
  int32_t step[3];
} lw_dimension;

typedef struct {
  lw_map_kind kind;
  lw_clamp clamp; /* only for LW_MAP_COPY and arithmetic */
  int32_t rank;
  lw_dimension dimensions[LW_MAX_RANK];
  int32_t offset[3];
} lw_walk;

/* A plain copy converts if request->input and request->output differ in type; all else is floats.
 */
lw_status lw_make_elementwise(lw_op_request *request, const lw_walk *walk);

#endif
