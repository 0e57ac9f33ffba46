/* Elementwise operators on floats. A new one is a case in apply_rare; or, if it deserves a loop of
 * its own, a case in apply and an entry in EACH_LOOP. */
#include "kernels/curves.h"
#include "kernels/isa.h"
#include "kernels/wide_math.h"

/* Each operator, its inputs, and whether it is so cheap that the loop's own work counts. */
#define EACH_LOOP(DO)                                                                              \
  DO(ADD, 2, true)                                                                                 \
  DO(SUB, 2, true)                                                                                 \
  DO(MUL, 2, true)                                                                                 \
  DO(DIV, 2, true)                                                                                 \
  DO(MAXIMUM, 2, false)                                                                            \
  DO(MINIMUM, 2, false)                                                                            \
  DO(PRELU, 2, true)                                                                               \
  DO(WHERE, 3, false)                                                                              \
  DO(CLAMP, 1, true)                                                                               \
  DO(HARDSIGMOID, 1, true)                                                                         \
  DO(HARDSWISH, 1, true)                                                                           \
  DO(EXP, 1, false)                                                                                \
  DO(SIGMOID, 1, false)                                                                            \
  DO(TANH, 1, false)                                                                               \
  DO(ERF, 1, false)                                                                                \
  DO(SILU, 1, false)                                                                               \
  DO(GELU, 1, false)                                                                               \
  DO(GELU_TANH, 1, false)

enum { MOST_INPUTS = 3, BATCH = 256 };

INLINE vec negated(vec x) { return from_bits(to_bits(x) ^ to_bits(vec_constant(-0.0F))); }
INLINE word_lanes is_true(vec x) { return ~vec_equal(x, vec_constant(0)); }
INLINE vec truth(word_lanes mask) { return vec_keep(mask, vec_constant(1)); }

/* Floats from 2^23 on are whole, so adding that rounds. */
INLINE vec nearest_whole(vec x) {
  const vec size = vec_abs(x),
            shifter = vec_keep(vec_less(size, vec_splat(0x1p23F)), vec_splat(0x1p23F));
  return vec_copy_sign(vec_sub(vec_add(size, shifter), shifter), x);
}

static vec floor_of(vec x) {
  const vec nearest = nearest_whole(x);
  return vec_sub(nearest, truth(vec_less(x, nearest)));
}

INLINE vec arctangent(vec x) {
  /* (atan(x) / x - 1) / x^2, in x^2 up to 1 */
  static const float terms[] = {-0.33333153F, 0.19993769F,  -0.14211023F, 0.106658794F,
                                -0.07551948F, 0.043208692F, -0.01636595F, 0.0029201885F};
  const vec size = vec_abs(x), one = vec_constant(1);
  const word_lanes is_steep = vec_less(one, size);
  const vec slope = vec_select(is_steep, vec_div(one, size), size), square = vec_mul(slope, slope);
  const vec angle =
      vec_madd(vec_mul(slope, square), polynomial(terms, COUNT_OF(terms), square), slope);
  return vec_copy_sign(vec_select(is_steep, vec_sub(vec_splat(1.57079633F), angle), angle), x);
}

static vec exponential(vec x) { return vec_exp(x); }

/* max(x, 0) + ln(1 + e^-|x|) */
INLINE vec softplus(vec x) {
  const vec small = exponential(negated(vec_abs(x)));
  return vec_add(vec_max_quick(x, vec_constant(0)),
                 twice_atanh(vec_div(small, vec_add(small, vec_constant(2)))));
}

/* tanh(ln(1 + e)) = (e^2 + 2 e) / (e^2 + 2 e + 2) */
INLINE vec mish(vec x) {
  x = vec_max_quick(x, vec_splat(-104));
  const vec e = exponential(vec_min_quick(x, vec_splat(20))), two = vec_constant(2);
  const vec above = vec_mul(e, vec_add(e, two));
  return vec_mul(x, vec_div(above, vec_add(above, two)));
}

static float apply_to_one(lw_operator kind, float a, float b) {
  if (kind == LW_OP_POW) return power_of(a, b);
  if (kind == LW_OP_SIN || kind == LW_OP_COS) return shifted_sine(a, kind == LW_OP_COS ? 0.25F : 0);
  const float rest = remainder_of(a, b);
  if (kind == LW_OP_FMOD) return rest;
  return __builtin_copysignf(rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest, b);
}

static __attribute__((noinline)) vec apply_to_each(lw_operator kind, vec a, vec b) {
  float values[2][LANES];
  vec_store(values[0], a);
  vec_store(values[1], b);
  for (int i = 0; i < LANES; i++) values[0][i] = apply_to_one(kind, values[0][i], values[1][i]);
  return vec_load(values[0]);
}

