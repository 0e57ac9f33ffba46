#include "graph/layouts.h"
#include "graph/filter.h"

/* Both searches shorten the way as they go, so that building stays linear. */
static lw_tensor *layout_holder(lw_tensor *tensor) {
  for (lw_tensor *next; (next = tensor->kinship.same_layout); tensor = next) {
    if (next->kinship.same_layout) next = tensor->kinship.same_layout = next->kinship.same_layout;
  }
  return tensor;
}

static lw_kinship *family_of(lw_tensor *tensor, lw_tensor **head) {
  for (lw_tensor *next; (next = tensor->kinship.relative); tensor = next) {
    if (next->kinship.relative) next = tensor->kinship.relative = next->kinship.relative;
  }
  if (head) *head = tensor;
  return &tensor->kinship;
}

static bool is_named(lw_layout layout) {
  return layout == LW_LAYOUT_NHWC || layout == LW_LAYOUT_NCHW;
}

lw_layout lw_layout_of(lw_tensor *tensor) {
  const lw_tensor *holder = layout_holder(tensor);
  const bool is_in_doubt = holder->kinship.is_reshaped && family_of(tensor, NULL)->may_be_nchw;
  return holder->type.layout ? holder->type.layout
         : is_in_doubt       ? LW_LAYOUT_UNKNOWN
                             : LW_LAYOUT_DEFAULT;
}

static lw_status check_layouts_agree(const lw_call *call) {
  lw_layout agreed = LW_LAYOUT_DEFAULT;
  for (int32_t i = 0; i < call->count; i++) {
    const lw_layout own = call->inputs[i] ? lw_layout_of(call->inputs[i]) : LW_LAYOUT_DEFAULT;
    if (!is_named(own)) continue;
    if (agreed && own != agreed) return LW_REFUSE(call->report, "the values' layouts differ");
    agreed = own;
  }
  return LW_OK;
}

static bool could_be_nchw(const lw_call *call) {
  return !(call->traits & LW_HAS_FILTER) || lw_filter_fits(call, LW_LAYOUT_NCHW);
}

lw_status lw_settle_layout(const lw_call *call) {
  if (!(call->traits & LW_ON_IMAGES))
    return call->traits & LW_KEEPS_LAYOUT ? check_layouts_agree(call) : LW_OK;
  lw_tensor *image = call->inputs[0];
  const lw_layout own = lw_layout_of(image), named = call->attributes->layout;
  if (image->type.rank != 4 || lw_count(image->type.shape + 1, 3) == 0)
    return LW_REFUSE(call->report, "input shape %T must have the four sizes of an image",
                     &image->type);
  if (named && is_named(own) && named != own) {
    return LW_REFUSE(call->report,
                     "layout '%s' contradicts the input's own layout '%s'; leave the option out",
                     lw_layout_names[named], lw_layout_names[own]);
  }
  if (!named && own == LW_LAYOUT_UNKNOWN && could_be_nchw(call)) {
    return LW_REFUSE(call->report,
                     "the input %T could be in either layout; give %s the option layout: 'nchw' or "
                     "layout: 'nhwc'",
                     &image->type, lw_operators[call->kind].name);
  }
  if (named == LW_LAYOUT_NCHW && family_of(image, NULL)->has_guess) {
    return LW_REFUSE(call->report,
                     "layout 'nchw' puts in doubt an earlier operator, which took a reshaped value "
                     "as NHWC; give that one the option layout too");
  }
  call->attributes->layout = named ? named : is_named(own) ? own : LW_LAYOUT_NHWC;
  return LW_OK;
}

static void join_families(lw_tensor *source, lw_tensor *result) {
  lw_tensor *source_head, *result_head;
  lw_kinship *from = family_of(source, &source_head), *to = family_of(result, &result_head);
  if (from == to) return;
  from->may_be_nchw |= to->may_be_nchw;
  from->has_guess |= to->has_guess;
  to->relative = source_head;
}

/* A constant may serve images of both layouts, so it only passes its own on, and casts no doubt on
 * theirs. */
static void share_layout(lw_tensor *source, lw_tensor *result) {
  lw_tensor *from = layout_holder(source), *to = layout_holder(result);
  const bool is_mere_operand = source->is_constant && !result->is_constant;
  if (is_mere_operand && !is_named(from->type.layout)) return;
  if (from->type.layout && !is_named(to->type.layout)) to->type.layout = from->type.layout;
  if (source->is_constant || from == to) return;
  to->kinship.is_reshaped |= from->kinship.is_reshaped;
  from->kinship.same_layout = to;
}

void lw_record_layouts(const lw_call *call, bool was_named, lw_tensor *result) {
  if (call->traits & LW_ON_IMAGES) {
    lw_tensor *holder = layout_holder(call->inputs[0]);
    if (!was_named && !holder->type.layout && holder->kinship.is_reshaped && could_be_nchw(call))
      family_of(holder, NULL)->has_guess = true;
    holder->type.layout = call->attributes->layout;
  }
  bool has_image = false;
  for (int32_t i = 0; i < (call->traits & LW_ON_IMAGES ? 1 : call->count); i++) {
    lw_tensor *input = call->inputs[i];
    if (!input) continue;
    if (!input->is_constant) {
      family_of(input, NULL)->may_be_nchw |=
          call->kind == LW_OP_TRANSPOSE || lw_layout_of(input) == LW_LAYOUT_NCHW;
      join_families(input, result);
    }
    if (!(call->traits & LW_KEEPS_LAYOUT) || input->type.rank != result->type.rank) continue;
    has_image |= !input->is_constant;
    share_layout(input, result);
  }
  if (result->type.rank != 4 || result->is_constant || has_image) return;
  layout_holder(result)->kinship.is_reshaped = true;
  if (call->kind == LW_OP_TRANSPOSE) result->type.layout = LW_LAYOUT_UNKNOWN;
}
