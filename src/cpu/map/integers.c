#include "cpu/map/integers.h"

/* Unsigned arithmetic wraps round, where signed would be undefined. */
static int64_t times(int64_t a, int64_t b) { return (int64_t)((uint64_t)a * (uint64_t)b); }
static int64_t plus(int64_t a, int64_t b) { return (int64_t)((uint64_t)a + (uint64_t)b); }

static int64_t quotient(int64_t a, int64_t b) {
  return b == 0 ? 0 : b == -1 ? times(a, -1) : a / b;
}
static int64_t leftover(int64_t a, int64_t b) { return b == 0 || b == -1 ? 0 : a % b; }
static bool rounds_up(int64_t a, int64_t b) { return leftover(a, b) != 0 && (a < 0) != (b < 0); }

static int64_t power(int64_t base, int64_t exponent) {
  if (exponent < 0 && base != 1 && base != -1) return 0;
  int64_t result = 1;
  for (uint64_t bits = (uint64_t)exponent; bits > 0; bits /= 2, base = times(base, base)) {
    if (bits % 2) result = times(result, base);
  }
  return result;
}

int64_t lw_apply_to_integers(lw_operator kind, int64_t a, int64_t b, int64_t c) {
  switch (kind) {
  case LW_OP_ADD:
    return plus(a, b);
  case LW_OP_SUB:
    return plus(a, times(b, -1));
  case LW_OP_MUL:
    return times(a, b);
  case LW_OP_DIV:
    return quotient(a, b);
  case LW_OP_FLOOR_DIVIDE:
    return quotient(a, b) - rounds_up(a, b);
  case LW_OP_MOD:
    return leftover(a, b) + (rounds_up(a, b) ? b : 0);
  case LW_OP_FMOD:
    return leftover(a, b);
  case LW_OP_POW:
    return power(a, b);
  case LW_OP_MAXIMUM:
    return a > b ? a : b;
  case LW_OP_MINIMUM:
    return a < b ? a : b;
  case LW_OP_PRELU:
    return a < 0 ? times(a, b) : a;
  case LW_OP_ABS:
    return a < 0 ? times(a, -1) : a;
  case LW_OP_NEG:
    return times(a, -1);
  case LW_OP_SIGN:
    return (a > 0) - (a < 0);
  case LW_OP_EQUAL:
    return a == b;
  case LW_OP_GREATER:
    return a > b;
  case LW_OP_GREATER_EQUAL:
    return a >= b;
  case LW_OP_LESS:
    return a < b;
  case LW_OP_LESS_EQUAL:
    return a <= b;
  case LW_OP_WHERE:
    return a ? b : c;
  default:
    return a;
  }
}
