/* Binds binding/binding.h to a module's exports, and threads to JavaScript's workers. */
#include "binding/binding.h"
#include "kernels/kernels.h"
#include "wasm/export.h"

typedef void work_function(void *context, size_t i);

__attribute__((import_module("js"), import_name("parallelFor"))) void
lw_js_parallel_for(void *pool, work_function *work, void *context, size_t count);

void EXPORT(work)(work_function *function, void *context, size_t i) { function(context, i); }

/* JavaScript has no stack in this memory to keep its lists of words on. */
int32_t *EXPORT(mailbox)(void) {
  static int32_t words[256];
  return words;
}

const char *EXPORT(vocabulary)(lw_vocabulary_list list, int32_t index, int32_t choice) {
  return lw_bind_vocabulary(list, index, choice);
}

void EXPORT(convert)(const void *from, lw_dtype from_dtype, void *to, lw_dtype to_dtype,
                     size_t count) {
  lw_kernels_for(LW_ISA_BEST)->convert(from, from_dtype, to, to_dtype, count);
}

lw_cache *EXPORT(createCache)(void) { return lw_cache_create(); }
void EXPORT(destroyCache)(lw_cache *cache) { lw_cache_destroy(cache); }

lw_blob *EXPORT(createBlob)(size_t bytes, lw_cache *cache) {
  return lw_bind_create_blob(bytes, cache);
}
void *EXPORT(blobData)(const lw_blob *blob) { return lw_blob_data(blob); }
void EXPORT(releaseBlob)(lw_blob *blob) { lw_blob_release(blob); }

lw_plan *EXPORT(createPlan)(int32_t threads, uint32_t skipped_passes, lw_cache *cache,
                            double max_bytes, double max_operations) {
  lw_plan *plan;
  lw_plan_create(&(lw_plan_options){.threads = threads,
                                    .parallel_for = lw_js_parallel_for,
                                    .skipped_passes = skipped_passes,
                                    .cache = cache,
                                    .max_bytes = max_bytes,
                                    .max_operations = max_operations},
                 &plan);
  return plan;
}

void EXPORT(destroyPlan)(lw_plan *plan) { lw_plan_destroy(plan); }
const char *EXPORT(message)(const lw_plan *plan) { return lw_plan_message(plan); }

lw_outcome EXPORT(addTensor)(lw_plan *plan, const int32_t *type, lw_blob *blob) {
  return lw_bind_add_tensor(plan, type, blob);
}
lw_outcome EXPORT(addNode)(lw_plan *plan, const int32_t *call, lw_value *results) {
  return lw_bind_add_node(plan, call, results);
}
void EXPORT(describe)(lw_plan *plan, lw_value value, int32_t *type) {
  lw_bind_describe(plan, value, type);
}
lw_outcome EXPORT(evaluate)(lw_plan *plan, lw_value value, lw_blob **blob) {
  return lw_bind_evaluate(plan, value, blob);
}
lw_outcome EXPORT(addOutput)(lw_plan *plan, lw_value value) {
  return -(lw_outcome)lw_plan_output(plan, value);
}
double EXPORT(operations)(const lw_plan *plan) { return lw_bind_operations(plan); }
lw_outcome EXPORT(finish)(lw_plan *plan) { return -(lw_outcome)lw_plan_finish(plan); }

lw_outcome EXPORT(run)(lw_plan *plan, void *const *ports) { return lw_bind_run(plan, ports); }
const char *EXPORT(stepName)(const lw_plan *plan, int32_t step) {
  return lw_bind_step_name(plan, step);
}
lw_value EXPORT(stepResult)(const lw_plan *plan, int32_t step) {
  return lw_bind_step_result(plan, step);
}
void EXPORT(runStep)(const lw_plan *plan, int32_t step, void *const *ports) {
  lw_bind_run_step(plan, step, ports);
}
