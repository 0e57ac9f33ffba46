/* Gives a graph's tensors their buffers, and runs it as one command buffer.
 *
 * Operators read and write packed tensors. A tensor also has a dense form, in the caller's layout,
 * if it enters or leaves the plan or is reshaped. Where the two agree, they are one buffer. */
#include "graph/backend.h"
#include "graph/constants.h"
#include "metal/operator.h"

#include <string.h>

typedef struct tensor_buffers tensor_buffers;
struct tensor_buffers {
  const lw_tensor *tensor;
  lw_object dense, packed;
  bool needs_dense, is_packed; /* the second once it has been, in the order of the steps */
  lw_layout layout;            /* that operators read it in, if any does */
  int32_t last_reader;
  /* A packed form that is not also dense lends its buffer on once it has been read. */
  tensor_buffers *lender, *next_lender;
  int32_t busy_until; /* these two are the lender's, for all tensors in its buffer */
  uint64_t lent_bytes;
};

typedef struct {
  lw_metal_op op;
  tensor_buffers *input, *output;
  bool packs_input;
} step;

typedef struct {
  const lw_kernels *kernels;
  lw_gpu_buffers *buffers;
  lw_object scratch[2];
  tensor_buffers *tensors; /* by id */
  step *steps;
  int32_t step_count;
} schedule;

static lw_status open_device(lw_graph *graph, const lw_plan_options *options, void **state) {
  schedule *made = *state = lw_take(graph, &graph->lasting, sizeof *made);
  if (!made) return lw_take_status(graph);
  made->kernels = lw_kernels_for(options->isa);
  void *pool = objc_autoreleasePoolPush();
  const lw_status status = lw_gpu_open(graph->report);
  objc_autoreleasePoolPop(pool);
  return status;
}

static void drop_buffers(void *state) {
  void *pool = objc_autoreleasePoolPush();
  lw_gpu_drop_buffers(&((schedule *)state)->buffers, NULL);
  objc_autoreleasePoolPop(pool);
}

static bool has_shader(lw_operator kind) {
  return kind == LW_OP_CONV || kind == LW_OP_DWCONV || kind == LW_OP_DENSE ||
         kind == LW_OP_MAXPOOL || kind == LW_OP_AVGPOOL;
}

/* A node has the name of the call that it came from, which is the one that the caller knows. */
static lw_status check_operators(const lw_graph *graph) {
  for (int32_t i = 0; i < graph->nodes.count; i++) {
    const lw_node *node = lw_node_at(&graph->nodes, i);
    if (has_shader(node->kind) || node->kind == LW_OP_RESHAPE) continue;
    return lw_fail(graph->report, LW_UNSUPPORTED,
                   "Metal has no '%s' operator; build this plan with LW_DEVICE_CPU", node->name);
  }
  return LW_OK;
}

/* A dense layer reads rows, whatever layout others read its input in. */
static lw_layout layout_of(const lw_node *node) {
  return node->kind == LW_OP_DENSE ? LW_LAYOUT_NHWC : node->attributes->layout;
}

static lw_metal_job packing_job(const tensor_buffers *own) {
  const lw_tensor_type *type = &own->tensor->type;
  const bool is_planar = own->layout == LW_LAYOUT_NCHW;
  const int32_t channels = is_planar ? type->shape[1] : lw_width(type);
  return (lw_metal_job){.threads = lw_elements(type),
                        .inputs = channels,
                        .input_slices = lw_slices(channels),
                        .plane = is_planar ? type->shape[2] * type->shape[3] : 1};
}

static tensor_buffers *buffers_of(const schedule *made, const lw_tensor *tensor) {
  made->tensors[tensor->id].tensor = tensor;
  return &made->tensors[tensor->id];
}

static tensor_buffers *owner_of(const schedule *made, const lw_tensor *tensor) {
  return buffers_of(made, lw_home_of(tensor).owner);
}

