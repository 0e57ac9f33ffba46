/* Builds a graph from a fuzzer's bytes, with sizes up to and past every limit. One that is small
 * enough is also run, and must give the same result in other ways of building it. */
#include "bounds.h"
#include "check.h"
#include "draw.h"
#include "heap.h"

#include <math.h>
#include <string.h>
#include <time.h>

/* Past this, a graph is only built. Below it, no thread's memory may be too large for the heap. */
#define MOST_WORK 4e5
/* Of processor time, which a busy machine does not stretch. An input usually takes milliseconds. */
#define MOST_SECONDS 10

/* One buffer for each value that is an output. */
typedef struct {
  void *data[MOST_VALUES];
} results;

/* How to build and run. */
typedef struct {
  lw_plan_options options;
  bool gives_every_value, runs_by_steps;
} way;

static bool traces;

static struct {
  long run, failed_in_turn, outputs, compared, by_operator[LW_OPERATORS];
} totals;

/* Backwards, so that nothing can rely on the order. */
static void serial_for(void *pool, void (*work)(void *, size_t), void *context, size_t count) {
  (void)pool;
  while (count > 0) work(context, --count);
}

static lw_plan_options draw_plan_options(choices *from) {
  lw_plan_options options = {.isa = (lw_isa)below(from, LW_ISA_NEON_HALF),
                             .parallel_for = serial_for};
  if (!lw_isa_is_supported(options.isa)) options.isa = LW_ISA_BEST;
  options.threads = one_in(from, 2) ? 1 : 1 + below(from, one_in(from, 8) ? LW_MOST_THREADS : 4);
  for (int32_t pass = one_in(from, 3) ? 0 : LW_PASSES; pass < LW_PASSES; pass++)
    options.skipped_passes |= (uint32_t)one_in(from, 3) << pass;
  if (traces)
    fprintf(stderr, "isa=%s skipped_passes=%#x threads=%d\n", lw_isa_name(options.isa),
            options.skipped_passes, options.threads);
  return options;
}

/* Returns whether the plan could be finished. */
static bool draw_and_finish(draft *job, const lw_plan_options *options) {
  network *net = job->net;
  CHECK(lw_plan_create(options, &job->plan) == LW_OK, "%s", lw_plan_message(job->plan));
  draw_network(job);
  for (int32_t i = 0; i < net->value_count; i++) {
    net->values[i].type = type_of(job, i);
    if (!net->values[i].is_output) continue;
    if (traces) fprintf(stderr, "output %d\n", i);
    CHECK(lw_plan_output(job->plan, job->names[i]) == LW_OK, "%s", lw_plan_message(job->plan));
  }
  /* Finishing would do the work on constants. */
  const bool is_finished = job->constant_work <= MOST_WORK && lw_plan_finish(job->plan) == LW_OK;
  CHECK(is_finished || net->value_count == 0 || job->work * options->threads > MOST_WORK,
        "%g operations need %llu bytes: %s", job->work, (unsigned long long)heap.too_large,
        lw_plan_message(job->plan));
  lw_plan_destroy(job->plan);
  return is_finished;
}

