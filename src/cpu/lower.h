/* Turns a pruned graph into a program. */
#ifndef LW_LOWER_H
#define LW_LOWER_H

#include "cpu/program.h"

/* Each constant's data are freed as soon as they are packed. After a failure it can be called
 * again, and goes on from the node that failed. */
lw_status lw_lower(lw_graph *graph, lw_program *program);

void lw_release_program(lw_program *program);

#endif
