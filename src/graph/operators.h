/* What passes and back ends may know of an operator without knowing which it is. */
#ifndef LW_OPERATORS_H
#define LW_OPERATORS_H

#include "graph/graph.h"

typedef enum {
  LW_ELEMENTWISE = 1 << 0,  /* with broadcasting */
  LW_ON_IMAGES = 1 << 1,    /* the first input is an image in `layout` */
  LW_OVER_AXES = 1 << 2,    /* works along `count` axes from `axis` on, and keeps the rank */
  LW_HAS_FILTER = 1 << 3,   /* takes (x, filter, bias?) */
  LW_KEEPS_LAYOUT = 1 << 4, /* an image that it gives has the layout of those that it takes */
  LW_CLAMPS = 1 << 5,       /* applies `clamp` itself */
  LW_FUSES = 1 << 6,        /* on float32, can take links; if elementwise, can also be one */
  /* Without these, the first input must be of floats. Halves are widened before the node. */
  LW_TAKES_HALVES = 1 << 7,
  LW_TAKES_INTEGERS = 1 << 8,
  LW_TAKES_BOOL = 1 << 9,
  LW_TAKES_ANY_TYPE = LW_TAKES_INTEGERS | LW_TAKES_BOOL,
  LW_GIVES_BOOL = 1 << 10,
} lw_trait;

/* A node that is being checked. */
typedef struct {
  lw_report *report;
  lw_operator kind;
  uint32_t traits;
  lw_tensor *const *inputs; /* the required ones are not NULL */
  int32_t count;
  lw_attributes *attributes; /* a rule spells out defaults here, such as an axis from the end */
  lw_tensor_type *results;   /* each starts as the first input's type */
  double operations;         /* for a rule to set: its work beyond writing the results */
} lw_call;

typedef lw_status lw_rule(lw_call *call);

typedef struct {
  const char *name;
  int32_t fewest_inputs, most_inputs, outputs;
  uint32_t traits;
  lw_rule *rule;
} lw_operator_row;

extern const lw_operator_row lw_operators[LW_OPERATORS];

static inline bool lw_has_trait(lw_operator kind, lw_trait trait) {
  return lw_operators[kind].traits & trait;
}

#endif
