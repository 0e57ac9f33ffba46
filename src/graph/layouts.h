/* Which layout each of the caller's images has. One that is named spreads to every image that is
 * made from it or that it is made from. One that is not is NHWC, unless that is in doubt: the image
 * was transposed, or was reshaped in a part of the network that has NCHW or a transposition in it.
 */
#ifndef LW_LAYOUTS_H
#define LW_LAYOUTS_H

#include "graph/operators.h"

lw_layout lw_layout_of(lw_tensor *tensor);

/* Refuses inputs whose layouts differ. For an operator on images, also checks that the input is
 * one, and sets attributes->layout. */
lw_status lw_settle_layout(const lw_call *call);

/* Records what a call that has succeeded says of its inputs and of a result. */
void lw_record_layouts(const lw_call *call, bool was_named, lw_tensor *result);

#endif
