#ifndef HALVES_H
#define HALVES_H

#include "lanewise.h"

/* Widens, narrows and orders all 65,536 halves, and sees that half arithmetic is used only on
 * request. Exits on a failure. */
void check_halves(lw_isa isa);

#endif
