#include "entrant.h"

#include <dnnl.h>

#define TRY(call) CHECK((call) == dnnl_success, "oneDNN refused %s", #call)

typedef struct {
  dnnl_engine_t engine;
  dnnl_stream_t stream;
  dnnl_primitive_t primitive;
  dnnl_exec_arg_t arguments[4];
  int count;
} call_site;

static void run(void *state) {
  const call_site *site = state;
  TRY(dnnl_primitive_execute(site->primitive, site->stream, site->count, site->arguments));
}

static dnnl_memory_desc_t describe(int rank, const dnnl_dim_t *sizes, dnnl_format_tag_t format) {
  dnnl_memory_desc_t description;
  dnnl_dims_t dims = {0};
  memcpy(dims, sizes, (size_t)rank * sizeof *sizes);
  TRY(dnnl_memory_desc_create_with_tag(&description, rank, dims, dnnl_f32, format));
  return description;
}

static dnnl_memory_t memory_of(const call_site *site, const_dnnl_memory_desc_t layout, void *data) {
  dnnl_memory_t memory;
  TRY(dnnl_memory_create(&memory, layout, site->engine, data ? data : DNNL_MEMORY_ALLOCATE));
  return memory;
}

static void reorder(call_site site, dnnl_memory_t from, dnnl_memory_t to) {
  const_dnnl_memory_desc_t source, target;
  dnnl_primitive_desc_t choice;
  TRY(dnnl_memory_get_memory_desc(from, &source));
  TRY(dnnl_memory_get_memory_desc(to, &target));
  TRY(dnnl_reorder_primitive_desc_create(&choice, source, site.engine, target, site.engine, NULL));
  TRY(dnnl_primitive_create(&site.primitive, choice));
  site.arguments[0] = (dnnl_exec_arg_t){DNNL_ARG_FROM, from};
  site.arguments[1] = (dnnl_exec_arg_t){DNNL_ARG_TO, to};
  site.count = 2;
  run(&site);
}

/* Adds an argument in the layout that the primitive chose, filled from `data` if there is any. */
static dnnl_memory_t add_argument(call_site *site, dnnl_primitive_desc_t choice, int name,
                                  dnnl_memory_desc_t layout, void *data) {
  dnnl_memory_t memory =
      memory_of(site, dnnl_primitive_desc_query_md(choice, dnnl_query_exec_arg_md, name), NULL);
  if (data) reorder(*site, memory_of(site, layout, data), memory);
  site->arguments[site->count++] = (dnnl_exec_arg_t){name, memory};
  return memory;
}

static dnnl_memory_desc_t describe_filter(const job *work, bool lets_choose) {
  const spec *call = &work->spec;
  const dnnl_dims_t dims = {work->groups, work->outputs / work->groups,
                            call->channels / work->groups, call->kernel[0], call->kernel[1]};
  if (work->groups == 1 && call->op == CONV)
    return describe(4, dims + 1, lets_choose ? dnnl_format_tag_any : dnnl_ohwi);
  return describe(5, dims,
                  lets_choose        ? dnnl_format_tag_any
                  : call->op == CONV ? dnnl_gohwi
                                     : dnnl_hwigo);
}

static dnnl_primitive_attr_t clamping(const lw_clamp *clamp) {
  dnnl_primitive_attr_t attributes;
  dnnl_post_ops_t steps;
  TRY(dnnl_primitive_attr_create(&attributes));
  TRY(dnnl_post_ops_create(&steps));
  TRY(dnnl_post_ops_append_eltwise(steps, dnnl_eltwise_clip, clamp->min, clamp->max));
  TRY(dnnl_primitive_attr_set_post_ops(attributes, steps));
  return attributes;
}

static entrant *enter(const job *work, dnnl_format_tag_t format, entrant *next) {
  const spec *call = &work->spec;
  const slide *y = &work->slides[0], *x = &work->slides[1];
  const dnnl_dims_t in = {call->batch, call->channels, call->size[0], call->size[1]};
  const dnnl_dims_t out = {call->batch, work->outputs, y->outputs, x->outputs};
  const dnnl_dims_t kernel = {call->kernel[0], call->kernel[1]};
  const dnnl_dims_t strides = {call->window.strides[0], call->window.strides[1]};
  const dnnl_dims_t gaps = {call->kernel[0] == 1 ? 0 : call->window.dilations[0] - 1,
                            call->window.dilations[1] - 1};
  const dnnl_dims_t before = {y->before, x->before}, after = {y->after, x->after};
  dnnl_memory_desc_t source = describe(4, in, format), bias = describe(1, out + 1, dnnl_x);
  dnnl_memory_desc_t target = describe(4, out, has_filter(call) ? format : dnnl_format_tag_any);
  call_site *site = zeroed(1, sizeof *site);
  TRY(dnnl_engine_create(&site->engine, dnnl_cpu, 0));
  TRY(dnnl_stream_create(&site->stream, site->engine, dnnl_stream_default_flags));

  dnnl_primitive_desc_t choice;
  const dnnl_status_t status =
      has_filter(call)
          ? dnnl_convolution_forward_primitive_desc_create(
                &choice, site->engine, dnnl_forward_inference, dnnl_convolution_auto, source,
                describe_filter(work, true), bias, target, strides, gaps, before, after,
                clamping(&call->window.clamp))
          : dnnl_pooling_forward_primitive_desc_create(
                &choice, site->engine, dnnl_forward_inference,
                call->op == MAXPOOL ? dnnl_pooling_max : dnnl_pooling_avg_exclude_padding, source,
                target, strides, kernel, gaps, before, after, NULL);
  if (status == dnnl_unimplemented) return next;
  TRY(status);
  /* Its reference code, for layouts that it has no kernel for, would only hold the race up. */
  const char *implementation;
  TRY(dnnl_primitive_desc_query(choice, dnnl_query_impl_info_str, 0, (void *)&implementation));
  if (strncmp(implementation, "ref", 3) == 0) return next;

  TRY(dnnl_primitive_create(&site->primitive, choice));
  add_argument(site, choice, DNNL_ARG_SRC, describe(4, in, dnnl_nhwc), work->input.data);
  dnnl_memory_t output = add_argument(site, choice, DNNL_ARG_DST, NULL, NULL);
  if (has_filter(call)) {
    add_argument(site, choice, DNNL_ARG_WEIGHTS, describe_filter(work, false), work->filter.data);
    add_argument(site, choice, DNNL_ARG_BIAS, bias, work->bias.data);
  }
  float *result = aligned_floats(NULL, work->output_count);
  run(site);
  reorder(*site, output, memory_of(site, describe(4, out, dnnl_nhwc), result));
  *next = (entrant){"oneDNN", run, site, result};
  return next + 1;
}

entrant *enter_onednn(const job *work, entrant *next) {
  /* Convolution can choose a layout itself. Pooling cannot. */
  next = enter(work, has_filter(&work->spec) ? dnnl_format_tag_any : dnnl_nchw, next);
  next = enter(work, dnnl_nhwc, next);
  next = enter(work, dnnl_nChw8c, next);
  return enter(work, dnnl_nChw16c, next);
}
