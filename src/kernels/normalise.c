/* Softmax and norms along lines. Both forms of job are cut into strips of vectors: a strip is one
 * line, or a line in each lane. */
#include <float.h>

#include "kernels/curves.h"
#include "kernels/isa.h"

/* What a pass does with x = input - shift. */
typedef enum {
  FIND_LARGEST, /* of the input itself */
  ADD_UP,       /* the same */
  ADD_SQUARES,  /* of x, and x too */
  ADD_POWERS,   /* 2^(x * scale), which is written too unless there is nowhere to */
  WRITE,        /* x * scale + offset */
} pass;

typedef struct {
  vec shift, scale, offset;
  /* A ragged last vector moves back to overlap the one before. Only its fresh lanes count. */
  word_lanes fresh;
  bool overlaps;
  const float *from;
  float *to;
  size_t step, count;
  size_t ending; /* if the strip is one line: bytes to its ragged last vector, or 0 */
  bool is_one_line;
} strip;

typedef struct {
  vec plain, squares;
} totals;

INLINE totals combine(pass kind, totals a, totals b) {
  return (totals){kind == FIND_LARGEST ? vec_max_quick(a.plain, b.plain)
                                       : vec_add(a.plain, b.plain),
                  vec_add(a.squares, b.squares)};
}

INLINE totals visit(pass kind, const strip *the, size_t at) {
  vec x = vec_load(lw_from(the->from, at));
  if (kind >= ADD_SQUARES) x = vec_sub(x, the->shift);
  if (kind == ADD_POWERS)
    x = bounded_exp2(vec_max_quick(vec_mul(x, the->scale), vec_constant(-127)));
  if (kind == WRITE) x = vec_madd(x, the->scale, the->offset);
  if (kind == WRITE || (kind == ADD_POWERS && the->to)) {
    float *const to = lw_to(the->to, at);
    vec_store(to, the->overlaps ? vec_select(the->fresh, x, vec_load(to)) : x);
  }
  return (totals){x, vec_mul(x, x)};
}

/* Visits at least one vector. Cheap passes go in pairs, so that they do not wait for their sums. */
INLINE totals sweep(pass kind, const strip *given, size_t at, size_t count) {
  const strip the = *given;
  totals all = {vec_constant(kind == FIND_LARGEST ? -__builtin_inff() : 0), vec_constant(0)};
  for (; kind != ADD_POWERS && count >= 4; count -= 4, at += 4 * the.step) {
    totals four[4];
    UNROLLED
    for (size_t i = 0; i < 4; i++) four[i] = visit(kind, &the, at + i * the.step);
    const totals first = combine(kind, four[0], four[1]), second = combine(kind, four[2], four[3]);
    all = combine(kind, all, combine(kind, first, second));
  }
  for (; count; count--, at += the.step) all = combine(kind, all, visit(kind, &the, at));
  return (totals){kind == WRITE ? the.offset : all.plain,
                  kind == ADD_SQUARES ? all.squares : the.offset};
}

/* Long strips are added in halves, so that rounding grows only with the logarithm of the length.
 * NOLINTNEXTLINE(misc-no-recursion): it is at most 23 deep. */
static totals sweep_in_halves(pass kind, const strip *the, size_t at, size_t count) {
  enum { LONGEST_SUM = 128 };
  if (count > LONGEST_SUM) {
    const totals first = sweep_in_halves(kind, the, at, count / 2);
    return combine(kind, first,
                   sweep_in_halves(kind, the, at + count / 2 * the->step, count - count / 2));
  }
  switch (kind) {
  case FIND_LARGEST:
    return sweep(FIND_LARGEST, the, at, count);
  case ADD_UP:
    return sweep(ADD_UP, the, at, count);
  case ADD_SQUARES:
    return sweep(ADD_SQUARES, the, at, count);
  case ADD_POWERS:
    return sweep(ADD_POWERS, the, at, count);
  default:
    return sweep(WRITE, the, at, count);
  }
}

/* Gives each lane the totals of its line. */
static totals make_pass(pass kind, strip *the) {
  totals all = sweep_in_halves(kind, the, 0, the->count);
  if (!the->is_one_line) return all;
  if (the->ending) {
    the->overlaps = true;
    totals last = sweep_in_halves(kind, the, the->ending, 1);
    the->overlaps = false;
    if (kind != FIND_LARGEST) {
      last = (totals){vec_keep(the->fresh, last.plain), vec_keep(the->fresh, last.squares)};
    }
    all = combine(kind, all, last);
  }
  for (int lanes = LANES; kind != WRITE && lanes > 1; lanes /= 2) {
    all = combine(kind,
                  (totals){vec_evens(all.plain, all.plain), vec_evens(all.squares, all.squares)},
                  (totals){vec_odds(all.plain, all.plain), vec_odds(all.squares, all.squares)});
  }
  return all;
}

