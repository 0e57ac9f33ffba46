/* Builds a graph from a fuzzer's bytes, with sizes up to and past every limit. One that is small
 * enough is also run, and must give the same result in other ways of building it. */
#include "bounds.h"
#include "check.h"
#include "half.h"
#include "heap.h"

#include <string.h>
#include <time.h>

/* Past this, a graph is only built. Below it, no thread's memory may be too large for the heap. */
#define MOST_WORK 4e5
/* Of processor time, which a busy machine does not stretch. An input usually takes a millisecond.
 */
#define MOST_SECONDS 10

typedef struct {
  step steps[MOST_STEPS + 1];
  bounds bounds[MOST_STEPS + 1];
  int32_t count;
  double work;
  void *inputs[MOST_STEPS + 1];
} graph;

/* One buffer for each step that is an output. */
typedef struct {
  void *data[MOST_STEPS + 1];
} results;

static bool traces;

/* Backwards, so that nothing can rely on the order. */
static void serial_for(void *pool, void (*work)(void *, size_t), void *context, size_t count) {
  (void)pool;
  while (count > 0) work(context, --count);
}

static lw_plan_options draw_plan_options(choices *from) {
  lw_plan_options options = {.isa = (lw_isa)below(from, LW_ISA_NEON_HALF),
                             .unfused = one_in(from, 8),
                             .parallel_for = serial_for};
  if (!lw_isa_is_supported(options.isa)) options.isa = LW_ISA_BEST;
  options.threads = one_in(from, 2) ? 1 : 1 + below(from, one_in(from, 8) ? LW_MOST_THREADS : 4);
  if (traces)
    fprintf(stderr, "isa=%s unfused=%d threads=%d\n", lw_isa_name(options.isa), options.unfused,
            options.threads);
  return options;
}

static void free_step(step *call) {
  free_values(call->weights.filter);
  free_values(call->weights.bias);
}

static lw_status take_checked_step(lw_plan *plan, const step *call, const lw_value *values,
                                   lw_value *result) {
  *result = -1;
  const lw_status status = take_step(plan, call, values, result);
  CHECK((status == LW_OK) == (*result >= 0), "a call that failed gave a value");
  return status;
}

