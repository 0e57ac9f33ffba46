/* Times one layer on lanewise and its peers, which take turns in short slices, and prints the
 * microseconds of each one's best slice as JSON. main.ts passes the arguments. */
#include "cases.h"
#include "entrant.h"
#include "reference.h"

#include <math.h>
#include <time.h>

enum { OP = 1, N, H, W, C, OUTPUTS, K, KH, S, D, GROUPS, IS_SAME, MILLISECONDS, ARGUMENTS };
enum { MOST_ENTRANTS = 8, FEWEST_ROUNDS = 5, SLICE_MICROSECONDS = 2000 };

typedef struct {
  lw_plan *plan;
  const void *input;
  void *output;
} our_call;

static void run_ours(void *state) {
  our_call *call = state;
  CHECK(lw_plan_run(call->plan, &call->input, &call->output) == LW_OK, "%s",
        lw_plan_message(call->plan));
}

static entrant *enter_ours(const job *work, const char *name, lw_device device, entrant *next) {
  our_call *call = zeroed(1, sizeof *call);
  void *input = aligned_floats(NULL, work->input.count);
  memcpy(input, work->input.data, work->input.count * element_bytes(work->input.dtype));
  *call = (our_call){plan_job(work, &(lw_plan_options){.device = device}), input,
                     aligned_floats(NULL, work->output_count)};
  run_ours(call);
  *next = (entrant){name, run_ours, call, call->output};
  return next + 1;
}

/* The peers have no result of this layout or type to compare with, so the reference does. */
static entrant *enter_variant(spec call, const char *name, lw_layout layout, lw_dtype dtype,
                              entrant *next) {
  call.window.layout = layout;
  call.dtype = dtype;
  const job work = make_job(&call);
  entrant *end = enter_ours(&work, name, LW_DEVICE_CPU, next);
  exact *expected = reference(&work);
  check_output(&work, expected, ((our_call *)next->state)->output, false, name);
  free(expected);
  return end;
}

static double microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static double time_slice(const entrant *who) {
  who->run(who->state); /* brings back the data that the others pushed out of the cache */
  const double start = microseconds();
  for (int runs = 1;; runs++) {
    who->run(who->state);
    const double elapsed = microseconds() - start;
    if (elapsed >= SLICE_MICROSECONDS) return elapsed / runs;
  }
}

static void check_agreement(const job *work, const entrant *ours, const entrant *peer) {
  const double terms = work->spec.op == AVGPOOL ? 1 : (double)work->filter.count / work->outputs;
  for (size_t i = 0; i < work->output_count; i++) {
    CHECK(fabsf(ours->result[i] - peer->result[i]) <= 1e-5 * terms,
          "%s: output %zu is %g, but %g in %s", work->label, i, ours->result[i], peer->result[i],
          peer->name);
  }
}

int main(int argc, char **argv) {
  CHECK(argc == ARGUMENTS, "run this with `npm run bench:native`");
  int32_t given[ARGUMENTS];
  for (int i = OP; i < ARGUMENTS; i++) given[i] = (int32_t)strtol(argv[i], NULL, 10);
  spec call = plain_spec((operation)given[OP], given[H], given[W], given[C], given[OUTPUTS],
                         given[K], given[S]);
  call.kernel[0] = given[KH];
  call.batch = given[N];
  call.conv.groups = given[GROUPS];
  call.filter_layout = LW_FILTER_OHWI;
  call.window.dilations[0] = call.window.dilations[1] = given[D];
  call.window.padding = given[IS_SAME] ? LW_PADDING_SAME : LW_PADDING_EXPLICIT;
  call.window.clamp = (lw_clamp){has_filter(&call), 0, 6};
  const job work = make_job(&call);

  entrant entrants[MOST_ENTRANTS], *next = enter_ours(&work, "nhwc", LW_DEVICE_CPU, entrants);
#ifdef __APPLE__
  next = enter_ours(&work, "Metal", LW_DEVICE_METAL, next);
#else
  next = enter_onednn(&work, enter_xnnpack(&work, next));
#endif
  for (const entrant *peer = entrants + 1; peer < next; peer++)
    check_agreement(&work, entrants, peer);
  next = enter_variant(call, "nchw", LW_LAYOUT_NCHW, LW_FLOAT32, next);
  next = enter_variant(call, "half", LW_LAYOUT_NHWC, LW_FLOAT16, next);
  const ptrdiff_t count = next - entrants;

  double best[MOST_ENTRANTS] = {0};
  const double end = microseconds() + 1e3 * given[MILLISECONDS];
  for (int round = 0; round < FEWEST_ROUNDS || microseconds() < end; round++) {
    for (int i = 0; i < count; i++)
      best[i] = fmin(round == 0 ? INFINITY : best[i], time_slice(&entrants[i]));
  }
  for (int i = 0; i < count; i++)
    printf("%c[\"%s\", %g]", i ? ',' : '[', entrants[i].name, best[i]);
  puts("]");
  return EXIT_SUCCESS;
}