/* The packed form that a step reads. One in a second layout goes through the dense form. */
static tensor_buffers *take_input(lw_graph *graph, const schedule *made, const lw_node *node) {
  tensor_buffers *own = buffers_of(made, node->inputs[0]);
  if (own->layout && own->layout != layout_of(node)) {
    own = lw_take(graph, &graph->lasting, sizeof *own);
    if (!own) return NULL;
    own->tensor = node->inputs[0];
  }
  own->layout = layout_of(node);
  return own;
}

static lw_status list_steps(lw_graph *graph, schedule *made) {
  const lw_metal_request request = {graph, made->kernels, &made->buffers};
  for (int32_t i = 0; i < graph->nodes.count; i++) {
    const lw_node *node = lw_node_at(&graph->nodes, i);
    if (node->kind == LW_OP_RESHAPE) lw_share_memory(node->outputs[0], node->inputs[0]);
    if (node->kind == LW_OP_RESHAPE || lw_elements(&node->outputs[0]->type) == 0) continue;
    step *next = &made->steps[made->step_count];
    next->input = take_input(graph, made, node);
    if (!next->input) return graph->status;
    next->output = buffers_of(made, node->outputs[0]);
    next->packs_input = !next->input->is_packed;
    owner_of(made, node->inputs[0])->needs_dense |= next->packs_input;
    next->output->layout = layout_of(node);
    next->input->is_packed = next->output->is_packed = true;
    next->input->last_reader = next->output->last_reader = made->step_count++;
    LW_TRY(lw_gpu_compile(graph->report, node->inputs[0]->type.dtype));
    LW_TRY(lw_make_metal_op(&request, node, &next->op));
  }
  return LW_OK;
}

static lw_status add_dense_buffers(lw_graph *graph, schedule *made) {
  for (int32_t i = 0; i < graph->inputs.count; i++)
    owner_of(made, lw_tensor_at(&graph->inputs, i))->needs_dense = true;
  for (int32_t i = 0; i < graph->outputs.count; i++)
    owner_of(made, lw_tensor_at(&graph->outputs, i))->needs_dense = true;
  for (int32_t id = 0; id < graph->tensors.count; id++) {
    lw_tensor *tensor = lw_tensor_at(&graph->tensors, id);
    tensor_buffers *own = &made->tensors[id];
    if (!own->needs_dense) continue;
    const size_t bytes = lw_tensor_bytes(&tensor->type);
    const void *data = tensor->is_folded ? lw_evaluate(graph, tensor) : NULL;
    LW_TRY(graph->status);
    LW_TRY(
        lw_gpu_add_buffer(graph->report, &made->buffers, bytes > 0 ? bytes : 1, true, &own->dense));
    if (data) memcpy(lw_mtl_contents(own->dense), data, bytes);
  }
  return LW_OK;
}

/* Finds a packed form a place: its dense form, a free buffer, or else a new one. */
static void place_packed(const schedule *made, tensor_buffers **lenders, tensor_buffers *own,
                         int32_t now) {
  const lw_metal_job job = packing_job(own);
  if (job.plane == 1 && job.inputs % 4 == 0) own->packed = owner_of(made, own->tensor)->dense;
  if (own->packed) return;

  while (*lenders && (*lenders)->busy_until >= now) lenders = &(*lenders)->next_lender;
  if (!*lenders) *lenders = own;
  tensor_buffers *lender = own->lender = *lenders;
  const uint64_t bytes = (uint64_t)(job.threads / job.inputs) * 4 * (uint64_t)job.input_slices *
                         lw_element_bytes(own->tensor->type.dtype);
  if (bytes > lender->lent_bytes) lender->lent_bytes = bytes;
  lender->busy_until = own->last_reader;
}

