/* Padding. The input is copied to the inside, and then each axis in turn gets its two margins,
 * across all that has been written so far. */
#include "cpu/copy/copy.h"
#include "cpu/operators.h"
#include "graph/parts.h"

/* Writes `to` along the axis, from index `from` on in steps of `direction`, or else with the fill.
 */
static lw_status copy_margin(const lw_lowering *job, const lw_copy *written, int32_t axis,
                             lw_range to, int32_t from, int32_t direction) {
  const int32_t step = lw_step_along(written->to, axis);
  lw_copy copy = *written;
  copy.walk.dimensions[axis] = (lw_dimension){lw_length(to), {step, step * direction}};
  copy.to_offset += to.begin * step;
  copy.from_offset = written->to_offset + from * step;
  if (job->node->attributes->border == LW_BORDER_CONSTANT) {
    copy.from = job->node->inputs[1];
    copy.from_offset = 0;
    for (int32_t i = 0; i < copy.walk.rank; i++) copy.walk.dimensions[i].step[LW_SOURCE] = 0;
  }
  return lw_add_copy(job, &copy);
}

/* A mirror image and the inside make one period between them. Longer margins then repeat as many
 * whole periods as there are, so the steps grow only with the logarithm of the margin. */
static lw_status pad_axis(const lw_lowering *job, const lw_copy *written, int32_t axis,
                          lw_range done) {
  const lw_border border = job->node->attributes->border;
  const int32_t size = written->to->type.shape[axis], inside = lw_length(done);
  if (border == LW_BORDER_CONSTANT || border == LW_BORDER_EDGE || inside <= 1) {
    LW_TRY(copy_margin(job, written, axis, (lw_range){0, done.begin}, done.begin, 0));
    return copy_margin(job, written, axis, (lw_range){done.end, size}, done.end - 1, 0);
  }
  const int32_t skipped = border == LW_BORDER_REFLECT,
                mirrored = border == LW_BORDER_WRAP ? 0 : inside - skipped;
  const int32_t before = lw_min(done.begin, mirrored), after = lw_min(size - done.end, mirrored);
  LW_TRY(copy_margin(job, written, axis, (lw_range){done.begin - before, done.begin},
                     done.begin + skipped + before - 1, -1));
  LW_TRY(copy_margin(job, written, axis, (lw_range){done.end, done.end + after},
                     done.end - 1 - skipped, -1));
  const int32_t period = mirrored ? 2 * mirrored : inside;
  for (done = (lw_range){done.begin - before, done.end + after}; lw_length(done) < size;) {
    const int32_t reach = lw_length(done) / period * period;
    const lw_range wider = {lw_max(done.begin - reach, 0), lw_min(done.end + reach, size)};
    LW_TRY(copy_margin(job, written, axis, (lw_range){wider.begin, done.begin}, wider.begin + reach,
                       1));
    LW_TRY(copy_margin(job, written, axis, (lw_range){done.end, wider.end}, done.end - reach, 1));
    done = wider;
  }
  return LW_OK;
}

lw_status lw_lower_pad(const lw_lowering *job) {
  const int32_t *before = job->node->attributes->before;
  lw_tensor *from = job->node->inputs[0], *to = job->node->outputs[0];
  lw_copy written = lw_plain_copy(from, to, &from->type);
  for (int32_t axis = 0; axis < to->type.rank; axis++)
    written.to_offset += before[axis] * lw_step_along(to, axis);
  LW_TRY(lw_add_copy(job, &written));

  written.from = to;
  lw_set_steps(&written.walk, LW_SOURCE, to);
  for (int32_t axis = to->type.rank - 1; axis >= 0; axis--) {
    written.to_offset -= before[axis] * lw_step_along(to, axis);
    LW_TRY(pad_axis(job, &written, axis,
                    (lw_range){before[axis], before[axis] + from->type.shape[axis]}));
    written.walk.dimensions[axis].size = to->type.shape[axis];
  }
  return LW_OK;
}
