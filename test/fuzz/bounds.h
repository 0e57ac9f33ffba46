/* How far two correct results of a network can differ, given the values in one of them. */
#ifndef BOUNDS_H
#define BOUNDS_H

#include "network.h"

/* `data` has every value's elements. A difference is infinite or NaN where nothing is known. */
void find_differences(const network *net, void *const *data, double *differences);

#endif
