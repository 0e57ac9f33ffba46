/* Checks every instruction set that the processor has against the reference.
 *
 *   conformance ONE_IN [BEST]
 *
 * takes one case in every ONE_IN, and fails unless the best instruction set is named BEST. */
#include "allocator.h"
#include "cases.h"
#include "check.h"
#include "halves.h"
#include "inside.h"
#include "network.h"
#include "reference.h"

#include <string.h>

static unsigned winograd_tile_bit(const lw_plan *plan) {
  const lw_conv *conv = winograd_step(plan);
  return conv ? 1U << (conv->winograd - conv->kernels->winograd) : 0;
}

static unsigned check_on(const job *work, const exact *expected, lw_isa isa) {
  /* Without half arithmetic, this one has plain NEON's kernels. */
  const lw_plan_options options = {.isa = isa, .half_arithmetic = isa == LW_ISA_NEON_HALF};
  lw_plan *plan = plan_job(work, &options);
  const long allocated = allocations.made;
  void *output = run_job(work, plan, ENDS_AT_GUARD);
  const placement last = work->spec.dtype == LW_FLOAT16 ? TWO_BYTES_IN : STARTS_AT_GUARD;
  for (placement place = STARTS_AT_GUARD; place <= last; place++) {
    void *again = run_job(work, plan, place);
    CHECK(memcmp(output, again, work->output_bytes) == 0, "%s: %s: a later run differs",
          lw_isa_name(isa), work->label);
    free(again);
  }
  CHECK(allocations.made == allocated, "%s: running allocated memory", work->label);
  check_as_chosen(work, expected, output, &options, lw_isa_name(isa));
  const unsigned tile = winograd_tile_bit(plan);
  free(output);
  lw_plan_destroy(plan);
  CHECK(allocations.made == allocations.released, "%s: the plan leaked", work->label);
  return tile;
}

static void check_job(const job *work, void *context) {
  unsigned *tiles = context;
  exact *expected = reference(work);
  for (lw_isa isa = LW_ISA_SCALAR; lw_isa_name(isa); isa++) {
    if (lw_isa_is_supported(isa)) tiles[isa] |= check_on(work, expected, isa);
  }
  free(expected);
}

static void check_network_on(const network_job *work, lw_isa isa) {
  lw_plan *plan;
  CHECK(try_to_plan_network(work, &(lw_plan_options){.isa = isa}, &plan) == LW_OK, "%s: %s",
        work->label, lw_plan_message(plan));
  const long allocated = allocations.made;
  for (placement place = ENDS_AT_GUARD; place <= TWO_BYTES_IN; place++) {
    void *output = run_network(work, plan, place);
    check_network_output(work, output, lw_isa_name(isa));
    free(output);
  }
  CHECK(allocations.made == allocated, "%s: running allocated memory", work->label);
  lw_plan_destroy(plan);
  CHECK(allocations.made == allocations.released, "%s: the plan leaked", work->label);
}

/* Every network operator in each layout and dtype, on runs below, at and past each vector's end. */
static int32_t check_networks(lw_isa isa) {
  static const extent sizes[] = {{1, 1, 1},  {3, 5, 3},   {2, 2, 4},  {2, 4, 8},
                                 {2, 17, 5}, {1, 16, 16}, {3, 1, 19}, {1, 3, 37}};
  int32_t count = 0;
  for (network_op op = ADD; op < NETWORK_OPS; op++) {
    for (size_t i = 0; i < 4 * COUNT_OF(sizes); i++) {
      network_job work;
      if (!make_network_job(&work, op, sizes[i / 4], i & 1 ? LW_LAYOUT_NCHW : LW_LAYOUT_NHWC,
                            i & 2 ? LW_FLOAT16 : LW_FLOAT32))
        continue;
      check_network_on(&work, isa);
      free_network_job(&work);
      count++;
    }
  }
  return count;
}

int main(int argc, char **argv) {
  const int32_t one_in = argc > 1 ? (int32_t)strtol(argv[1], NULL, 10) : 0;
  CHECK(one_in > 0, "usage: conformance ONE_IN [BEST]");
  unsigned tiles[LW_ISA_NEON_HALF + 1] = {0};
  const int32_t count = visit_cases(one_in, check_job, tiles);
  const char *best = "none";
  for (lw_isa isa = LW_ISA_SCALAR; lw_isa_name(isa); isa++) {
    if (!lw_isa_is_supported(isa)) continue;
    best = lw_isa_name(isa);
    CHECK(tiles[isa] == (1U << LW_WINOGRAD_TILES) - 1, "%s: only Winograd tiles %#x were tested",
          best, tiles[isa]);
    check_halves(isa);
    printf("%s: %d cases and every half agree with the reference\n", best,
           count + check_networks(isa));
  }
  CHECK(argc < 3 || strcmp(best, argv[2]) == 0, "the best instruction set is %s", best);
  return EXIT_SUCCESS;
}
