/* Stands in for the rest of this folder in a library that is built without Metal. */
#include "graph/plan.h"
#include "metal/metal.h"

lw_status lw_metal_open(lw_plan *plan) {
  return lw_fail(&plan->report, LW_UNSUPPORTED,
                 "this library was built without Metal (LANEWISE_METAL); use LW_DEVICE_CPU");
}
