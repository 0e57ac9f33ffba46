#include "graph/operators.h"
#include "graph/rules.h"

const lw_operator_row lw_operators[LW_OPERATORS] = {
    [LW_OP_NONE] = {.name = "none"},
#define OPERATOR(kind, name, fewest, most, outputs, traits, rule, recipe)                          \
  [LW_OP_##kind] = {name, fewest, most, outputs, traits, rule},
#include "graph/operator_table.h"
};
