/* Heat spreading through a plate. ROCTx names the steps; the OpenMP regions need no annotation. */

#include <rocprofiler-sdk-roctx/roctx.h>
#include <stdio.h>

enum { kSide = 512, kSteps = 200 };

typedef double Plate[kSide][kSide];

static void diffuse(Plate from, Plate to) {
  roctxRangePush("diffuse");
#pragma omp parallel for
  for (int y = 1; y < kSide - 1; ++y) {
    for (int x = 1; x < kSide - 1; ++x) {
      to[y][x] = (from[y - 1][x] + from[y + 1][x] + from[y][x - 1] + from[y][x + 1]) / 4;
    }
  }
  roctxRangePop();
}

static double total_heat(Plate plate) {
  double total = 0;
  roctxRangePush("measure");
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) total += plate[y][x];
  }
  roctxRangePop();
  return total;
}

int main(void) {
  static Plate plates[2];
  for (int x = 0; x < kSide; ++x) plates[0][0][x] = plates[1][0][x] = 100;

  double heat = 0;
  for (int step = 0; step < kSteps; ++step) {
    roctxRangePush("step");
    diffuse(plates[step % 2], plates[(step + 1) % 2]);
    heat = total_heat(plates[(step + 1) % 2]);
    roctxRangePop();
  }
  printf("heat after %d steps: %.1f\n", kSteps, heat);
  return 0;
}