/* The usual exponents are quick. Which way a lane goes does not depend on the others. */
INLINE vec power(vec base, vec exponent) {
  const word_lanes squares = vec_equal(exponent, vec_constant(2));
  const word_lanes cubes = vec_equal(exponent, vec_splat(3));
  const word_lanes roots = vec_equal(exponent, vec_splat(0.5F)) & vec_less(vec_constant(0), base);
  const word_lanes is_quick = squares | cubes | roots;
  vec result = vec_mul(vec_mul(base, base), vec_select(cubes, base, vec_constant(1)));
  if (vec_any_nan(from_bits(roots))) result = vec_select(roots, vec_sqrt(base), result);
  if (!vec_any_nan(from_bits(~is_quick))) return result;
  return vec_select(is_quick, result, apply_to_each(LW_OP_POW, base, exponent));
}

static __attribute__((noinline)) vec apply_rare(const lw_map *job, vec a, vec b) {
  const vec zero = vec_constant(0);
  switch (job->kind) {
  case LW_OP_FLOOR_DIVIDE:
    return floor_of(vec_div(a, b));
  case LW_OP_POW:
    return power(a, b);
  case LW_OP_ABS:
    return vec_abs(a);
  case LW_OP_NEG:
    return negated(a);
  case LW_OP_SIGN:
    return vec_select(vec_less(zero, vec_abs(a)), vec_copy_sign(vec_constant(1), a), a);
  case LW_OP_CEIL:
    return negated(floor_of(negated(a)));
  case LW_OP_FLOOR:
    return floor_of(a);
  case LW_OP_ROUND:
    return nearest_whole(a);
  case LW_OP_RECIPROCAL:
    return vec_div(vec_constant(1), a);
  case LW_OP_SQRT:
    return vec_sqrt(a);
  case LW_OP_LOG:
    return vec_log(a);
  case LW_OP_ATAN:
    return arctangent(a);
  case LW_OP_ELU: {
    const vec below = bounded_expm1(1, vec_clamp(a, vec_splat(-32), zero));
    return vec_select(vec_less(a, zero), vec_mul(below, vec_splat(job->alpha)), a);
  }
  case LW_OP_SOFTPLUS:
    return softplus(a);
  case LW_OP_MISH:
    return mish(a);
  case LW_OP_EQUAL:
    return truth(vec_equal(a, b));
  case LW_OP_GREATER:
    return truth(vec_less(b, a));
  case LW_OP_GREATER_EQUAL:
    return truth(vec_at_most(b, a));
  case LW_OP_LESS:
    return truth(vec_less(a, b));
  case LW_OP_LESS_EQUAL:
    return truth(vec_at_most(a, b));
  case LW_OP_LOGICAL_AND:
    return truth(is_true(a) & is_true(b));
  case LW_OP_LOGICAL_OR:
    return truth(is_true(a) | is_true(b));
  case LW_OP_LOGICAL_XOR:
    return truth(is_true(a) ^ is_true(b));
  case LW_OP_LOGICAL_NOT:
    return truth(~is_true(a));
  default:
    return apply_to_each(job->kind, a, b);
  }
}

/* A job, with its numbers as vectors. */
typedef struct {
  const lw_map *job;
  vec min, max, alpha, beta;
} settings;

INLINE vec apply(lw_operator kind, const settings *the, const vec inputs[MOST_INPUTS]) {
  const vec a = inputs[0], b = inputs[1], zero = vec_constant(0);
  switch (kind) {
  case LW_OP_ADD:
    return vec_clamp(vec_add(a, b), the->min, the->max);
  case LW_OP_SUB:
    return vec_clamp(vec_sub(a, b), the->min, the->max);
  case LW_OP_MUL:
    return vec_clamp(vec_mul(a, b), the->min, the->max);
  case LW_OP_DIV:
    return vec_clamp(vec_div(a, b), the->min, the->max);
  case LW_OP_MAXIMUM:
    return vec_max(a, b);
  case LW_OP_MINIMUM:
    return negated(vec_max(negated(a), negated(b)));
  case LW_OP_PRELU:
    return vec_select(vec_less(a, zero), vec_mul(a, b), a);
  case LW_OP_WHERE:
    return vec_select(is_true(a), b, inputs[2]);
  case LW_OP_CLAMP:
    return vec_clamp(a, the->min, the->max);
  case LW_OP_HARDSIGMOID:
    return vec_clamp(vec_madd(a, the->alpha, the->beta), zero, vec_constant(1));
  case LW_OP_HARDSWISH: {
    const vec x = vec_max_quick(a, vec_constant(-3)), three = vec_constant(3);
    return vec_mul(x, vec_mul(vec_add(vec_min_quick(x, three), three), vec_constant(1.0F / 6)));
  }
  case LW_OP_EXP:
    return vec_exp(a);
  case LW_OP_SIGMOID:
    return vec_sigmoid(a);
  case LW_OP_TANH:
    return vec_tanh(a);
  case LW_OP_ERF:
    return vec_erf(a);
  case LW_OP_SILU:
    return vec_silu(a);
  case LW_OP_GELU:
    return vec_gelu(a);
  case LW_OP_GELU_TANH:
    return vec_gelu_tanh(a);
  default:
    return apply_rare(the->job, a, b);
  }
}

