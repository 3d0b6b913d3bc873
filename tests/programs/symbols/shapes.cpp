// One of each kind of function that needs a name. It is only read, never run.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

namespace core {

struct Grid {
  [[gnu::always_inline]] double at(int row) const { return cells[row] * cells[row + 1]; }
  [[gnu::noinline]] double relax(int rows) const;
  std::vector<double> cells;
};

double Grid::relax(int rows) const {
  double sum = 0;
  for (int row = 0; row < rows; ++row) sum += at(row);
  if (sum < 0) std::abort();
  return sum;
}

namespace {
[[gnu::always_inline]] inline double damp(double value) { return value / (1 + value * value); }
}  // namespace

[[gnu::noinline]] void order(Grid& grid) {
  std::sort(grid.cells.begin(), grid.cells.end(),
            [](double one, double other) { return damp(one) < damp(other); });
}

[[gnu::noinline]] void spread(Grid& grid, int rows) {
#pragma omp parallel for
  for (int row = 0; row < rows; ++row) grid.cells[row] = damp(row);
}

}  // namespace core

int main(int count, char** words) {
  core::Grid grid{std::vector<double>(count)};
  std::memcpy(grid.cells.data(), words[0], count);
  core::spread(grid, count);
  core::order(grid);
  std::printf("%f\n", grid.relax(count));
}