/* A call that meets the heap's one refusal must say so, and then work when it is made again. */
#define SUCCEED(call)                                                                              \
  do {                                                                                             \
    const int32_t asked = heap.asked;                                                              \
    lw_status status = (call);                                                                     \
    if (asked < heap.refused && heap.refused <= heap.asked) {                                      \
      CHECK(status == LW_OUT_OF_MEMORY && strstr(lw_plan_message(plan), "memory"),                 \
            "allocation %d failed unreported", heap.refused);                                      \
      status = (call);                                                                             \
    }                                                                                              \
    CHECK(status == LW_OK, "%s: %s", #call, lw_plan_message(plan));                                \
  } while (0)

/* Each run finds other rubbish in its memory, which shows any result that depends on that. */
static results build_and_run(const network *net, void *const *inputs, const way *how) {
  lw_plan *plan;
  lw_value names[MOST_VALUES] = {0};
  results made = {0};
  void *outputs[MOST_VALUES], **next = outputs;
  heap.asked = 0;
  heap.fill = heap.fill == 0xFF ? 0x7B : 0xFF;
  SUCCEED(lw_plan_create(&how->options, &plan));
  for (int32_t i = 0; i < net->step_count; i++) SUCCEED(take_step(plan, &net->steps[i], names));
  for (int32_t i = 0; i < net->value_count; i++) {
    if (!net->values[i].is_output && !how->gives_every_value) continue;
    SUCCEED(lw_plan_output(plan, names[i]));
    const size_t bytes = lw_tensor_bytes(&net->values[i].type);
    *next++ = made.data[i] = memset(malloc(bytes), heap.fill, bytes);
  }
  SUCCEED(lw_plan_finish(plan));
  const int32_t allocations = heap.asked;
  if (!how->runs_by_steps) SUCCEED(lw_plan_run(plan, (const void *const *)inputs, outputs));
  for (lw_value at = 0; how->runs_by_steps && lw_plan_type(plan, at); at++)
    SUCCEED(lw_plan_run_step(plan, at, (const void *const *)inputs, outputs));
  CHECK(heap.asked == allocations, "running allocated");
  lw_plan_destroy(plan);
  return made;
}

static void free_results(const results *made) {
  for (int32_t i = 0; i < MOST_VALUES; i++) free(made->data[i]);
}

/* Frees `other`. With no `differences`, the two must be equal. */
static void compare(const network *net, const results *first, results other,
                    const double *differences, const char *how) {
  for (int32_t at = 0; at < net->value_count; at++) {
    const lw_tensor_type *type = &net->values[at].type;
    const double difference = differences ? differences[at] : 0;
    if (!first->data[at] || !isfinite(difference)) continue;
    totals.compared += differences != NULL;
    for (size_t i = 0; i < (size_t)lw_elements(type); i++) {
      const double a = element(first->data[at], type->dtype, i),
                   b = element(other.data[at], type->dtype, i);
      CHECK(a == b || (isnan(a) && isnan(b)) || fabs(a - b) <= difference,
            "element %zu of value %d is %.9g, but %.9g %s (bound %g)", i, at, a, b, how,
            difference);
    }
  }
  free_results(&other);
}

/* As much of the network as takes inputs of another size, to fill a cache. */
static lw_plan *plan_relative(choices *from, const network *net, const lw_plan_options *options) {
  lw_plan *plan;
  lw_value names[MOST_VALUES];
  lw_plan_options limited = *options;
  limited.max_operations = 4 * MOST_WORK;
  if (one_in(from, 4)) limited.max_bytes = 1 << below(from, 18);
  CHECK(lw_plan_create(&limited, &plan) == LW_OK, "%s", lw_plan_message(plan));
  const int32_t rows = 1 + below(from, 12), columns = 1 + below(from, 12);
  for (int32_t i = 0; i < net->step_count; i++) {
    step call = net->steps[i];
    const lw_tensor_type *type = &net->values[call.first_result].type;
    if (!call.kind && !call.is_constant && type->rank == 4) {
      call.type.shape[lw_dimension_of(type->layout, LW_Y)] = rows;
      call.type.shape[lw_dimension_of(type->layout, LW_X)] = columns;
    }
    if (take_step(plan, &call, names) != LW_OK) break;
    if (call.kind && (i == net->step_count - 1 || one_in(from, 2)))
      lw_plan_output(plan, names[call.first_result]);
  }
  lw_plan_finish(plan);
  return plan;
}

static void check_cache(choices *from, const network *net, void *const *inputs, way how,
                        const results *first) {
  how.options.cache = lw_cache_create();
  lw_plan *relative = plan_relative(from, net, &how.options);
  compare(net, first, build_and_run(net, inputs, &how), NULL, "with a cache");
  if (one_in(from, 2)) {
    heap.refused = 1 + below(from, heap.asked);
    compare(net, first, build_and_run(net, inputs, &how), NULL, "with a cache, after a failure");
    heap.refused = 0;
  }
  lw_cache_destroy(how.options.cache);
  lw_plan_destroy(relative);
}

static void check_results(choices *from, const draft *job, const lw_plan_options *options) {
  const network *net = job->net;
  void *inputs[MOST_STEPS] = {0}, **input = inputs;
  for (const step *call = net->steps; call < net->steps + net->step_count; call++) {
    if (!call->kind && !call->is_constant) *input++ = make_data(call);
    totals.by_operator[call->kind]++;
  }
  const way usual = {.options = *options};
  const results first = build_and_run(net, inputs, &usual);
  const bool fails_allocations = one_in(from, 16) && job->work < MOST_WORK / 40;
  for (int32_t left = fails_allocations ? heap.asked : 0; left > 0; left--) {
    heap.refused = left;
    compare(net, &first, build_and_run(net, inputs, &usual), NULL, "after a failed allocation");
    heap.refused = 0;
  }
  way alone = {.options = *options, .runs_by_steps = true};
  alone.options.threads = 1;
  compare(net, &first, build_and_run(net, inputs, &alone), NULL, "by steps on one thread");
  if (one_in(from, 3)) check_cache(from, net, inputs, usual, &first);

  const way plain = {{.isa = LW_ISA_SCALAR, .unfused = true}, .gives_every_value = true};
  const results every = build_and_run(net, inputs, &plain);
  double differences[MOST_VALUES];
  find_differences(net, every.data, differences);
  compare(net, &first, every, differences, "scalar and unfused");

  for (int32_t i = 0; i < net->value_count; i++) totals.outputs += net->values[i].is_output;
  totals.run++;
  totals.failed_in_turn += fails_allocations;
  free_results(&first);
  while (input > inputs) free_data(*--input);
}

static void print_totals(void) {
  fprintf(stderr, "graphs run: %ld, with each allocation failed: %ld\n", totals.run,
          totals.failed_in_turn);
  fprintf(stderr, "outputs: %ld, compared with unfused scalar code: %ld\noperators never run:",
          totals.outputs, totals.compared);
  for (int kind = LW_OP_NONE + 1; kind < LW_OPERATORS; kind++) {
    if (totals.by_operator[kind] == 0) fprintf(stderr, " %s", lw_operators[kind].name);
  }
  fputc('\n', stderr);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer declares it so */
int LLVMFuzzerInitialize(int *count, char ***arguments) {
  (void)count, (void)arguments;
  traces = getenv("LANEWISE_FUZZ_TRACE");
  return atexit(print_totals);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static network net;
  net.step_count = net.value_count = 0;
  choices from = {data, data + size, lw_mix_bytes(0, data, size)};
  const lw_plan_options options = draw_plan_options(&from);
  const clock_t start = clock();
  draft job = {.from = &from, .net = &net, .traces = traces};
  if (draw_and_finish(&job, &options) && job.work <= MOST_WORK)
    check_results(&from, &job, &options);
  CHECK(heap.live == 0, "%d blocks leaked", heap.live);
  CHECK(clock() - start < MOST_SECONDS * CLOCKS_PER_SEC,
        "time is out of proportion to %g operations", job.work);
  return 0;
}
