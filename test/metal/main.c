/* metal-test cases ONE_IN | plans | halves | failures */
#include "allocator.h"
#include "cases.h"
#include "check.h"
#include "halves.h"
#include "reference.h"
#include "suites.h"

#include <string.h>

void check_on_metal(const job *work, void *unused) {
  (void)unused;
  exact *expected = reference(work);
  lw_plan *plan = plan_job(work, &on_metal);
  void *output = run_job(work, plan, ENDS_AT_GUARD);
  check_as_chosen(work, expected, output, &on_metal, "metal");
  free(output);
  free(expected);
  lw_plan_destroy(plan);
  CHECK(allocations.made == allocations.released, "%s: the plan leaked", work->label);
}

int main(int argc, char **argv) {
  const char *suite = argc > 1 ? argv[1] : "";
  const int32_t one_in = argc > 2 ? (int32_t)strtol(argv[2], NULL, 10) : 0;
  if (!strcmp(suite, "cases") && one_in > 0) {
    printf("%d ", visit_cases(one_in, check_on_metal, NULL));
  } else if (!strcmp(suite, "plans")) {
    check_plans();
  } else if (!strcmp(suite, "halves")) {
    check_halves(LW_ISA_SCALAR);
#ifndef __APPLE__
  } else if (!strcmp(suite, "failures")) {
    check_failures();
#endif
  } else {
    CHECK(false, "usage: metal-test cases ONE_IN | plans | halves | failures");
  }
  printf("%s passed\n", suite);
  return EXIT_SUCCESS;
}
