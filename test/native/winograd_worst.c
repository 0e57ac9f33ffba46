/* Searches for each Winograd tile's worst error, prints it for docs/accuracy.md, and fails if it is
 * past the bound. Every filter has one tap. Every image is one tile, whose signs are drawn by row
 * and by column, and in which one window is just as quiet as is allowed. All channels are alike, so
 * that the roundings of a sum lean the same way.
 *
 *   winograd-worst [IMAGES] */
#include "check.h"
#include "cpu/conv/conv.h"
#include "random.h"
#include "winograd_tile.h"

#include <math.h>

enum { IMAGES_AT_ONCE = 20, OUTPUTS = 8 };

static float limit_for(const lw_winograd *tile, int32_t inputs, int32_t inner_axes) {
  return lw_unevenness_limit(tile, lw_winograd_additions(tile, inputs), inner_axes);
}

/* The first and last outputs and taps err most, so they are drawn most. */
static int32_t mostly_an_end(uint64_t *state, int32_t count) {
  return random_between(state, 0, 1) ? random_between(state, 0, 1) * (count - 1)
                                     : random_between(state, 0, count - 1);
}

static void fill_filter(const job *work, uint64_t *state) {
  const int32_t kernel = work->spec.kernel[0], inputs = work->spec.channels;
  for (int32_t output = 0; output < OUTPUTS; output++) {
    const int32_t row = mostly_an_end(state, kernel), column = mostly_an_end(state, kernel);
    const float weight = 1.5F + random_unit(state) / 2;
    for (int32_t i = 0; i < kernel * kernel * inputs; i++) {
      set_element(&work->filter, (size_t)i * OUTPUTS + (size_t)output,
                  i / inputs == row * kernel + column ? weight : 0);
    }
  }
}

static float *fill_image(const lw_winograd *tile, int32_t inputs, uint64_t *state, float *to) {
  const int32_t top = mostly_an_end(state, tile->outputs);
  const int32_t left = mostly_an_end(state, tile->outputs);
  const lw_range inside = {1, tile->outputs - 1};
  const lw_range rows = {top, top + tile->kernel}, columns = {left, left + tile->kernel};
  const float loud = 1.5F + random_unit(state) / 2;
  const float quiet =
      1.011F * loud / limit_for(tile, inputs, lw_holds(inside, top) + lw_holds(inside, left));
  const uint32_t row_signs = random_word(state), column_signs = random_word(state);
  for (int32_t y = 0; y < lw_winograd_side(tile); y++) {
    for (int32_t x = 0; x < lw_winograd_side(tile); x++) {
      const float size = lw_holds(rows, y) && lw_holds(columns, x) ? quiet : loud;
      const float sign = (row_signs >> y ^ column_signs >> x) & 1 ? -1 : 1;
      const float value = sign * size * (0.995F + random_unit(state) / 200);
      for (int32_t channel = 0; channel < inputs; channel++) *to++ = value;
    }
  }
  return to;
}

static double search(int32_t index, int32_t inputs, uint64_t *state) {
  const lw_winograd *tile = winograd_tile(index);
  spec call = winograd_spec(index, lw_winograd_side(tile), inputs, OUTPUTS);
  call.batch = IMAGES_AT_ONCE;
  call.window.padding = LW_PADDING_EXPLICIT;
  call.has_bias = false;
  job work = make_job(&call);
  fill_filter(&work, state);
  float *image = work.input.data;
  for (int32_t i = 0; i < call.batch; i++) image = fill_image(tile, inputs, state, image);

  const double worst = check_everywhere(&work, index);
  free_job(&work);
  return worst;
}

int main(int argc, char **argv) {
  static const int32_t channels[] = {1, 16, 32, 64, 128, 512};
  const long images = argc > 1 ? strtol(argv[1], NULL, 10) : 200;
  uint64_t state = 1;
  printf("| Tile |");
  for (size_t i = 0; i < COUNT_OF(channels); i++) printf(" %d |", channels[i]);
  for (int32_t index = 0; index < LW_WINOGRAD_TILES; index++) {
    const lw_winograd *tile = winograd_tile(index);
    printf("\n| F(%d,%d) |", tile->outputs, tile->kernel);
    for (size_t i = 0; i < COUNT_OF(channels); i++) {
      double worst = 0;
      for (long done = 0; done < images; done += IMAGES_AT_ONCE)
        worst = fmax(worst, search(index, channels[i], &state));
      printf(" %.1f, %.1e |", limit_for(tile, channels[i], 0), worst);
    }
  }
  printf("\n");
  return EXIT_SUCCESS;
}
