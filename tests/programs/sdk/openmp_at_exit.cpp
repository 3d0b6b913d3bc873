// Still needs its OpenMP runtime while it exits, in the way that its argument names.

#include <omp.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <string>
#include <thread>

namespace {

std::string way;
omp_lock_t lock;
std::atomic<int> regions;

int team_size() {
  int size = 0;
#pragma omp parallel num_threads(2) reduction(+ : size)
  ++size;
  ++regions;
  return size;
}

// Made before the tools start, and so destroyed after they end.
struct Late {
  ~Late() {
    if (way == "destructor") {
      omp_set_lock(&lock);
      omp_unset_lock(&lock);
      omp_destroy_lock(&lock);
      if (team_size() != 2) std::abort();
    }
    if (way == "background") {
      for (const int before = regions; regions < before + 2;) usleep(100);
      _exit(0);  // libomp's own shutdown is not safe beside a running region
    }
  }
} late;

}  // namespace

int main(int /*argc*/, char** argv) {
  way = argv[1];
  team_size();
  omp_init_lock(&lock);
  if (way == "worker") {
#pragma omp parallel num_threads(2)
    {
      if (omp_get_thread_num() == 1) std::exit(0);
      pause();
    }
  }
  if (way == "background") {
    std::thread([] {
      for (;;) team_size();
    }).detach();
    while (regions < 20) usleep(100);
  }
}
