#include "cases.h"
#include "check.h"
#include "random.h"

#include <math.h>

typedef struct {
  uint64_t state;
  int32_t one_in, visited;
  job_visitor *visit;
  void *context;
} walk;

static const int32_t channel_edges[] = {1,  2,  3,  4,  5,  7,  8,  9,   12,  15,  16,  17,  24, 31,
                                        32, 33, 34, 48, 63, 64, 65, 100, 127, 129, 130, 258, 512};

static int32_t between(walk *cases, int32_t least, int32_t most) {
  return random_between(&cases->state, least, most);
}

static bool chance(walk *cases, int32_t one_in) { return between(cases, 1, one_in) == 1; }

/* One of the edges up to 65. */
static int32_t some_channels(walk *cases) { return channel_edges[between(cases, 0, 20)]; }

spec plain_spec(operation op, int32_t height, int32_t width, int32_t channels, int32_t outputs,
                int32_t kernel, int32_t stride) {
  return (spec){.op = op,
                .batch = 1,
                .size = {height, width},
                .channels = channels,
                .kernel = {kernel, kernel},
                .window = {.layout = LW_LAYOUT_NHWC,
                           .strides = {stride, stride},
                           .dilations = {1, 1},
                           .padding = LW_PADDING_SAME},
                .outputs = outputs,
                .conv = {.groups = 1},
                .filter_layout = LW_FILTER_HWIO,
                .has_bias = true};
}

static void visit_call(walk *cases, const spec *call) {
  job work = make_job(call);
  cases->visit(&work, cases->context);
  cases->visited++;
  free_job(&work);
}

/* Draws the options that no sweep is about, and visits the call if its window fits. */
static void offer(walk *cases, spec call) {
  static const lw_clamp clamps[] = {{true, 0, 6}, {true, 0, INFINITY}, {true, -0.3F, 0.7F}};
  call.filter_layout = (lw_filter_layout)between(cases, LW_FILTER_HWIO, LW_FILTER_OHWI);
  call.filter_dtype = chance(cases, 4) ? LW_FLOAT16 : LW_FLOAT32;
  call.bias_dtype = chance(cases, 4) ? LW_FLOAT16 : LW_FLOAT32;
  call.has_bias = !chance(cases, 3);
  call.count_padding = call.op == AVGPOOL && chance(cases, 2);
  if (chance(cases, 4)) call.window.clamp = clamps[between(cases, 0, 2)];
  if (chance(cases, 3)) call.specials = between(cases, 1, 4);
  call.seed = random_word(&cases->state);
  const bool fits = slide_of(&call, 0).outputs > 0 && slide_of(&call, 1).outputs > 0;
  if (fits && call.seed / 3 % (uint32_t)cases->one_in == 0) visit_call(cases, &call);
}

static void offer_in_every_form(walk *cases, spec call) {
  for (int form = 0; form < 4; form++) {
    call.window.layout = form % 2 ? LW_LAYOUT_NCHW : LW_LAYOUT_NHWC;
    call.dtype = form / 2 ? LW_FLOAT16 : LW_FLOAT32;
    offer(cases, call);
  }
}

static void offer_in_one_form(walk *cases, spec call) {
  call.window.layout = chance(cases, 2) ? LW_LAYOUT_NCHW : LW_LAYOUT_NHWC;
  call.dtype = chance(cases, 3) ? LW_FLOAT16 : LW_FLOAT32;
  offer(cases, call);
}

static const operation channelwise[] = {DWCONV, MAXPOOL, AVGPOOL};
static const int32_t windows[][2] = {{2, 2}, {3, 1}, {3, 2}, {5, 1},
                                     {5, 2}, {7, 1}, {7, 2}, {4, 3}};

static void sweep_channels(walk *cases, operation op, const int32_t window[2]) {
  for (size_t i = 0; i < COUNT_OF(channel_edges); i++) {
    const int32_t channels = channel_edges[i];
    offer_in_every_form(cases, plain_spec(op, 3, 5, channels, channels, window[0], window[1]));
  }
}

