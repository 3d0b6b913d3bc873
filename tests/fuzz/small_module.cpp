// It has a stub, inlined calls, a cold part and names with and without mangling.
extern "C" double measure(double);
[[noreturn, gnu::cold]] void fail();

namespace grid {
namespace {
double damp(double value) { return value / (1 + measure(value)); }
}  // namespace

double relax(const double* cells, int rows) {
  const auto at = [cells](int row) { return damp(cells[row]); };
  double sum = 0;
  for (int row = 0; row < rows; ++row) sum += at(row);
  if (sum < 0) fail();
  return sum;
}

}  // namespace grid
