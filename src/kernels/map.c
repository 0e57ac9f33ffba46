/* Elementwise arithmetic and activations. */
#include "kernels/isa.h"

/* e^x = 2^n * e^r, with n the integer nearest x / ln 2. At its ends n spells 0 and infinity. */
static vec exponential(vec x) {
  /* 1.5 * 2^23 rounds to an integer, and 127 is the exponent's bias. */
  const vec shifter = vec_splat(0x1.8p23F + 127);
  x = vec_clamp(x, vec_splat(-88), vec_splat(89));
  const vec shifted = vec_madd(x, vec_splat(1.442695041F), shifter), n = vec_sub(shifted, shifter);
  /* ln 2 in two parts, the first short enough for an exact product. */
  const vec r = vec_madd(n, vec_splat(2.12194440e-4F), vec_madd(n, vec_splat(-0.693359375F), x));
  static const float taylor[] = {1.0F / 120, 1.0F / 24, 1.0F / 6, 1.0F / 2, 1, 1};
  vec series = vec_splat(1.0F / 720);
  UNROLLED
  for (int i = 0; i < 6; i++) series = vec_madd(series, r, vec_splat(taylor[i]));
  return vec_mul(series, from_bits(to_bits(shifted) << 23));
}

typedef struct {
  vec min, max, three, sixth;
} constants;

INLINE vec apply(lw_map_kind kind, vec a, vec b, const constants *the) {
  const vec zero = vec_splat(0), one = vec_splat(1);
  switch (kind) {
  case LW_MAP_ADD:
    return vec_clamp(vec_add(a, b), the->min, the->max);
  case LW_MAP_SUB:
    return vec_clamp(vec_sub(a, b), the->min, the->max);
  case LW_MAP_MUL:
    return vec_clamp(vec_mul(a, b), the->min, the->max);
  case LW_MAP_DIV:
    return vec_div(a, b);
  case LW_MAP_PRELU:
    return vec_madd(vec_min_quick(a, zero), b, vec_max_quick(a, zero));
  case LW_MAP_EXP:
    return exponential(vec_mul(a, b));
  case LW_MAP_SIGMOID:
    return vec_div(one, vec_add(one, exponential(vec_sub(zero, a))));
  case LW_MAP_HARDSWISH:
    a = vec_max_quick(a, vec_sub(zero, the->three));
    return vec_mul(a, vec_mul(vec_add(vec_min_quick(a, the->three), the->three), the->sixth));
  default:
    return vec_clamp(a, the->min, the->max);
  }
}

/* Runs of at least a vector. A side that repeats one value reads it from a vector of copies. */
INLINE void map_runs(lw_map_kind kind, const lw_map *job) {
  const bool is_binary = kind < LW_MAP_COPY;
  constants the = {vec_splat(job->clamp.min), vec_splat(job->clamp.max), vec_splat(3),
                   vec_splat(1.0F / 6)};
  if (kind == LW_MAP_HARDSWISH) {
    KEEP_ORDER(the.three);
    KEEP_ORDER(the.sixth);
  }
  const size_t a_hop = job->repeats[0] ? 0 : sizeof(vec), b_hop = job->repeats[1] ? 0 : sizeof(vec);
  const size_t last = job->length - LANES;
  for (size_t run = 0; run < job->runs; run++) {
    float copies[2][LANES];
    const float *a = lw_from(job->from[0], run * job->from_step[0]);
    const float *b = is_binary ? lw_from(job->from[1], run * job->from_step[1]) : a;
    if (!a_hop) vec_store(copies[0], vec_splat(*a)), a = copies[0];
    if (is_binary && !b_hop) vec_store(copies[1], vec_splat(*b)), b = copies[1];

    /* The last vector may overlap the one before, which may be written over its input. */
    const vec ending = apply(kind, vec_load(a_hop ? a + last : a),
                             is_binary ? vec_load(b_hop ? b + last : b) : vec_splat(0), &the);
    float *to = lw_to(job->to, run * job->to_step), *const end = to + last;
    for (; to < end; to += LANES, a = lw_from(a, a_hop), b = is_binary ? lw_from(b, b_hop) : b) {
      vec_store(to, apply(kind, vec_load(a), is_binary ? vec_load(b) : vec_splat(0), &the));
    }
    vec_store(end, ending);
  }
}

#define DEFINE_MAP(kind)                                                                           \
  static void map_##kind(const lw_map *job) { map_runs(LW_MAP_##kind, job); }
#define LIST_MAP(kind) [LW_MAP_##kind] = map_##kind,
#define EACH_MAP(DO)                                                                               \
  DO(ADD) DO(SUB) DO(MUL) DO(DIV) DO(PRELU) DO(EXP) DO(COPY) DO(SIGMOID) DO(HARDSWISH)
EACH_MAP(DEFINE_MAP)
static void (*const maps[])(const lw_map *) = {EACH_MAP(LIST_MAP)};

/* Runs shorter than a vector are gathered into one longer run, and the results dealt back. */
static void map_short_runs(const lw_map *job) {
  enum { BATCH = 16 * LANES };
  float values[2][BATCH] = {{0}};
  const lw_map batch = {job->kind, job->clamp,      {values[0], values[1]},
                        values[0], .length = BATCH, .runs = 1};
  for (size_t done = 0, runs; done < job->runs; done += runs) {
    runs = job->runs - done < BATCH / job->length ? job->runs - done : BATCH / job->length;
    for (int side = 0; side < (job->kind < LW_MAP_COPY ? 2 : 1); side++) {
      for (size_t i = 0; i < job->length; i++) {
        const float *from =
            lw_from(job->from[side], done * job->from_step[side]) + (job->repeats[side] ? 0 : i);
        lw_copy_runs(&(lw_runs){from, values[side] + i * runs, 1, runs, job->from_step[side],
                                sizeof(float)});
      }
    }
    maps[job->kind](&batch);
    for (size_t i = 0; i < job->length; i++) {
      lw_copy_runs(&(lw_runs){values[0] + i * runs, lw_to(job->to, done * job->to_step) + i, 1,
                              runs, sizeof(float), job->to_step});
    }
  }
}

void lw_map_runs(const lw_map *job) {
  if (job->kind == LW_MAP_COPY && !job->clamp.enabled && !job->repeats[0]) {
    lw_copy_runs(
        &(lw_runs){job->from[0], job->to, job->length, job->runs, job->from_step[0], job->to_step});
  } else if (job->length < LANES) {
    map_short_runs(job);
  } else {
    maps[job->kind](job);
  }
}
