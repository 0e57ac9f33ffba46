/* Prints the table in docs/accuracy.md: the worst error of each convolution algorithm, over seeds
 * and instruction sets. Fails if one is past its bound. */
#include "check.h"
#include "winograd_tile.h"

#include <math.h>

enum { SEEDS = 4, SIDE = 24, OUTPUTS = 16, LARGEST_TILE = 6 };

/* Inputs and weights lie within 1 of their means. */
typedef struct {
  const char *name;
  int32_t channels;
  float input_mean, weight_mean;
  bool has_spike; /* one input is huge, at each place in a tile in turn */
} data_kind;

static const data_kind kinds[] = {
    {"Signed", 32, 0, 0, false},          {"Mean 100", 32, 100, 0, false},
    {"All positive", 32, 100, 1, false},  {"512 signed", 512, 0, 0, false},
    {"512 positive", 512, 100, 1, false}, {"Spike", 32, 0, 0, true}};

static void shift(const array *values, float mean) {
  for (size_t i = 0; i < values->count; i++) ((float *)values->data)[i] += mean;
}

static double worst_error(int32_t tile, lw_algorithm algorithm, const data_kind *kind) {
  spec call = winograd_spec(tile, SIDE, kind->channels, OUTPUTS);
  call.conv.algorithm = algorithm;
  double worst = 0;
  const uint32_t seeds = kind->has_spike ? LARGEST_TILE * LARGEST_TILE : SEEDS;
  for (call.seed = 1; call.seed <= seeds; call.seed++) {
    job work = make_job(&call);
    shift(&work.input, kind->input_mean);
    shift(&work.filter, kind->weight_mean);
    if (kind->has_spike) {
      const size_t y = SIDE / 2 + call.seed / LARGEST_TILE, x = SIDE / 2 + call.seed % LARGEST_TILE;
      ((float *)work.input.data)[(y * SIDE + x) * (size_t)kind->channels] *= 1e7F;
    }
    worst = fmax(worst, check_everywhere(&work, tile));
    free_job(&work);
  }
  return worst;
}

static void print_errors(int32_t tile, lw_algorithm algorithm) {
  for (size_t i = 0; i < COUNT_OF(kinds); i++)
    printf(" %.1e |", worst_error(tile, algorithm, &kinds[i]));
  printf("\n");
}

int main(void) {
  printf("| Algorithm |");
  for (size_t i = 0; i < COUNT_OF(kinds); i++) printf(" %s |", kinds[i].name);
  printf("\n");
  for (int32_t tile = 0; tile < LW_WINOGRAD_TILES; tile++) {
    const int32_t outputs = winograd_tile(tile)->outputs, kernel = winograd_tile(tile)->kernel;
    if (tile == 0 || kernel != winograd_tile(tile - 1)->kernel) {
      printf("| direct %dx%d |", kernel, kernel);
      print_errors(tile, LW_ALGORITHM_DIRECT);
    }
    printf("| F(%d,%d) |", outputs, kernel);
    print_errors(tile, LW_ALGORITHM_WINOGRAD);
  }
  return EXIT_SUCCESS;
}
