/* A plan: a graph while it is described, and then whatever its back end has made of it. */
#ifndef LW_PLAN_H
#define LW_PLAN_H

#include "cpu/program.h"
#include "graph/backend.h"

typedef enum { LW_REFUSED, LW_DESCRIBING, LW_CLOSED, LW_REWRITTEN, LW_FINISHED } lw_stage_of_plan;

struct lw_plan {
  lw_graph graph;
  lw_stage_of_plan stage;
  int32_t described; /* the tensors that the caller may name, once it is closed */
  uint32_t skipped_passes;
  const lw_backend *backend;
  void *state;
  lw_report report;
};

/* Returns from a public function unless it has a plan and its other `pointers`. */
#define LW_NEEDS(plan, pointers)                                                                   \
  do {                                                                                             \
    if (!(plan)) return LW_INVALID_ARGUMENT;                                                       \
    if (!(pointers))                                                                               \
      return LW_REFUSE(&(plan)->report, "%s was given NULL, but needs %s", __func__, #pointers);   \
  } while (0)

/* An input if there are neither data nor a blob, and else a constant. */
lw_status lw_plan_tensor(lw_plan *plan, const lw_tensor_type *type, const void *data, lw_blob *blob,
                         lw_value *value);

/* NULL unless it is finished and on the CPU. */
const lw_program *lw_program_of(const lw_plan *plan);

#endif
