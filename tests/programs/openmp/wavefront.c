/* Iterations that wait at `ordered depend(sink)`. The first nest has more indices than there are
   registers for arguments, and the second has an unsigned one. */
#include <stdio.h>
#include <unistd.h>

enum { kRows = 8 };

volatile unsigned long long rows = kRows;

int main(void) {
  long deep[kRows][2] = {{0}}, flat[kRows] = {0};
#pragma omp parallel for ordered(10) schedule(static, 1) num_threads(2)
  for (int row = 1; row < kRows; ++row)
    for (int a = 0; a < 1; ++a)
      for (int b = 0; b < 1; ++b)
        for (int c = 0; c < 1; ++c)
          for (int d = 0; d < 1; ++d)
            for (int e = 0; e < 1; ++e)
              for (int f = 0; f < 1; ++f)
                for (int g = 0; g < 1; ++g)
                  for (int h = 0; h < 1; ++h)
                    for (int column = 0; column < 2; ++column) {
#pragma omp ordered depend(sink : row - 1, a, b, c, d, e, f, g, h, column)
                      const long above = deep[row - 1][column];
                      usleep(2000);
                      deep[row][column] = above + row;
#pragma omp ordered depend(source)
                    }

  const unsigned long long end = rows;
#pragma omp parallel for ordered(1) schedule(static, 1) num_threads(2)
  for (unsigned long long row = 1; row < end; ++row) {
#pragma omp ordered depend(sink : row - 1)
    const long above = flat[row - 1];
    usleep(2000);
    flat[row] = above + 1;
#pragma omp ordered depend(source)
  }
  printf("%ld %ld %ld\n", deep[kRows - 1][0], deep[kRows - 1][1], flat[kRows - 1]);
  return 0;
}
