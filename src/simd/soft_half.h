/* Half floats for instruction sets that have no conversion of their own. */
typedef int16_t half_lanes __attribute__((vector_size(2 * LANES)));

/* A half's fields, moved into a float's, are its value times 2^-112, subnormals included. Only
 * infinity and NaN then need the rest of their exponent. */
INLINE vec vec_load_half(const uint16_t *from) {
  half_lanes halves;
  memcpy(&halves, from, sizeof halves);
  const word_lanes moved =
      ((word_lanes) __builtin_convertvector(halves, signed_lanes) << 13) & 0x8FFFFFFF;
  const word_lanes is_special = (word_lanes)((moved & 0x0F800000) == 0x0F800000);
  return from_bits(to_bits(vec_mul(from_bits(moved), vec_splat(0x1p112F))) |
                   (is_special & 0x7F800000));
}

/* Adding 2^13 times a value's own power of two rounds it to a half's 11 bits, to nearest even, and
 * leaves those at the bottom of the sum. The addend's own low bits bring the half's exponent. */
INLINE void vec_store_half(uint16_t *to, vec value) {
  const word_lanes bits = to_bits(value), magnitude = bits & 0x7FFFFFFF;
  const vec capped = vec_min_quick(from_bits(magnitude), vec_splat(0x1p16F));
  const word_lanes power = to_bits(vec_max_quick(capped, vec_splat(0x1p-14F))) & 0x7F800000;
  const word_lanes addend = power + (power >> 13) + ((13U << 23) - (113U << 10));
  const word_lanes is_nan = (word_lanes)((signed_lanes)magnitude > 0x7F800000);
  const word_lanes rounded = to_bits(vec_add(capped, from_bits(addend))) | (is_nan & 0x7E00);
  const word_lanes result = (rounded & 0x7FFF) | ((bits ^ magnitude) >> 16);
  const half_lanes halves = __builtin_convertvector(result, half_lanes);
  memcpy(to, &halves, sizeof halves);
}
