#ifndef LW_ARENA_H
#define LW_ARENA_H

#include "cpu/lowering.h"

/* Gives every operand its place, and allocates the arena. */
lw_status lw_lay_out_arena(const lw_lowering *job);

#endif