static lw_status add_packed_buffers(lw_graph *graph, schedule *made) {
  tensor_buffers *lenders = NULL;
  uint64_t scratch_bytes = 0;
  for (int32_t now = 0; now < made->step_count; now++) {
    const step *own = &made->steps[now];
    if (own->packs_input) place_packed(made, &lenders, own->input, now);
    place_packed(made, &lenders, own->output, now);
    if (own->op.scratch_bytes > scratch_bytes) scratch_bytes = own->op.scratch_bytes;
  }
  for (tensor_buffers *lender = lenders; lender; lender = lender->next_lender)
    LW_TRY(lw_gpu_add_buffer(graph->report, &made->buffers, lender->lent_bytes, false,
                             &lender->packed));
  for (const step *own = made->steps; own < made->steps + made->step_count; own++) {
    if (own->input->lender) own->input->packed = own->input->lender->packed;
    if (own->output->lender) own->output->packed = own->output->lender->packed;
  }
  for (int i = 0; i < 2 && scratch_bytes > 0; i++)
    LW_TRY(
        lw_gpu_add_buffer(graph->report, &made->buffers, scratch_bytes, false, &made->scratch[i]));
  return LW_OK;
}

static lw_status prepare(lw_graph *graph, schedule *made) {
  LW_TRY(check_operators(graph));
  made->tensors =
      lw_take(graph, &graph->lasting, (size_t)graph->tensors.count * sizeof *made->tensors);
  made->steps = lw_take(graph, &graph->lasting, (size_t)graph->nodes.count * sizeof *made->steps);
  made->step_count = 0;
  LW_TRY(graph->status);
  LW_TRY(list_steps(graph, made));
  LW_TRY(add_dense_buffers(graph, made));
  return add_packed_buffers(graph, made);
}

static lw_status finish(lw_graph *graph, void *state) {
  void *pool = objc_autoreleasePoolPush();
  if (lw_note(graph, prepare(graph, state)) != LW_OK) drop_buffers(state);
  objc_autoreleasePoolPop(pool);
  return lw_take_status(graph);
}

static lw_object dense_buffer(const schedule *made, const lw_tensor *tensor) {
  return made->tensors[lw_home_of(tensor).owner->id].dense;
}

static void repack(const lw_gpu_pass *pass, const schedule *made, const tensor_buffers *own,
                   lw_shader shader) {
  lw_object dense = dense_buffer(made, own->tensor);
  if (!dense || dense == own->packed) return;
  const lw_metal_job job = packing_job(own);
  const bool packs = shader == LW_SHADER_PACK;
  lw_gpu_dispatch(pass, shader, own->tensor->type.dtype, &job,
                  (lw_object[]){packs ? dense : own->packed, packs ? own->packed : dense, NULL});
}

static lw_status encode_and_wait(const lw_graph *graph, const schedule *made,
                                 const void *const *inputs, void *const *outputs) {
  lw_gpu_pass pass;
  LW_TRY(lw_gpu_begin(graph->report, &pass));
  for (int32_t i = 0; i < graph->inputs.count; i++) {
    const lw_tensor *input = lw_tensor_at(&graph->inputs, i);
    memcpy(lw_mtl_contents(dense_buffer(made, input)), inputs[i], lw_tensor_bytes(&input->type));
  }
  for (const step *own = made->steps; own < made->steps + made->step_count; own++) {
    if (own->packs_input) repack(&pass, made, own->input, LW_SHADER_PACK);
    lw_encode_op(&pass, &own->op, own->input->packed, own->output->packed, made->scratch);
    repack(&pass, made, own->output, LW_SHADER_UNPACK);
  }
  LW_TRY(lw_gpu_end(graph->report, &pass));
  for (int32_t i = 0; i < graph->outputs.count; i++) {
    const lw_tensor *output = lw_tensor_at(&graph->outputs, i);
    memcpy(outputs[i], lw_mtl_contents(dense_buffer(made, output)), lw_tensor_bytes(&output->type));
  }
  return LW_OK;
}

static lw_status run(const lw_graph *graph, void *state, const void *const *inputs,
                     void *const *outputs) {
  void *pool = objc_autoreleasePoolPush();
  const lw_status status = encode_and_wait(graph, state, inputs, outputs);
  objc_autoreleasePoolPop(pool);
  return status;
}

/* These leave only nodes that it has shaders for, where there were only such. */
#define USED_PASSES                                                                                \
  (1U << LW_PASS_FOLD_CONSTANTS | 1U << LW_PASS_FOLD_SCALES | 1U << LW_PASS_FOLD_PADDING)

const lw_backend lw_metal_backend = {open_device, ~USED_PASSES, finish, run, drop_buffers};
