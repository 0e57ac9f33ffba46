/* Each of these exits on a failure. */
#ifndef SUITES_H
#define SUITES_H

#include "job.h"

static const lw_plan_options on_metal = {.device = LW_DEVICE_METAL};

#define SUCCEED(plan, call) CHECK((call) == LW_OK, "%s: %s", #call, lw_plan_message(plan))

/* Runs one job on Metal and compares it with the reference. */
void check_on_metal(const job *work, void *unused);

/* What the conformance cases leave out: plans of many operators, threads, and a GPU's own edges. */
void check_plans(void);

/* Needs the mock, and a process that has not used Metal yet. */
void check_failures(void);

#endif
