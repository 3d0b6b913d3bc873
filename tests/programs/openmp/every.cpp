// The parts of every.h, and those that only C++ has.
#include <atomic>
#include <stdexcept>
#include <thread>
#include <vector>

namespace {

void objects();
void exceptions();
void threads();

}  // namespace

#define MORE_PARTS(X) X(objects) X(exceptions) X(threads)
#include "every.h"

namespace {

// It knows if it has been moved behind its back.
struct Counted {
  Counted() { ++alive; }
  Counted(const Counted& /*other*/) : Counted() {}
  Counted& operator=(const Counted&) = delete;
  ~Counted() { alive -= self == this ? 1 : 1000; }

  static inline std::atomic<long> alive;
  const Counted* self = this;
};

void objects() {
  {
    const Counted counted;
    const std::vector<long> values(100, 1);
#pragma omp parallel
#pragma omp single
    {
#pragma omp task firstprivate(counted, values)
      add(values[99] + (counted.self == &counted ? 1 : 0));
#pragma omp taskloop firstprivate(counted) num_tasks(5)
      for (auto at = values.begin(); at < values.end(); ++at) add(*at * (counted.self == &counted));
    }
  }
  add(Counted::alive);
}

void exceptions() {
#pragma omp parallel
#pragma omp task
  try {
    throw std::runtime_error("inside");
  } catch (const std::exception&) {
    add(1);
  }
}

void threads() {
  std::vector<std::thread> starters(3);
  for (std::thread& starter : starters) starter = std::thread(dynamic_loops);
  for (std::thread& starter : starters) starter.join();
}

}  // namespace