typedef struct {
  const float *from[MOST_INPUTS];
  float *to;
  size_t last; /* bytes to the last vector */
  vec second;  /* stands in for an input that is not loaded */
} run;

INLINE void load_inputs(int count, const run *one, size_t offset, vec inputs[MOST_INPUTS]) {
  UNROLLED
  for (int i = 0; i < MOST_INPUTS; i++) {
    inputs[i] = i < count ? vec_load(lw_from(one->from[i], offset)) : one->second;
  }
}

/* In both kinds of loop, the last vector may overlap the one before, whose result may replace its
 * input. So it is read before that is written. */
INLINE void map_in_pairs(lw_operator kind, int count, const settings *the, const run *one) {
  vec first[MOST_INPUTS], second[MOST_INPUTS];
  load_inputs(count, one, one->last, first);
  const vec ending = apply(kind, the, first);
  size_t offset = 0;
  for (; offset + sizeof(vec) < one->last; offset += 2 * sizeof(vec)) {
    load_inputs(count, one, offset, first);
    load_inputs(count, one, offset + sizeof(vec), second);
    vec_store(lw_to(one->to, offset), apply(kind, the, first));
    vec_store(lw_to(one->to, offset) + LANES, apply(kind, the, second));
  }
  if (offset < one->last) {
    load_inputs(count, one, offset, first);
    vec_store(lw_to(one->to, offset), apply(kind, the, first));
  }
  vec_store(lw_to(one->to, one->last), ending);
}

/* Holds just one copy of the formula. */
INLINE void map_singly(lw_operator kind, int count, const settings *the, const run *one) {
  vec inputs[MOST_INPUTS];
  load_inputs(count, one, 0, inputs);
  for (size_t offset = 0, next;; offset = next) {
    const vec result = apply(kind, the, inputs);
    next = offset + sizeof(vec) < one->last ? offset + sizeof(vec) : one->last;
    load_inputs(count, one, next, inputs);
    vec_store(lw_to(one->to, offset), result);
    if (offset == one->last) return;
  }
}

/* For runs of at least a vector. Only the second input of a cheap operator may repeat. */
INLINE void map_runs(lw_operator kind, int count, bool is_cheap, const lw_map *given) {
  const lw_map job = *given;
  const settings the = {given, vec_splat(job.clamp.min), vec_splat(job.clamp.max),
                        vec_splat(job.alpha), vec_splat(job.beta)};
  run one = {.last = (job.length - LANES) * sizeof(float)};
  for (size_t index = 0; index < job.runs; index++) {
    UNROLLED
    for (int i = 0; i < count; i++) one.from[i] = lw_from(job.from[i], index * job.from_step[i]);
    one.to = lw_to(job.to, index * job.to_step);
    if (!is_cheap) {
      map_singly(kind, count, &the, &one);
    } else if (count == 2 && job.repeats[1]) {
      one.second = vec_splat(*one.from[1]);
      map_in_pairs(kind, 1, &the, &one);
    } else {
      map_in_pairs(kind, count, &the, &one);
    }
  }
}

typedef void map_loop(const lw_map *job);

#define DEFINE_LOOP(kind, count, is_cheap)                                                         \
  static void map_##kind(const lw_map *job) { map_runs(LW_OP_##kind, count, is_cheap, job); }
EACH_LOOP(DEFINE_LOOP)

static void map_rare(const lw_map *job) { map_runs(LW_OP_NONE, 2, false, job); }

static map_loop *loop_for(lw_operator kind, bool *is_cheap) {
#define CHOOSE_LOOP(name, count, cheap)                                                            \
  case LW_OP_##name:                                                                               \
    *is_cheap = cheap;                                                                             \
    return map_##name;
  switch (kind) {
    EACH_LOOP(CHOOSE_LOOP)
  default:
    *is_cheap = false;
    return map_rare;
  }
}

