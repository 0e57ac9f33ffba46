#include "attributes.h"
#include "check.h"

#include <math.h>

typedef struct {
  const char *name;
  size_t offset, bytes;
} field;

#define FIELD(name) {#name, offsetof(lw_attributes, name), sizeof(((lw_attributes *)0)->name)}

/* NOLINTBEGIN(bugprone-sizeof-expression) */
static const field numbers[] = {
    FIELD(activation),    FIELD(dtype),   FIELD(axis),      FIELD(count),   FIELD(axes),
    FIELD(shape),         FIELD(border),  FIELD(before),    FIELD(after),   FIELD(strides),
    FIELD(layout),        FIELD(padding), FIELD(dilations), FIELD(window),  FIELD(size),
    FIELD(filter_layout), FIELD(groups),  FIELD(algorithm), FIELD(corners), FIELD(interpolation),
    FIELD(reduction)};

static const field flags[] = {
    FIELD(keeps_dimensions), FIELD(ceil),       FIELD(count_padding), FIELD(runs_once),
    FIELD(nearest),          FIELD(takes_last), FIELD(exclusive),     FIELD(reverses),
    FIELD(smallest),         FIELD(upper),      FIELD(centred),       FIELD(couples_gates),
    FIELD(resets_after)};
/* NOLINTEND(bugprone-sizeof-expression) */

float draw_real(choices *from) {
  static const float usual[] = {1, 0, 0.25F, 0.5F, 1, 1e-3F, 0.75F, 1},
                     odd[] = {-1, 3, NAN, INFINITY, -INFINITY, 1e30F, 1e-40F, -0.0F};
  return (one_in(from, 16) ? odd : usual)[below(from, 8)];
}

static int32_t *any_number(choices *from, lw_attributes *attributes) {
  const field *chosen = &numbers[below(from, COUNT_OF(numbers))];
  return (int32_t *)((char *)attributes + chosen->offset) +
         below(from, (int32_t)(chosen->bytes / sizeof(int32_t)));
}

lw_attributes draw_attributes(choices *from) {
  lw_attributes attributes = {0};
  attributes.alpha = draw_real(from);
  attributes.beta = draw_real(from);
  const int32_t low = below(from, 256), bits = low + 256 * below(from, 256);
  for (size_t i = 0; i < COUNT_OF(flags); i++)
    *((bool *)&attributes + flags[i].offset) = bits >> i & 1;
  for (int32_t left = one_in(from, 16) ? 6 : 0; left > 0; left--) {
    int32_t *number = any_number(from, &attributes);
    *number = below(from, 3);
  }
  if (one_in(from, 6)) {
    attributes.clamp = (lw_clamp){true, draw_real(from) / 2 - 0.5F, INFINITY};
    if (one_in(from, 2)) attributes.clamp.max = draw_real(from);
  }
  if (one_in(from, 16))
    attributes.activation = (lw_operator)(LW_OP_CLAMP + below(from, LW_OP_ACTIVATE - LW_OP_CLAMP));
  return attributes;
}

void spoil_attribute(choices *from, lw_attributes *attributes) {
  int32_t *number = any_number(from, attributes);
  *number = edge(from);
}

void print_numbers(const char *name, const int32_t *list, size_t count) {
  while (count > 0 && list[count - 1] == 0) count--;
  if (count > 0) fprintf(stderr, " %s", name);
  for (size_t i = 0; i < count; i++) fprintf(stderr, "%c%d", i ? ',' : '=', list[i]);
}

void print_attributes(const lw_attributes *attributes) {
  const char *bytes = (const char *)attributes;
  for (const field *each = numbers; each < numbers + COUNT_OF(numbers); each++)
    print_numbers(each->name, (const int32_t *)(bytes + each->offset),
                  each->bytes / sizeof(int32_t));
  const lw_clamp clamp = attributes->clamp;
  if (clamp.enabled) fprintf(stderr, " clamp=%g,%g", clamp.min, clamp.max);
  fprintf(stderr, " alpha=%g beta=%g", attributes->alpha, attributes->beta);
  for (size_t i = 0; i < COUNT_OF(flags); i++) {
    if (bytes[flags[i].offset]) fprintf(stderr, " %s", flags[i].name);
  }
}