static void sweep_widths(walk *cases, operation op, const int32_t window[2]) {
  for (int32_t width = 1; width <= 70; width++) {
    for (lw_padding padding = LW_PADDING_EXPLICIT; padding <= LW_PADDING_SAME_LOWER; padding++) {
      const int32_t channels = between(cases, 1, 20);
      spec call = plain_spec(op, window[0] + 1, width, channels, channels, window[0], window[1]);
      call.window.padding = padding;
      offer_in_one_form(cases, call);
    }
  }
}

static void sweep_products(walk *cases) {
  for (size_t i = 0; i < COUNT_OF(channel_edges); i++) {
    const int32_t outputs = channel_edges[i];
    for (int32_t rows = 1; rows <= 13; rows++)
      offer_in_one_form(cases, plain_spec(CONV, 1, rows, between(cases, 1, 9), outputs, 1, 1));
    offer_in_every_form(cases, plain_spec(CONV, 5, 4, outputs, some_channels(cases), 3, 2));
  }
  /* With 256 pixels or more, planes go in the lanes. */
  for (int32_t pixels = 254; pixels <= 322; pixels++) {
    spec call = plain_spec(CONV, 1, pixels, between(cases, 2, 9), between(cases, 1, 14), 1, 1);
    call.window.layout = LW_LAYOUT_NCHW;
    offer(cases, call);
  }
}

static void sweep_winograd(walk *cases) {
  for (int32_t kernel = 3; kernel <= 5; kernel += 2) {
    for (int32_t side = 1; side <= 26; side++) {
      const int32_t inputs = some_channels(cases), outputs = side > 13 ? 17 : some_channels(cases);
      spec call = plain_spec(CONV, side, side + between(cases, 0, 2), inputs, outputs, kernel, 1);
      call.conv.algorithm = LW_ALGORITHM_WINOGRAD;
      offer_in_every_form(cases, call);
      call.texture = PATCHY;
      call.conv.groups = between(cases, 1, 3);
      call.channels *= call.conv.groups;
      call.outputs *= call.conv.groups;
      offer_in_one_form(cases, call);
    }
  }
}

/* Data on which Winograd's tiles would spoil outputs, at sizes where 'auto' takes Winograd. */
static void sweep_textures(walk *cases) {
  for (texture kind = PATCHY; kind <= WHOLE_NUMBERS; kind++) {
    for (int32_t form = 0; form < 4; form++) {
      spec call = plain_spec(CONV, 24, 24, 16, form == 0 ? 8 : 16, form == 3 ? 5 : 3, 1);
      call.texture = kind;
      call.has_bias = form > 1;
      call.conv.algorithm = form == 2 ? LW_ALGORITHM_WINOGRAD : LW_ALGORITHM_AUTO;
      call.seed = random_word(&cases->state);
      visit_call(cases, &call);
    }
  }
  /* Several blocks, several batches of redone outputs, and sums in ragged parts. */
  static const int32_t sizes[][3] = {{70, 12, 20}, {13, 131, 70}, {5, 530, 37}};
  for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
    const int32_t *size = sizes[i / 2];
    spec call = plain_spec(CONV, size[0], size[0] + 1, size[1], size[2], i % 2 ? 5 : 3, 1);
    call.texture = PATCHY;
    call.conv.algorithm = LW_ALGORITHM_WINOGRAD;
    offer_in_one_form(cases, call);
  }
}

/* Tensors of several blocks, and sums of several parts. */
static void sweep_large(walk *cases) {
  /* Height, width, channels, kernel and stride. The last few windows cover their image. */
  static const int32_t sizes[][5] = {
      {150, 170, 1, 3, 1},   {130, 140, 3, 5, 2},      {2, 9000, 2, 3, 1},     {3000, 3, 5, 3, 2},
      {60, 70, 40, 3, 2},    {9, 150, 140, 3, 1},      {3, 4, 2100, 3, 1},     {12, 300, 1, 9, 1},
      {30, 30, 18, 13, 1},   {70, 260, 2, 64, 64},     {7, 7, 530, 7, 7},      {4, 4, 37, 4, 4},
      {24, 24, 520, 24, 24}, {100, 100, 19, 100, 100}, {600, 600, 1, 600, 600}};
  for (size_t i = 0; i < COUNT_OF(sizes) * COUNT_OF(channelwise); i++) {
    const int32_t *size = sizes[i / COUNT_OF(channelwise)];
    offer_in_every_form(cases, plain_spec(channelwise[i % COUNT_OF(channelwise)], size[0], size[1],
                                          size[2], size[2], size[3], size[4]));
  }
  offer_in_every_form(cases, plain_spec(CONV, 50, 61, 16, 24, 3, 1));
  offer_in_every_form(cases, plain_spec(CONV, 7, 7, 96, 140, 3, 1));
  offer_in_every_form(cases, plain_spec(CONV, 90, 80, 3, 20, 7, 2));
  offer_in_every_form(cases, plain_spec(CONV, 60, 70, 24, 40, 1, 1));
  offer_in_every_form(cases, plain_spec(CONV, 4, 5, 700, 200, 1, 1));
}

