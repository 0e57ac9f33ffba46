/* lw_attributes as a list of fields, whatever they mean. */
#ifndef ATTRIBUTES_H
#define ATTRIBUTES_H

#include "choices.h"

float draw_real(choices *from);

/* Any flags and reals, and sometimes a clamp, an activation or numbers that nothing should read. */
lw_attributes draw_attributes(choices *from);

/* Sets one number to an edge. */
void spoil_attribute(choices *from, lw_attributes *attributes);

/* These leave out what is all zeros. */
void print_numbers(const char *name, const int32_t *list, size_t count);
void print_attributes(const lw_attributes *attributes);

#endif
