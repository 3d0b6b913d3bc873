/* A nest of 42 loops whose last index decides what a sink waits for. Each iteration has a region
   with a nest of one loop. */
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

#define ONE(i) for (int i = 0; i < 1; ++i)
#define FIVE(i) ONE(i##0) ONE(i##1) ONE(i##2) ONE(i##3) ONE(i##4)
#define FIVE_INDICES(i) i##0, i##1, i##2, i##3, i##4
#define TWENTY(i) FIVE(i##0) FIVE(i##1) FIVE(i##2) FIVE(i##3)
#define TWENTY_INDICES(i) \
  FIVE_INDICES(i##0), FIVE_INDICES(i##1), FIVE_INDICES(i##2), FIVE_INDICES(i##3)

enum { kRows = 8, kColumns = 3 };

static long count_to(int end) {
  long count = 0;
#pragma omp parallel for ordered(1) num_threads(2)
  for (int at = 0; at < end; ++at) {
#pragma omp ordered depend(sink : at - 1)
    ++count;
#pragma omp ordered depend(source)
  }
  return count;
}

int main(void) {
  long sums[kRows][kColumns] = {{0}};
  omp_set_max_active_levels(2); /* libomp crashes at GCC's sinks in a team of one */
#pragma omp parallel for ordered(42) schedule(static, 1) num_threads(2)
  for (int row = 1; row < kRows; ++row) TWENTY(a) TWENTY(b) {
      for (int column = 0; column < kColumns; ++column) {
#pragma omp ordered depend(sink : row - 1, TWENTY_INDICES(a), TWENTY_INDICES(b), column)
        const long above = sums[row - 1][column];
        usleep(row % 2 * 3000);
        sums[row][column] = above + count_to(row);
#pragma omp ordered depend(source)
      }
    }
  printf("%ld %ld\n", sums[kRows - 1][0], sums[kRows - 1][kColumns - 1]);
  return 0;
}
