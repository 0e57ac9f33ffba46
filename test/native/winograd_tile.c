#include "winograd_tile.h"
#include "check.h"
#include "inside.h"
#include "reference.h"

#include <math.h>

const lw_winograd *winograd_tile(int32_t index) {
  return &lw_kernels_for(LW_ISA_SCALAR)->winograd[index];
}

spec winograd_spec(int32_t index, int32_t side, int32_t channels, int32_t outputs) {
  const int32_t kernel = winograd_tile(index)->kernel;
  return (spec){.op = CONV,
                .batch = 1,
                .size = {side, side},
                .channels = channels,
                .kernel = {kernel, kernel},
                .window = {.layout = LW_LAYOUT_NHWC,
                           .strides = {1, 1},
                           .dilations = {1, 1},
                           .padding = LW_PADDING_SAME},
                .outputs = outputs,
                .conv = {.groups = 1, .algorithm = LW_ALGORITHM_WINOGRAD},
                .filter_layout = LW_FILTER_HWIO,
                .has_bias = true};
}

/* As run_job, on a plan that is checked to use that tile. */
static void *run_with_tile(const job *work, lw_isa isa, int32_t index) {
  /* Kernels that offer one tile only, however many times. */
  lw_kernels kernels = *lw_kernels_for(isa);
  lw_winograd tiles[LW_WINOGRAD_TILES];
  for (int i = 0; i < LW_WINOGRAD_TILES; i++) tiles[i] = kernels.winograd[index];
  kernels.winograd = tiles;

  const spec *call = &work->spec;
  const lw_tensor_type type = image_type(call->window.layout, call->dtype, call->batch,
                                         call->size[0], call->size[1], call->channels);
  lw_plan *plan;
  lw_value input, result;
  CHECK(lw_plan_create(&(lw_plan_options){.isa = isa}, &plan) == LW_OK, "%s",
        lw_plan_message(plan));
  use_kernels(plan, &kernels);
  CHECK(lw_plan_input(plan, &type, &input) == LW_OK &&
            add_operator(work, plan, input, &result) == LW_OK &&
            lw_plan_output(plan, result) == LW_OK && lw_plan_finish(plan) == LW_OK,
        "%s: %s", work->label, lw_plan_message(plan));

  const lw_conv *used = winograd_step(plan);
  CHECK(used && used->winograd->outputs == winograd_tile(index)->outputs,
        "%s: tile %d was not used", work->label, index);
  void *output = run_job(work, plan, ENDS_AT_GUARD);
  lw_plan_destroy(plan);
  return output;
}

static void *run_directly(const job *work, lw_isa isa) {
  lw_plan *plan = plan_job(work, &(lw_plan_options){.isa = isa});
  void *output = run_job(work, plan, ENDS_AT_GUARD);
  lw_plan_destroy(plan);
  return output;
}

double check_everywhere(const job *work, int32_t index) {
  const bool is_direct = work->spec.conv.algorithm == LW_ALGORITHM_DIRECT;
  exact *expected = reference(work);
  double worst = 0;
  for (lw_isa isa = LW_ISA_SCALAR; lw_isa_name(isa); isa++) {
    if (!lw_isa_is_supported(isa)) continue;
    char who[64];
    snprintf(who, sizeof who, "%s, tile %d", lw_isa_name(isa), index);
    float *output = is_direct ? run_directly(work, isa) : run_with_tile(work, isa, index);
    check_output(work, expected, output, false, who);
    for (size_t i = 0; i < work->output_count; i++) {
      worst = fmax(worst, fabs(output[i] - expected[i].value) /
                              (is_direct ? expected[i].magnitude : expected[i].reach));
    }
    free(output);
  }
  free(expected);
  return worst;
}
