// The same steps as steps.c and steps.f90, from inside a class and a template.

#include <rocprofiler-sdk-roctx/roctx.h>

#include <cstdio>

namespace physics {

template <int kThreads>
struct Solver {
  [[gnu::noinline]] void step() {
    roctxRangePush("step");
#pragma omp parallel num_threads(kThreads)
    {
      roctxRangePush("work");
#pragma omp critical
      ++entries;
      roctxRangePop();
    }
    roctxRangePop();
  }

  int entries = 0;
};

}  // namespace physics

int main() {
  physics::Solver<3> solver;
  for (int step = 0; step < 10; ++step) solver.step();
  std::printf("%d\n", solver.entries);
}
