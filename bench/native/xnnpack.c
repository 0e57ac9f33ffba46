#include "entrant.h"

#include <math.h>
#include <xnnpack.h>

#define TRY(call) CHECK((call) == xnn_status_success, "XNNPACK refused %s", work->label)

static void run(void *op) { xnn_run_operator(op, NULL); }

/* XNNPACK's NCHW operators are for sparse networks and ARM, so NHWC is its best layout. */
entrant *enter_xnnpack(const job *work, entrant *next) {
  const spec *call = &work->spec;
  const uint32_t top = (uint32_t)work->slides[0].before, bottom = (uint32_t)work->slides[0].after;
  const uint32_t left = (uint32_t)work->slides[1].before, right = (uint32_t)work->slides[1].after;
  const uint32_t kh = (uint32_t)call->kernel[0], k = (uint32_t)call->kernel[1],
                 s = (uint32_t)call->window.strides[0];
  const uint32_t d = (uint32_t)call->window.dilations[0], groups = (uint32_t)work->groups;
  const size_t n = (size_t)call->batch, h = (size_t)call->size[0], w = (size_t)call->size[1];
  const size_t c = (size_t)call->channels, outputs = (size_t)work->outputs;
  const float *input = aligned_floats(work->input.data, work->input.count);
  float *output = aligned_floats(NULL, work->output_count);
  xnn_operator_t op;
  TRY(xnn_initialize(NULL));
  if (call->op == MAXPOOL) {
    TRY(xnn_create_max_pooling2d_nhwc_f32(top, right, bottom, left, kh, k, h == 1 ? 1 : s, s, d, d,
                                          c, c, c, -INFINITY, INFINITY, 0, &op));
    TRY(xnn_setup_max_pooling2d_nhwc_f32(op, n, h, w, input, output, NULL));
  } else if (call->op == AVGPOOL) {
    if (d > 1) return next;
    TRY(xnn_create_average_pooling2d_nhwc_f32(top, right, bottom, left, kh, k, h == 1 ? 1 : s, s, c,
                                              c, c, -INFINITY, INFINITY, 0, &op));
    TRY(xnn_setup_average_pooling2d_nhwc_f32(op, n, h, w, input, output, NULL));
  } else {
    TRY(xnn_create_convolution2d_nhwc_f32(
        top, right, bottom, left, kh, k, s, s, d, d, groups, c / groups, outputs / groups, c,
        outputs, work->filter.data, work->bias.data, call->window.clamp.min, call->window.clamp.max,
        call->op == DWCONV ? XNN_FLAG_DEPTHWISE_CONVOLUTION : 0, &op));
    TRY(xnn_setup_convolution2d_nhwc_f32(op, n, h, w, input, output, NULL));
  }
  run(op);
  *next = (entrant){"XNNPACK", run, op, output};
  return next + 1;
}
