/* Short ways to describe and run a network. The macros use the `plan` of their caller. */
#ifndef BUILDING_H
#define BUILDING_H

#include "check.h"
#include "lanewise.h"

#include <string.h>

static inline void expect(lw_status actual, lw_status expected, const lw_plan *plan,
                          const char *mention, const char *call) {
  CHECK(actual == expected && strstr(lw_plan_message(plan), mention),
        "%s gave \"%s: %s\", which is not about \"%s\"", call, lw_status_message(actual),
        lw_plan_message(plan), mention);
}

#define REFUSED(call, mention) expect(call, LW_INVALID_ARGUMENT, plan, mention, #call)
#define ACCEPTED(call) expect(call, LW_OK, plan, "", #call)

static inline lw_plan *new_plan(const lw_plan_options *options) {
  lw_plan *plan;
  const lw_status status = lw_plan_create(options, &plan);
  ACCEPTED(status);
  return plan;
}

/* An input if there are no data, and else a constant. */
static inline lw_value source(lw_plan *plan, lw_tensor_type type, const void *data) {
  lw_value value;
  ACCEPTED(data ? lw_plan_constant(plan, &type, data, &value) : lw_plan_input(plan, &type, &value));
  return value;
}

/* For an operator of one result, and of one input if `b` is LW_ABSENT. */
static inline lw_value apply(lw_plan *plan, lw_operator kind, lw_value a, lw_value b,
                             const lw_attributes *attributes) {
  lw_value result;
  ACCEPTED(
      lw_plan_apply(plan, kind, (lw_value[]){a, b}, b == LW_ABSENT ? 1 : 2, attributes, &result));
  return result;
}

static inline void finish_with(lw_plan *plan, lw_value last_output) {
  ACCEPTED(lw_plan_output(plan, last_output));
  ACCEPTED(lw_plan_finish(plan));
}

static inline void run_one(lw_plan *plan, const void *input, void *output) {
  ACCEPTED(lw_plan_run(plan, &input, &output));
}

#endif