/* Keeps the steps that a plan accepts. Returns whether that plan could be finished. */
static bool draw_graph(choices *from, const lw_plan_options *options, graph *net) {
  lw_plan *plan;
  lw_value values[MOST_STEPS + 1] = {0};
  CHECK(lw_plan_create(options, &plan) == LW_OK, "%s", lw_plan_message(plan));
  for (int32_t tries = 1 + below(from, MOST_STEPS); tries >= 0 && net->count < MOST_STEPS;
       tries--) {
    for (int32_t left = draw_steps(from, net->steps, net->count); left > 0; left--) {
      step *call = &net->steps[net->count];
      if (traces) fprintf(stderr, "%d: ", net->count), print_step(call);
      if (take_checked_step(plan, call, values, &values[net->count]) != LW_OK) {
        CHECK(*lw_plan_message(plan), "a refusal has no message");
        if (traces) fprintf(stderr, "   refused: %s\n", lw_plan_message(plan));
        while (left-- > 0) free_step(call + left);
        break;
      }
      for (int32_t i = 0; i <= net->count; i++)
        net->steps[i].result = *lw_plan_type(plan, values[i]);
      CHECK(bytes_of(&call->result) > 0, "a result's shape is empty or past the limit");
      net->bounds[net->count] = bounds_of(net->steps, net->count, net->bounds);
      net->work += net->bounds[net->count++].work;
    }
  }
  for (int32_t i = 0; i < net->count; i++) {
    net->steps[i].is_output |= i == net->count - 1;
    if (net->steps[i].is_output)
      CHECK(lw_plan_output(plan, values[i]) == LW_OK, "%s", lw_plan_message(plan));
  }
  const bool is_finished = lw_plan_finish(plan) == LW_OK;
  CHECK(is_finished || net->count == 0 || net->work * options->threads > MOST_WORK,
        "%g operations need %llu bytes: %s", net->work, (unsigned long long)heap.too_large,
        lw_plan_message(plan));
  lw_plan_destroy(plan);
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

static results build_and_run(const graph *net, const lw_plan_options *options) {
  lw_plan *plan;
  lw_value values[MOST_STEPS + 1] = {0};
  results made = {0};
  void *outputs[MOST_STEPS + 1], **next = outputs;
  heap.asked = 0;
  SUCCEED(lw_plan_create(options, &plan));
  for (int32_t i = 0; i < net->count; i++) {
    const step *call = &net->steps[i];
    SUCCEED(take_checked_step(plan, call, values, &values[i]));
    if (!call->is_output) continue;
    SUCCEED(lw_plan_output(plan, values[i]));
    const size_t bytes = bytes_of(&call->result);
    *next++ = made.data[i] = memset(malloc(bytes), 0xFF, bytes);
  }
  SUCCEED(lw_plan_finish(plan));
  const int32_t asked = heap.asked;
  SUCCEED(lw_plan_run(plan, (const void *const *)net->inputs, outputs));
  CHECK(heap.asked == asked, "running allocated");
  lw_plan_destroy(plan);
  return made;
}

static double element(const void *data, lw_dtype dtype, size_t i) {
  return dtype == LW_FLOAT16 ? half_value(((const uint16_t *)data)[i]) : ((const float *)data)[i];
}

/* Frees `other`. An output that was never written is NaN, which no finite bound holds. */
static void compare(const graph *net, const results *first, results other, bool is_exact,
                    const char *way) {
  for (int32_t at = 0; at < net->count; at++) {
    const lw_tensor_type *type = &net->steps[at].result;
    const bounds bound = net->bounds[at];
    const size_t count = other.data[at] ? count_of(type->shape, type->rank) : 0;
    for (size_t i = 0; i < count && (is_exact || isfinite(bound.difference)); i++) {
      const double a = element(first->data[at], type->dtype, i),
                   b = element(other.data[at], type->dtype, i);
      CHECK(a == b || (is_exact ? isnan(a) && isnan(b) && !isfinite(bound.magnitude)
                                : fabs(a - b) <= bound.difference),
            "element %zu of step %d is %.9g, but %.9g %s", i, at, a, b, way);
    }
    free(other.data[at]);
  }
}

static void check_results(graph *net, const lw_plan_options *options, bool fails_allocations) {
  void **input = net->inputs;
  for (const step *call = net->steps; call < net->steps + net->count; call++) {
    if (call->kind == INPUT)
      *input++ =
          make_values(count_of(call->result.shape, call->result.rank), call->result.dtype, 1);
  }
  results first = build_and_run(net, options);
  for (int32_t left = fails_allocations ? heap.asked : 0; left > 0; left--) {
    heap.refused = left;
    compare(net, &first, build_and_run(net, options), true, "after a failed allocation");
    heap.refused = 0;
  }
  lw_plan_options alone = *options;
  alone.threads = 1;
  if (options->threads > 1) compare(net, &first, build_and_run(net, &alone), true, "on one thread");
  const lw_plan_options plain = {.isa = LW_ISA_SCALAR, .unfused = true};
  compare(net, &first, build_and_run(net, &plain), false, "scalar and unfused");
  for (int32_t i = 0; i < net->count; i++) free(first.data[i]);
  while (input > net->inputs) free_values(*--input);
}

static struct {
  long run, failed_in_turn;
} totals;

static void print_totals(void) {
  fprintf(stderr, "graphs run: %ld, with each allocation failed: %ld\n", totals.run,
          totals.failed_in_turn);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer declares it so */
int LLVMFuzzerInitialize(int *count, char ***arguments) {
  (void)count, (void)arguments;
  traces = getenv("LANEWISE_FUZZ_TRACE");
  return atexit(print_totals);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  choices from = {data, data + size};
  const lw_plan_options options = draw_plan_options(&from);
  const bool wants_failures = one_in(&from, 8);
  const clock_t start = clock();
  graph net = {0};
  if (draw_graph(&from, &options, &net) && net.work <= MOST_WORK) {
    const bool fails_allocations = wants_failures && net.work < MOST_WORK / 50;
    check_results(&net, &options, fails_allocations);
    totals.run++;
    totals.failed_in_turn += fails_allocations;
  }
  for (int32_t i = 0; i < net.count; i++) free_step(&net.steps[i]);
  CHECK(heap.live == 0, "%d blocks leaked", heap.live);
  CHECK(clock() - start < MOST_SECONDS * CLOCKS_PER_SEC,
        "time is out of proportion to %g operations", net.work);
  return 0;
}
