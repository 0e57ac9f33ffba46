/* Checks each Winograd tile at every output height and width, on every instruction set. */
#include "check.h"
#include "random.h"
#include "winograd_tile.h"

enum { LONGEST_SIDE = 20 };

static void check_size(int32_t tile, int32_t height, int32_t width, bool pads, uint64_t *state) {
  spec call = winograd_spec(tile, 0, random_between(state, 3, 9), random_between(state, 1, 18));
  const int32_t border = pads ? 0 : call.kernel[0] - 1;
  call.size[0] = height + border;
  call.size[1] = width + border;
  call.window.padding = pads ? LW_PADDING_SAME : LW_PADDING_EXPLICIT;
  call.window.layout = (lw_layout)random_between(state, LW_LAYOUT_NHWC, LW_LAYOUT_NCHW);
  call.specials = random_between(state, 0, 7) == 0;
  call.texture = random_between(state, 0, 1) ? PATCHY : UNIFORM;
  call.seed = random_word(state);

  job work = make_job(&call);
  check_everywhere(&work, tile);
  free_job(&work);
}

int main(void) {
  uint64_t state = 1;
  for (int32_t tile = 0; tile < LW_WINOGRAD_TILES; tile++) {
    for (int32_t height = 1; height <= LONGEST_SIDE; height++) {
      for (int32_t width = 1; width <= LONGEST_SIDE; width++) {
        check_size(tile, height, width, true, &state);
        check_size(tile, height, width, false, &state);
      }
    }
  }
  return EXIT_SUCCESS;
}