static void visit_rare_paths(walk *cases) {
  /* Windows that are read in place, whose rows alone are dilated. */
  spec call = plain_spec(CONV, 10, 10, 10, 10, 3, 3);
  call.batch = 2;
  call.kernel[1] = 5;
  call.window.dilations[0] = 3;
  call.window.padding = LW_PADDING_SAME_LOWER;
  visit_call(cases, &call);

  /* Planes narrower than the two vectors that a stride of 2 loads, for 4, 8 and 16 lanes. */
  for (int32_t width = 7; width < 32; width = 2 * width + 1) {
    for (operation op = MAXPOOL; op <= AVGPOOL; op++) {
      call = plain_spec(op, 2, width, 3, 3, 2, 2);
      call.window.layout = LW_LAYOUT_NCHW;
      visit_call(cases, &call);
    }
  }
}

static void draw_window(walk *cases, spec *call) {
  lw_window_options *window = &call->window;
  window->padding = chance(cases, 2) ? LW_PADDING_EXPLICIT : (lw_padding)between(cases, 1, 2);
  for (int axis = 0; axis < 2; axis++) {
    if (chance(cases, 3)) call->kernel[axis] = between(cases, 1, 8);
    if (chance(cases, 4)) window->strides[axis] = between(cases, 1, 4);
    if (chance(cases, 5)) window->dilations[axis] = between(cases, 2, 4);
    if (window->padding != LW_PADDING_EXPLICIT) continue;
    const int32_t most = chance(cases, 4) ? 9 : 1;
    window->pad_before[axis] = between(cases, 0, most);
    window->pad_after[axis] = between(cases, 0, most);
  }
  call->ceil = !has_filter(call) && chance(cases, 3);
}

static void draw_case(walk *cases) {
  const operation op = (operation)between(cases, DWCONV, AVGPOOL);
  const int32_t *window = windows[between(cases, 0, (int32_t)COUNT_OF(windows) - 1)];
  const int32_t height = between(cases, 1, 12), channels = some_channels(cases);
  spec call = plain_spec(op, height, between(cases, 1, op == CONV ? 12 : 40), channels, channels,
                         window[0], window[1]);
  if (chance(cases, 4)) call.batch = between(cases, 2, 3);
  if (op == DWCONV && chance(cases, 3)) call.outputs *= between(cases, 2, channels > 4 ? 3 : 40);
  if (op == CONV) {
    call.conv.groups = chance(cases, 3) ? between(cases, 2, 9) : 1;
    call.conv.algorithm = chance(cases, 3) ? LW_ALGORITHM_DIRECT : LW_ALGORITHM_AUTO;
    call.conv.runs_once = chance(cases, 4);
    call.channels = call.conv.groups * between(cases, 1, call.conv.groups > 1 ? 5 : 20);
    call.outputs = call.conv.groups * (call.conv.groups > 1 ? between(cases, 1, 18) : channels);
  }
  draw_window(cases, &call);
  offer_in_one_form(cases, call);
}

int32_t visit_cases(int32_t one_in, job_visitor *visit, void *context) {
  walk cases = {20270, one_in, 0, visit, context};
  for (size_t op = 0; op < COUNT_OF(channelwise); op++) {
    for (size_t window = 0; window < COUNT_OF(windows); window++) {
      sweep_channels(&cases, channelwise[op], windows[window]);
      sweep_widths(&cases, channelwise[op], windows[window]);
    }
  }
  sweep_products(&cases);
  sweep_winograd(&cases);
  sweep_textures(&cases);
  sweep_large(&cases);
  visit_rare_paths(&cases);
  for (int32_t i = 0; i < 4000; i++) draw_case(&cases);
  return cases.visited;
}
