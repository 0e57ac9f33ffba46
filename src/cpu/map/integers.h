/* Elementwise operators on integers of any type, which are all computed as int64. */
#ifndef LW_INTEGERS_H
#define LW_INTEGERS_H

#include "graph/graph.h"

int64_t lw_apply_to_integers(lw_operator kind, int64_t a, int64_t b, int64_t c);

#endif
