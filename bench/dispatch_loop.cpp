// Dispatches empty kernels on the simulated GPU, every 16th with a signal. Prints as JSON what the
// dispatches after the first tenth cost, and the peak of its memory.
#include <sys/prctl.h>

#include <atomic>
#include <cstring>

#include "hsa_session.h"
#include "peak_memory.h"

extern "C" void* __libc_malloc(size_t bytes);
extern "C" void* __libc_calloc(size_t count, size_t bytes);
extern "C" void* __libc_realloc(void* old, size_t bytes);
extern "C" void* __libc_memalign(size_t alignment, size_t bytes);

namespace {

std::atomic<uint64_t> allocations;

// Those of the threads that play the GPU do not count.
void* counted(void* memory) {
  char thread[16] = {};
  prctl(PR_GET_NAME, thread);
  allocations += std::strcmp(thread, "simulated GPU") == 0 ? 0 : 1;
  return memory;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {
void* malloc(size_t bytes) { return counted(__libc_malloc(bytes)); }
void* calloc(size_t count, size_t bytes) { return counted(__libc_calloc(count, bytes)); }
void* realloc(void* old, size_t bytes) { return counted(__libc_realloc(old, bytes)); }
void* aligned_alloc(size_t unit, size_t bytes) { return counted(__libc_memalign(unit, bytes)); }
}
#pragma GCC visibility pop

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fprintf(stderr, "usage: %s DISPATCHES\n", argv[0]);
    return 2;
  }
  const uint64_t total = std::stoull(argv[1]), warm_up = total / 10;
  Session session;
  const Queue queue(session.gpu);
  void* arguments = session.arguments(0);

  // The runtime allocates for each new signal, so one count covers both.
  const uint64_t before_signal = allocations;
  const hsa_signal_t done = make_signal();
  check(allocations == before_signal, "counting a signal's allocation");

  const auto dispatch = [&](uint64_t count) {
    hsa_signal_store_relaxed(done, static_cast<hsa_signal_value_t>((count + 15) / 16));
    for (uint64_t left = count; left > 0; --left)
      queue.dispatch(session.scale, arguments, left % 16 == 1 ? done : hsa_signal_t{});
    await(done);
  };
  dispatch(warm_up);
  const uint64_t allocated = allocations, began = now_ns();
  dispatch(total - warm_up);
  const uint64_t made = allocations - allocated, ns = now_ns() - began;

  CHECK(hsa_signal_destroy(done));
  queue.destroy();
  session.close();
  std::printf("{\"dispatches\": %lu, \"wall_ns\": %lu, \"allocations\": %lu, \"peak_kib\": %ld}\n",
              total - warm_up, ns, made, peak_kib());
}