static void copy_input(const lw_map *source, int from, lw_map *job, int to) {
  job->from[to] = source->from[from];
  job->from_step[to] = source->from_step[from];
  job->repeats[to] = source->repeats[from];
}

/* Copies runs that are so short that it is quicker to go down them than along. `from_hop` is the
 * floats from one element of a run to the next. */
static void copy_columns(const lw_runs *copy, size_t from_hop) {
  for (size_t i = 0; i < copy->length; i++) {
    lw_copy_runs(&(lw_runs){(const float *)copy->from + i * from_hop, (float *)copy->to + i, 1,
                            copy->runs, copy->from_step, copy->to_step});
  }
}

/* Joins short runs into longer ones. Sides whose runs do not follow one another go through a
 * buffer, which is filled only once for an input that is the same in every run. */
static void map_joined(map_loop *loop, const lw_map *job) {
  float buffers[MOST_INPUTS + 1][BATCH];
  const size_t bytes = job->length * sizeof(float), most = BATCH / job->length;
  lw_map joined = *job;
  joined.runs = 1;
  for (size_t done = 0; done < job->runs; done += most) {
    const size_t runs = job->runs - done < most ? job->runs - done : most;
    const bool fills_vector = runs * job->length >= LANES;
    joined.length = fills_vector ? runs * job->length : LANES;
    for (int32_t i = 0; i < job->count; i++) {
      const size_t step = job->from_step[i], hop = job->repeats[i] ? 0 : 1;
      const float *const from = lw_from(job->from[i], done * step);
      const bool is_ready = fills_vector && step == bytes && (hop || job->length == 1);
      joined.from[i] = is_ready ? from : buffers[i];
      joined.repeats[i] = false;
      if (is_ready || (done && !step)) continue;
      vec_store(buffers[i], vec_splat(*from));
      copy_columns(&(lw_runs){from, buffers[i], job->length, runs, step, bytes}, hop);
    }
    float *const to = lw_to(job->to, done * job->to_step);
    joined.to = fills_vector && job->to_step == bytes ? to : buffers[MOST_INPUTS];
    loop(&joined);
    if (joined.to != to) {
      copy_columns(&(lw_runs){joined.to, to, job->length, runs, bytes, job->to_step}, 1);
    }
  }
}

/* Gives the loop a buffer of copies for each input that repeats, and the run in pieces that fit. */
static void map_spread(map_loop *loop, const lw_map *job) {
  float copies[MOST_INPUTS][BATCH + LANES];
  lw_map piece = *job;
  piece.runs = 1;
  for (size_t index = 0; index < job->runs; index++) {
    for (size_t done = 0; done < job->length; done += piece.length) {
      piece.length = job->length - done < BATCH + LANES ? job->length - done : BATCH;
      piece.to = lw_to(job->to, index * job->to_step) + done;
      for (int32_t i = 0; i < job->count; i++) {
        const float *const from = lw_from(job->from[i], index * job->from_step[i]);
        piece.from[i] = job->repeats[i] ? copies[i] : from + done;
        piece.repeats[i] = false;
        if (!job->repeats[i] || done || (index && !job->from_step[i])) continue;
        const vec value = vec_splat(*from);
        for (size_t at = 0; at < job->length && at <= BATCH; at += LANES)
          vec_store(copies[i] + at, value);
      }
      loop(&piece);
    }
  }
}

void lw_map_runs(const lw_map *job) {
  lw_map simpler = *job;
  if (!simpler.length || !simpler.runs) return;
  if (simpler.kind == LW_OP_POW && simpler.repeats[1] &&
      (simpler.runs == 1 || !simpler.from_step[1]) && *simpler.from[1] == 2) {
    simpler.kind = LW_OP_MUL;
    simpler.clamp = (lw_clamp){false, -__builtin_inff(), __builtin_inff()};
    copy_input(job, 0, &simpler, 1);
  }
  if ((job->kind == LW_OP_ADD || job->kind == LW_OP_MUL) && job->repeats[0]) {
    copy_input(job, 0, &simpler, 1);
    copy_input(job, 1, &simpler, 0);
  }
  bool is_cheap;
  map_loop *const loop = loop_for(simpler.kind, &is_cheap);
  /* The rare operators' loop always reads two inputs. */
  if (loop == map_rare && simpler.count == 1) copy_input(job, 0, &simpler, simpler.count++);

  bool spreads = false;
  for (int32_t i = 0; i < simpler.count; i++)
    spreads |= simpler.repeats[i] && !(is_cheap && i == 1);
  if (simpler.length < LANES) {
    map_joined(loop, &simpler);
  } else if (spreads) {
    map_spread(loop, &simpler);
  } else {
    loop(&simpler);
  }
}