INLINE vec softmax_scale(const lw_line_job *job) {
  return vec_min_quick(vec_splat(job->parameter * LOG2_E), vec_splat(FLT_MAX));
}

/* These two leave the strip ready to be written. */
static void prepare_softmax(const lw_line_job *job, strip *the) {
  float *const to = the->to;
  the->shift = make_pass(FIND_LARGEST, the).plain;
  the->scale = softmax_scale(job);
  if (job->kind == LW_OP_LOG_SOFTMAX) the->to = NULL;
  const vec sum = make_pass(ADD_POWERS, the).plain;
  the->to = to;
  if (job->kind == LW_OP_LOG_SOFTMAX) {
    the->scale = vec_splat(job->parameter);
    the->offset = vec_sub(vec_splat(0), vec_log(sum));
  } else {
    the->from = to;
    the->scale = vec_div(vec_splat(1), sum);
    the->shift = the->offset = vec_splat(0);
  }
}

static void prepare_norm(const lw_line_job *job, strip *the) {
  const vec length = vec_splat((float)job->length), zero = vec_splat(0);
  const bool centres = job->kind == LW_OP_LAYER_NORM;
  the->shift = centres ? vec_div(make_pass(ADD_UP, the).plain, length) : zero;
  const totals centred = make_pass(ADD_SQUARES, the);
  /* What rounding left of the mean matters where the values are nearly equal. */
  const vec left = centres ? vec_div(centred.plain, length) : zero;
  const vec variance =
      vec_max_quick(vec_sub(vec_div(centred.squares, length), vec_mul(left, left)), zero);
  the->scale = vec_div(vec_splat(1), vec_sqrt(vec_add(variance, vec_splat(job->parameter))));
  the->offset = vec_sub(zero, vec_mul(left, the->scale));
}

/* The same arithmetic for adjacent lines that are so short that a call for each pass would cost
 * more than the pass. Takes only whole vectors of lines, and gives their number. */
static size_t softmax_of_few(const lw_line_job *given) {
  const lw_line_job job = *given;
  const size_t end = job.length * job.step;
  const vec scale = softmax_scale(&job), zero = vec_constant(0), one = vec_constant(1);
  size_t line = 0;
  for (; line + LANES <= job.lines; line += LANES) {
    const float *const from = job.from + line;
    float *const to = job.to + line;
    vec largest = vec_load(from), sum = zero;
    for (size_t at = job.step; at < end; at += job.step)
      largest = vec_max_quick(largest, vec_load(lw_from(from, at)));
    const strip powers = {.shift = largest, .scale = scale, .from = from, .to = to};
    for (size_t at = 0; at < end; at += job.step)
      sum = vec_add(sum, visit(ADD_POWERS, &powers, at).plain);
    const vec share = vec_div(one, sum);
    for (size_t at = 0; at < end; at += job.step)
      vec_store(lw_to(to, at), vec_mul(vec_load(lw_to(to, at)), share));
  }
  return line;
}

void lw_normalise(const lw_line_job *job) {
  static const float lane_numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const bool is_one_line = job->step == sizeof(float) && job->length >= LANES;
  const size_t ragged = (is_one_line ? job->length : job->lines) % LANES;
  strip the = {
      .fresh = vec_at_most(vec_splat((float)(LANES - ragged)), vec_load(lane_numbers)),
      .step = is_one_line ? sizeof(vec) : job->step,
      .count = is_one_line ? job->length / LANES : job->length,
      .ending = is_one_line && ragged ? (job->length - LANES) * sizeof(float) : 0,
      .is_one_line = is_one_line,
  };
  const size_t width = is_one_line ? 1 : LANES;
  const bool is_few = job->kind == LW_OP_SOFTMAX && !is_one_line && job->length <= 8;
  for (size_t line = is_few ? softmax_of_few(job) : 0; line < job->lines; line += width) {
    the.overlaps = line + width > job->lines;
    const size_t at = (the.overlaps ? job->lines - width : line) * job->line_step;
    the.from = lw_from(job->from, at);
    the.to = lw_to(job->to, at);
    if (job->kind == LW_OP_SOFTMAX || job->kind == LW_OP_LOG_SOFTMAX) {
      prepare_softmax(job, &the);
    } else {
      prepare_norm(job, &the);
    }
    make_pass(WRITE, &the);
  }
}
