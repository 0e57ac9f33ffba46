/* The one interface to JavaScript, for the WebAssembly module and for a Node add-on to bind. All
 * that crosses it is handles, numbers and lists of 32-bit words, so JavaScript knows no struct and
 * no enum. js/lib/exports.ts declares the same functions. The caller is trusted to pass sound
 * handles.
 *
 * An outcome is what was asked for, or minus an lw_status; then lw_plan_message says why. */
#ifndef LW_BINDING_H
#define LW_BINDING_H

#include "base/blob.h"

typedef int32_t lw_outcome;

typedef enum {
  LW_OPERATOR_NAMES,
  LW_PASS_NAMES,
  LW_ATTRIBUTE_NAMES,
  LW_ATTRIBUTE_FORMS,   /* "floats" or "integers" */
  LW_ATTRIBUTE_CHOICES, /* the name of value `choice` of an attribute */
} lw_vocabulary_list;

/* A name's place in its list is its number. NULL just past the end. */
const char *lw_bind_vocabulary(lw_vocabulary_list list, int32_t index, int32_t choice);

/* Sets attributes from records of (attribute, count, values...), which end with LW_ABSENT. Floats
 * travel as their bits. False if an attribute cannot hold that many. */
bool lw_bind_attributes(const int32_t *words, lw_attributes *attributes);

/* For the caller to fill. One that several plans will share is given their cache, and is then not
 * hashed. NULL if memory is short. */
lw_blob *lw_bind_create_blob(size_t bytes, lw_cache *cache);

/* `type` is (dtype, layout, rank, sizes...). It is an input unless there is a blob. Gives the
 * value. */
lw_outcome lw_bind_add_tensor(lw_plan *plan, const int32_t *type, lw_blob *blob);

/* `call` is (operator, count, inputs...) and then attributes. Gives the count of `results`, which
 * may lie where `call` does. */
lw_outcome lw_bind_add_node(lw_plan *plan, const int32_t *call, lw_value *results);

/* Writes (dtype, layout, whether it is a constant, rank, sizes...) of a value or a step's result.
 */
void lw_bind_describe(lw_plan *plan, lw_value value, int32_t *type);

/* Computes a constant, and gives a reference to its blob. */
lw_outcome lw_bind_evaluate(lw_plan *plan, lw_value value, lw_blob **blob);

double lw_bind_operations(const lw_plan *plan);

/* `ports` has the inputs' buffers and then the outputs'. */
lw_outcome lw_bind_run(lw_plan *plan, void *const *ports);

/* For profiling on the CPU. Steps count from 0, and the name is NULL past the last. */
const char *lw_bind_step_name(const lw_plan *plan, int32_t step);
lw_value lw_bind_step_result(const lw_plan *plan, int32_t step);
void lw_bind_run_step(const lw_plan *plan, int32_t step, void *const *ports);

#endif
