/* Gives a plan's values their buffers, and runs it as one command buffer.
 *
 * Operators read and write packed tensors. A value also has a dense form, in the caller's layout,
 * if it enters or leaves the plan or is reshaped. Where the two agree, they are one buffer. */
#include "graph/plan.h"
#include "metal/metal.h"
#include "metal/operator.h"
#include "base/memory.h"

#include <string.h>

typedef struct {
  lw_object dense, packed;
  bool needs_dense, needs_packed;
  lw_value last_reader;
  /* A packed form that is not also dense lends its buffer on once it has been read. */
  lw_value lender;     /* the first value in that buffer */
  lw_value busy_until; /* these two are the lender's, for all values in its buffer */
  uint64_t lent_bytes;
} value_buffers;

/* What the plan's arena holds. */
typedef struct {
  lw_object scratch[2];
  value_buffers values[];
} schedule;

lw_status lw_metal_open(lw_plan *plan) {
  plan->options.unfused = true;
  void *pool = objc_autoreleasePoolPush();
  const lw_status status = lw_gpu_open(&plan->report);
  objc_autoreleasePoolPop(pool);
  return status;
}

void lw_metal_close(lw_plan *plan) {
  void *pool = objc_autoreleasePoolPush();
  lw_gpu_drop_buffers(&plan->gpu_buffers, NULL);
  objc_autoreleasePoolPop(pool);
}

/* Only operators made for the CPU have a `run`. A conversion is a step of another of those, which
 * has the name that the caller knows. */
static lw_status check_operators(lw_plan *plan) {
  const char *lacking = NULL;
  for (const lw_node *node = plan->nodes; node < plan->nodes + plan->node_count; node++) {
    if (node->op && node->op->run && (!lacking || strcmp(lacking, "convert") == 0))
      lacking = node->name;
  }
  if (!lacking) return LW_OK;
  return lw_fail(&plan->report, LW_UNSUPPORTED,
                 "Metal has no '%s' operator; build this plan with LW_DEVICE_CPU", lacking);
}

static lw_metal_job packing_job(const lw_tensor_type *type) {
  const int32_t channels = lw_channels(type->shape, type->layout);
  return (lw_metal_job){.threads = (int32_t)lw_count(type->shape, type->rank),
                        .inputs = channels,
                        .input_slices = lw_slices(channels),
                        .plane =
                            type->layout == LW_LAYOUT_NCHW ? type->shape[2] * type->shape[3] : 1};
}

static void find_needs(const lw_plan *plan, value_buffers *values) {
  for (int32_t i = 0; i < plan->output_count; i++)
    values[plan->nodes[plan->outputs[i]].storage].needs_dense = true;
  for (lw_value value = 0; value < plan->node_count; value++) {
    const lw_node *node = &plan->nodes[value];
    values[value].needs_dense |= node->is_input;
    if (!node->op) continue;
    const lw_value source = node->sources[0];
    values[value].needs_packed = values[source].needs_packed = true;
    values[value].last_reader = values[source].last_reader = value;
    values[plan->nodes[source].storage].needs_dense |= !plan->nodes[source].op;
  }
}

/* Finds a value's packed form a place: its dense form, a free buffer, or else a new one. */
static void place_packed(const lw_plan *plan, value_buffers *values, lw_value value) {
  const lw_node *node = &plan->nodes[value];
  const lw_metal_job job = packing_job(&node->type);
  value_buffers *own = &values[value];
  if (job.plane == 1 && job.inputs % 4 == 0) own->packed = values[node->storage].dense;
  if (own->packed) return;

  while (own->lender < value &&
         !(values[own->lender].lent_bytes > 0 && values[own->lender].busy_until < value))
    own->lender++;
  value_buffers *lender = &values[own->lender];
  const uint64_t bytes = (uint64_t)(job.threads / job.inputs) * 4 * (uint64_t)job.input_slices *
                         lw_element_bytes(node->type.dtype);
  if (bytes > lender->lent_bytes) lender->lent_bytes = bytes;
  lender->busy_until = own->last_reader;
}

static lw_status add_buffer(lw_plan *plan, uint64_t bytes, bool is_shared, lw_object *buffer) {
  return lw_gpu_add_buffer(&plan->report, &plan->gpu_buffers, bytes, is_shared, buffer);
}

