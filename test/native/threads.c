/* Threads change no bit of a result: neither a plan's own, nor those that run other plans.
 *
 *   threads ONE_IN
 *
 * With OpenMP, that is the pool. TSan cannot see how OpenMP synchronises, so it gets pthreads. */
#include "cases.h"
#include "check.h"
#include "network.h"

#include <pthread.h>
#include <string.h>

#ifdef _OPENMP
static void parallel_for(void *pool, void (*work)(void *, size_t), void *context, size_t count) {
  ++*(int *)pool;
#pragma omp parallel for num_threads(3)
  for (size_t i = 0; i < count; i++) work(context, i);
}
#else
typedef struct {
  void (*work)(void *, size_t);
  void *context;
  size_t index;
  pthread_t thread;
} share;

static void *take_share(void *argument) {
  const share *own = argument;
  own->work(own->context, own->index);
  return NULL;
}

static void parallel_for(void *pool, void (*work)(void *, size_t), void *context, size_t count) {
  share shares[LW_MOST_THREADS];
  ++*(int *)pool;
  for (size_t i = 0; i < count; i++) {
    shares[i] = (share){.work = work, .context = context, .index = i};
    CHECK(pthread_create(&shares[i].thread, NULL, take_share, &shares[i]) == 0, "no thread");
  }
  for (size_t i = 0; i < count; i++) pthread_join(shares[i].thread, NULL);
}
#endif

static void *run_with(const job *work, const lw_plan_options *options) {
  lw_plan *plan = plan_job(work, options);
  void *output = run_job(work, plan, ENDS_AT_GUARD);
  lw_plan_destroy(plan);
  return output;
}

typedef struct {
  const job *work;
  lw_isa isa;
} lone_run;

static void *run_alone(void *argument) {
  const lone_run *run = argument;
  return run_with(run->work, &(lw_plan_options){.isa = run->isa, .half_arithmetic = true});
}

/* A plan with a pool runs while another thread builds and runs one without. Returns the splits. */
static int compare(const job *work, lw_isa isa, int32_t threads) {
  int splits = 0;
  lone_run run = {work, isa};
  pthread_t other;
  CHECK(pthread_create(&other, NULL, run_alone, &run) == 0, "no thread");
  void *alone, *pooled = run_with(work, &(lw_plan_options){.isa = isa,
                                                           .half_arithmetic = true,
                                                           .threads = threads,
                                                           .parallel_for = parallel_for,
                                                           .pool = &splits});
  pthread_join(other, &alone);
  CHECK(memcmp(alone, pooled, work->output_bytes) == 0, "%s: %s: %d threads change the result",
        lw_isa_name(isa), work->label, threads);
  free(alone);
  free(pooled);
  return splits;
}

static void check_job(const job *work, void *context) {
  static const int32_t thread_counts[] = {2, 3, 8, LW_MOST_THREADS};
  int *splits = context;
  /* No smaller job is worth splitting. */
  if (work->input.count + work->output_count < 8000) return;
  for (lw_isa isa = LW_ISA_SCALAR; lw_isa_name(isa); isa++) {
    if (!lw_isa_is_supported(isa)) continue;
    splits[work->spec.op] += compare(work, isa, thread_counts[(work->spec.seed + isa) % 4]);
  }
}

/* In portable C, where the smallest jobs are worth splitting. Returns the splits. */
static int compare_network(network_op op) {
  int splits = 0;
  void *outputs[2];
  network_job work;
  CHECK(make_network_job(&work, op, (extent){150, op == MEAN ? 600 : 130, 9}, LW_LAYOUT_NHWC,
                         LW_FLOAT32),
        "no job");
  for (int i = 0; i < 2; i++) {
    const lw_plan_options options = {
        .isa = LW_ISA_SCALAR, .threads = 3 * i, .parallel_for = parallel_for, .pool = &splits};
    lw_plan *plan;
    CHECK(try_to_plan_network(&work, &options, &plan) == LW_OK, "%s: no plan", work.label);
    outputs[i] = run_network(&work, plan, ENDS_AT_GUARD);
    lw_plan_destroy(plan);
  }
  CHECK(memcmp(outputs[0], outputs[1], work.output_bytes) == 0, "%s: threads change the result",
        work.label);
  for (int i = 0; i < 2; i++) free(outputs[i]);
  free_network_job(&work);
  return splits;
}

int main(int argc, char **argv) {
  const int32_t one_in = argc > 1 ? (int32_t)strtol(argv[1], NULL, 10) : 0;
  CHECK(one_in > 0, "usage: threads ONE_IN");
  int splits[AVGPOOL + 1] = {0};
  visit_cases(one_in, check_job, splits);
  for (operation op = DWCONV; op <= AVGPOOL; op++) {
    CHECK(splits[op] > 0, "operator %d was never split", op);
    printf("operator %d was split %d times with no change\n", op, splits[op]);
  }
  for (network_op op = ADD; op < NETWORK_OPS; op++)
    CHECK(op == RESHAPE || compare_network(op) > 0, "network operator %d was never split", op);
  return EXIT_SUCCESS;
}
