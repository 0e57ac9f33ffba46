/* Plans of one network at several sizes share their weights, and keep no unpacked copy. */
#include "allocator.h"
#include "building.h"
#include "cases.h"
#include "reference.h"

/* Jobs with the weights of the first, at this size. */
static job resized(const job *first, int32_t side) {
  spec call = first->spec;
  call.size[0] = call.size[1] = side;
  job work = make_job(&call);
  memcpy(work.filter.data, first->filter.data,
         work.filter.count * element_bytes(work.filter.dtype));
  memcpy(work.bias.data, first->bias.data, work.bias.count * element_bytes(work.bias.dtype));
  return work;
}

static void check_plan(const job *work, lw_plan *plan) {
  exact *expected = reference(work);
  void *output = run_job(work, plan, ENDS_AT_GUARD);
  check_output(work, expected, output, false, "with a cache");
  free(output);
  free(expected);
}

/* On one pixel, all taps but the middle one meet only padding. Either plan may come first. */
static void check_sizes(spec call, lw_isa isa, int32_t first_side, int32_t second_side) {
  call.size[0] = call.size[1] = first_side;
  job first = make_job(&call), second = resized(&first, second_side);
  const lw_plan_options options = {.isa = isa, .cache = lw_cache_create()};
  lw_plan *plans[] = {plan_job(&first, &options), NULL};
  plans[1] = plan_job(&second, &options);
  lw_cache_destroy(options.cache);
  check_plan(&first, plans[0]);
  lw_plan_destroy(plans[0]);
  check_plan(&second, plans[1]);
  lw_plan_destroy(plans[1]);
  free_job(&first);
  free_job(&second);
}

static void check_results(lw_isa isa) {
  for (int form = 0; form < 16; form++) {
    spec call = plain_spec(form & 1 ? CONV : DWCONV, 0, 0, 19, 19, form & 2 ? 3 : 1, 1);
    call.window.layout = form & 4 ? LW_LAYOUT_NCHW : LW_LAYOUT_NHWC;
    call.filter_dtype = form & 8 ? LW_FLOAT16 : LW_FLOAT32;
    check_sizes(call, isa, 1, 20);
    check_sizes(call, isa, 20, 1);
  }
}

/* Only weights are large enough to be watched. */
static void check_memory(lw_dtype filter_dtype, bool has_cache) {
  enum { CHANNELS = 256, BYTES = 9 * CHANNELS * CHANNELS * sizeof(float) };
  spec call = plain_spec(CONV, 1, 1, CHANNELS, CHANNELS, 3, 1);
  call.conv.algorithm = LW_ALGORITHM_DIRECT;
  call.filter_dtype = filter_dtype;
  job first = make_job(&call), second = resized(&first, 3), other = resized(&first, 3);
  set_element(&other.filter, other.filter.count - 1, 2);
  const job *const jobs[] = {&first, &second, &other};
  const uint64_t copies[] = {1, has_cache ? 1 : 2, has_cache ? 2 : 3};

  allocations = (allocation_counts){.least_watched = BYTES / 2};
  const lw_plan_options options = {.cache = has_cache ? lw_cache_create() : NULL};
  lw_plan *plans[COUNT_OF(jobs)];
  for (size_t i = 0; i < COUNT_OF(jobs); i++) {
    plans[i] = plan_job(jobs[i], &options);
    CHECK(allocations.watched_bytes / (BYTES / 2) == 2 * copies[i],
          "%zu plans hold %g copies of a filter", i + 1,
          (double)allocations.watched_bytes / (double)BYTES);
    check_plan(jobs[i], plans[i]);
  }
  for (size_t i = 0; i < COUNT_OF(jobs); i++) lw_plan_destroy(plans[i]);
  CHECK(allocations.watched_bytes == 0, "a cache holds what no plan does");
  lw_cache_destroy(options.cache);
  CHECK(allocations.made == allocations.released, "a cache leaked");
  free_job(&first);
  free_job(&second);
  free_job(&other);
}

int main(void) {
  lw_cache_destroy(NULL);
  for (lw_isa isa = LW_ISA_SCALAR; lw_isa_name(isa); isa++) {
    if (lw_isa_is_supported(isa)) check_results(isa);
  }
  CHECK(allocations.made == allocations.released, "plans that outlive their cache leak");
  for (int form = 0; form < 4; form++) check_memory(form & 1 ? LW_FLOAT16 : LW_FLOAT32, form & 2);
  return EXIT_SUCCESS;
}
