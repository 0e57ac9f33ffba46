#ifndef LW_EVALUATE_H
#define LW_EVALUATE_H

#include "graph/graph.h"

/* Folds a node of constants by running it as a program of its own. The context is an lw_kernels. */
lw_node_runner lw_evaluate_on_cpu;

#endif
