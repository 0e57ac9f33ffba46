/* Half floats for instruction sets that have no conversion of their own. Two vectors go at once, so
 * that most of the work is done on 16-bit lanes. */
typedef struct {
  vec half_fields, half_exponent, top_exponent, rebias;
  vec magnitude, exponent, smallest, overflow, lift, weights, offset, ones, signs;
} half_constants;

INLINE half_constants make_half_constants(void) {
  return (half_constants){.half_fields = held(0x8FFF8FFF),
                          .half_exponent = held(0x7C007C00),
                          .top_exponent = held(0x70007000),
                          .rebias = held((127 + 112) << 23),
                          .magnitude = held(0x7FFFFFFF),
                          .exponent = held(0x7F800000),
                          .smallest = held((127 - 14) << 23),
                          .overflow = held((127 + 16) << 23),
                          .lift = held((127 + 13) << 23),
                          .weights = held(8 << 16 | 1),
                          .offset = held((126 << 10) - 1),
                          .ones = held(0x00010001),
                          .signs = held(0x80008000)};
}

INLINE unsigned_half_pairs as_pairs(vec value) { return (unsigned_half_pairs)to_bits(value); }
INLINE vec from_pairs(unsigned_half_pairs pairs) { return from_bits((word_lanes)pairs); }

/* A half's fields, moved into a float's, are its value times 2^-112, subnormals included. Only
 * infinity and NaN then need the rest of their exponent. */
INLINE void vec_widen(const half_constants *k, vec halves, vec values[2]) {
  const unsigned_half_pairs bits = as_pairs(halves), exponent = as_pairs(k->half_exponent);
  const unsigned_half_pairs is_special = (unsigned_half_pairs)((bits & exponent) == exponent);
  const unsigned_half_pairs top =
      ((unsigned_half_pairs)((half_pairs)bits >> 3) & as_pairs(k->half_fields)) |
      (is_special & as_pairs(k->top_exponent));
  values[0] = vec_mul(vec_zip_low(from_pairs(bits << 13), from_pairs(top)), k->rebias);
  values[1] = vec_mul(vec_zip_high(from_pairs(bits << 13), from_pairs(top)), k->rebias);
}

/* Adding 2^13 times a value's own power of two rounds it to a half's 11 bits, to nearest even, and
 * leaves those in the sum's low 16 bits, under its exponent. Gives the half's magnitude plus one,
 * or for NaN a number that is far too large or too small. */
INLINE vec round_magnitude(const half_constants *k, vec value) {
  const vec capped = vec_min_quick(from_bits(to_bits(value) & to_bits(k->magnitude)), k->overflow);
  const vec power = vec_max_quick(from_bits(to_bits(capped) & to_bits(k->exponent)), k->smallest);
  const vec sum = vec_madd(power, k->lift, capped);
  return from_bits(to_bits(vec_dot_pairs(sum, k->weights)) - to_bits(k->offset));
}

/* Saturation keeps a float's sign, and either way leaves a NaN's magnitude one above a NaN. */
INLINE vec vec_narrow(const half_constants *k, vec first, vec second) {
  const vec magnitudes = vec_saturate(round_magnitude(k, first), round_magnitude(k, second));
  return from_pairs((as_pairs(magnitudes) - as_pairs(k->ones)) |
                    (as_pairs(vec_saturate(first, second)) & as_pairs(k->signs)));
}

/* The bits of LANES halves. */
#if LANES == 1
typedef uint16_t half_part;
#else
typedef uint64_t half_part;
#endif
typedef half_part two_parts __attribute__((vector_size(sizeof(vec))));

/* Compilers do not join two neighbouring parts into one access by themselves. */
INLINE bool are_known_neighbours(const uint16_t *first, const uint16_t *second) {
  return __builtin_constant_p(second == first + LANES) && second == first + LANES;
}

INLINE void vec_load_halves(const half_constants *k, const uint16_t *first, const uint16_t *second,
                            vec values[2]) {
  half_part low, high;
  memcpy(&low, first, sizeof low);
  memcpy(&high, second, sizeof high);
  two_parts halves = {low, high};
  if (are_known_neighbours(first, second)) memcpy(&halves, first, sizeof halves);
  vec_widen(k, from_bits((word_lanes)halves), values);
}

INLINE void vec_store_halves(const half_constants *k, uint16_t *first, uint16_t *second,
                             const vec values[2]) {
  const two_parts halves = (two_parts)to_bits(vec_narrow(k, values[0], values[1]));
  if (are_known_neighbours(first, second)) {
    memcpy(first, &halves, sizeof halves);
  } else {
    memcpy(first, &(half_part){halves[0]}, sizeof(half_part));
    memcpy(second, &(half_part){halves[1]}, sizeof(half_part));
  }
}
