/* Blurs a 3x3 image with the installed library. This is both C and C++. */
#include <lanewise.h>
#include <stdio.h>

int main(void) {
  static const float image[] = {1, 2, 3, 4, 5, 6, 7, 8, 9}, filter[] = {.25F, .25F, .25F, .25F};
  static lw_tensor_type type;
  static lw_weights weights;
  static lw_window_options window;
  for (int i = 0; i < 4; i++) {
    type.shape[i] = i == 1 || i == 2 ? 3 : 1;
    weights.shape[i] = i < 2 ? 2 : 1;
  }
  weights.filter = filter;

  float blurred[4] = {0};
  const void *inputs[] = {image};
  void *outputs[] = {blurred};
  lw_plan *plan;
  lw_value x, y;
  const bool failed = lw_plan_create(NULL, &plan) || lw_plan_input(plan, &type, &x) ||
                      lw_plan_dwconv(plan, x, &weights, &window, &y) || lw_plan_output(plan, y) ||
                      lw_plan_finish(plan) || lw_plan_run(plan, inputs, outputs);
  if (failed) puts(lw_plan_message(plan));
  lw_plan_destroy(plan);
  return failed || blurred[0] != 3 || blurred[1] != 4 || blurred[2] != 6 || blurred[3] != 7;
}