static lw_status prepare(lw_plan *plan, schedule *made) {
  value_buffers *values = made->values;
  find_needs(plan, values);
  for (lw_value value = 0; value < plan->node_count; value++) {
    const lw_node *node = &plan->nodes[value];
    if (values[value].needs_dense) {
      const size_t bytes = lw_tensor_bytes(&node->type);
      LW_TRY(add_buffer(plan, bytes, true, &values[value].dense));
      if (node->constant) memcpy(lw_mtl_contents(values[value].dense), node->constant, bytes);
    }
    if (!values[value].needs_packed) continue;
    LW_TRY(lw_gpu_compile(&plan->report, node->type.dtype));
    place_packed(plan, values, value);
  }

  for (value_buffers *own = values; own < values + plan->node_count; own++) {
    if (own->lent_bytes > 0) LW_TRY(add_buffer(plan, own->lent_bytes, false, &own->packed));
    if (own->needs_packed && !own->packed) own->packed = values[own->lender].packed;
  }
  for (int i = 0; i < 2 && plan->scratch_bytes > 0; i++)
    LW_TRY(add_buffer(plan, plan->scratch_bytes, false, &made->scratch[i]));
  return LW_OK;
}

lw_status lw_metal_finish(lw_plan *plan) {
  LW_TRY(check_operators(plan));
  const size_t bytes = sizeof(schedule) + (size_t)plan->node_count * sizeof(value_buffers);
  schedule *made = lw_allocate(bytes);
  if (!made) return lw_fail_to_allocate(&plan->report);

  void *pool = objc_autoreleasePoolPush();
  const lw_gpu_buffers *weights = plan->gpu_buffers;
  const lw_status status = prepare(plan, memset(made, 0, bytes));
  if (status == LW_OK) {
    plan->arena = (char *)made;
  } else {
    lw_gpu_drop_buffers(&plan->gpu_buffers, weights);
    lw_release(made);
  }
  objc_autoreleasePoolPop(pool);
  return status;
}

static void encode_value(const lw_gpu_pass *pass, const lw_plan *plan, lw_value value) {
  const schedule *made = (const schedule *)plan->arena;
  const lw_node *node = &plan->nodes[value];
  lw_object packed = made->values[value].packed, dense = made->values[node->storage].dense;
  if (node->op) {
    lw_encode_op(pass, (const lw_metal_op *)node->op, made->values[node->sources[0]].packed, packed,
                 made->scratch);
  }
  if (!packed || !dense || packed == dense) return;
  const lw_metal_job job = packing_job(&node->type);
  if (node->op) {
    lw_gpu_dispatch(pass, LW_SHADER_UNPACK, node->type.dtype, &job,
                    (lw_object[]){packed, dense, NULL});
  } else {
    lw_gpu_dispatch(pass, LW_SHADER_PACK, node->type.dtype, &job,
                    (lw_object[]){dense, packed, NULL});
  }
}

static void *dense_data(const lw_plan *plan, lw_value value) {
  return lw_mtl_contents(((const schedule *)plan->arena)->values[plan->nodes[value].storage].dense);
}

static lw_status run(lw_plan *plan, const void *const *inputs, void *const *outputs) {
  lw_gpu_pass pass;
  LW_TRY(lw_gpu_begin(&plan->report, &pass));
  for (lw_value value = 0; value < plan->node_count; value++) {
    const lw_node *node = &plan->nodes[value];
    if (node->is_input)
      memcpy(dense_data(plan, value), inputs[node->port], lw_tensor_bytes(&node->type));
    encode_value(&pass, plan, value);
  }
  LW_TRY(lw_gpu_end(&plan->report, &pass));
  for (int32_t i = 0; i < plan->output_count; i++) {
    const lw_value value = plan->outputs[i];
    memcpy(outputs[i], dense_data(plan, value), lw_tensor_bytes(&plan->nodes[value].type));
  }
  return LW_OK;
}

lw_status lw_metal_run(lw_plan *plan, const void *const *inputs, void *const *outputs) {
  void *pool = objc_autoreleasePoolPush();
  const lw_status status = run(plan, inputs, outputs);
  objc_autoreleasePoolPop(pool);
  return status;
}
