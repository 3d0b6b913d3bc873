// What an HSA program can do that is hard on a tracer. It prints the same, traced or not.
#include <malloc.h>
#include <rocprofiler-sdk-roctx/roctx.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <atomic>
#include <cstring>

#include "hsa_session.h"

namespace {

std::atomic<uint64_t> allocations{0};

void shut(Session& session, const Queue& queue) {
  queue.drain();
  queue.destroy();
  session.close();
}

// Stops the queue until the signal is set to 0.
hsa_signal_t gate(const Queue& queue) {
  const hsa_signal_t closed = make_signal();
  queue.barrier(HSA_PACKET_TYPE_BARRIER_AND, {}, closed);
  return closed;
}

// `count` kernels, all in flight at once, in a queue of at most twice as many slots.
void gated(uint64_t count) {
  Session session;
  uint32_t slots = 64;
  while (slots <= count) slots *= 2;
  const Queue queue(session.gpu, slots);
  const hsa_signal_t closed = gate(queue), done = make_signal(static_cast<int64_t>(count));
  for (uint64_t at = 0; at < count; ++at) queue.dispatch(session.scale, session.arguments(0), done);
  SHOW(hsa_signal_load_relaxed(done));
  hsa_signal_store_screlease(closed, 0);
  SHOW(await(done));
  shut(session, queue);
}

// The queue is full for `ms`, and the kernels that wait need the runtime to find them scratch
// memory.
void behind_a_long_kernel(uint64_t ms) {
  Session session;
  const Queue queue(session.gpu, 64);
  queue.dispatch(session.busy, session.arguments(ms * kMs));
  session.spill.scratch_bytes += 100'000;
  void* arguments = session.arguments(0);
  for (int at = 1; at < 300; ++at)
    queue.dispatch(at % 70 ? session.scale : session.spill, arguments);
  shut(session, queue);
}

// Fills the whole queue before each ring of its doorbell. Each kernel's grid is its place in line.
void batches(uint64_t count) {
  Session session;
  const Queue queue(session.gpu, 64);
  auto* ring = static_cast<hsa_kernel_dispatch_packet_t*>(queue.handle->base_address);
  for (uint64_t batch = 0; batch < count; ++batch) {
    const uint64_t first = hsa_queue_add_write_index_relaxed(queue.handle, 64);
    while (hsa_queue_load_read_index_scacquire(queue.handle) < first) usleep(20);
    for (uint64_t at = 0; at < 64; ++at) {
      hsa_kernel_dispatch_packet_t packet{};
      packet.header = HSA_PACKET_TYPE_INVALID;
      packet.grid_size_x = static_cast<uint32_t>(first + at);
      packet.kernel_object = session.busy.object;
      packet.kernarg_address = session.arguments(20'000);
      ring[at] = packet;
      __atomic_store_n(&ring[at].header, HSA_PACKET_TYPE_KERNEL_DISPATCH, __ATOMIC_RELEASE);
    }
    hsa_signal_store_screlease(queue.handle->doorbell_signal, static_cast<int64_t>(first + 63));
  }
  shut(session, queue);
}

// Prints how often this thread and Furrow's allocate over `count` kernels, and how the heap grows.
void steady(uint64_t count) {
  Session session;
  const Queue queue(session.gpu);
  const hsa_signal_t closed = gate(queue), done = make_signal(0);
  const auto launch = [&](uint64_t kernels) {
    hsa_signal_add_relaxed(done, static_cast<int64_t>(kernels));
    for (uint64_t at = 0; at < kernels; ++at)
      queue.dispatch(session.scale, session.arguments(0), done);
  };
  launch(queue.handle->size - 4);
  hsa_signal_store_screlease(closed, 0);
  await(done);

  const uint64_t before = allocations, heap = mallinfo2().uordblks;
  launch(count);
  await(done);
  const uint64_t made = allocations - before;
  std::printf("%lu %ld\n", made, static_cast<long>(mallinfo2().uordblks - heap));
  shut(session, queue);
}

// Whoever has seen a barrier complete may count on the kernel before it.
void in_order(uint64_t count) {
  Session session;
  const Queue queue(session.gpu);
  int overtaken = 0;
  for (uint64_t at = 0; at < count; ++at) {
    const hsa_signal_t done = make_signal(5);
    queue.dispatch(session.scale, session.arguments(0), done);
    queue.drain();
    overtaken += hsa_signal_load_relaxed(done) != 4;
    CHECK(hsa_signal_destroy(done));
  }
  SHOW(overtaken);
  shut(session, queue);
}

void killed_after_wait(uint64_t) {
  Session session;
  const Queue queue(session.gpu);
  for (int at = 0; at < 3; ++at) queue.dispatch(session.scale, session.arguments(0));
  queue.drain();
  raise(SIGKILL);
}

// It exits as soon as it can tell, without a signal, that the first kernel is over.
void never_waits(uint64_t) {
  Session session;
  const Queue queue(session.gpu);
  queue.dispatch(session.scale, session.arguments(0));
  usleep(100'000);
}

// Its destructor needs a kernel, whichever thread exits.
void waits_at_exit(uint64_t) {
  static Session session;
  static const Queue queue(session.gpu);
  std::atexit([] { queue.drain(); });
  for (int at = 0; at < 2; ++at) queue.dispatch(session.scale, session.arguments(0));
  pause();
}

void destroys_signal_in_flight(uint64_t) {
  Session session;
  const Queue queue(session.gpu);
  const hsa_signal_t closed = gate(queue), done = make_signal(), after = make_signal();
  queue.dispatch(session.scale, session.arguments(0), done);
  queue.barrier(HSA_PACKET_TYPE_BARRIER_AND, after);
  SHOW(hsa_signal_destroy(done));
  hsa_signal_store_screlease(closed, 0);
  SHOW(await(after));
  shut(session, queue);
}

// One kernel before the tool is given the order, one in flight then, 200 after it, and one more.
void order_in_flight(const char* order) {
  Session session;
  const Queue queue(session.gpu, 64);
  void* arguments = session.arguments(0);
  queue.dispatch(session.scale, arguments);
  queue.drain();
  const hsa_signal_t closed = gate(queue), done = make_signal(201);
  queue.dispatch(session.busy, arguments, done);
  roctxMark(order);
  hsa_signal_store_screlease(closed, 0);
  for (int at = 0; at < 200; ++at) queue.dispatch(session.scale, arguments, done);
  SHOW(await(done));
  roctxMark("start");
  queue.dispatch(session.spill, arguments);
  shut(session, queue);
}

void forks(uint64_t) {
  Session session;
  const Queue queue(session.gpu);
  const hsa_signal_t closed = gate(queue);
  queue.dispatch(session.scale, session.arguments(0));
  const pid_t child = fork();
  if (child == 0) std::exit(7);
  int status = 0;
  waitpid(child, &status, 0);
  SHOW(WEXITSTATUS(status));
  hsa_signal_store_screlease(closed, 0);
  shut(session, queue);
}

void odd_copies(uint64_t) {
  Session session;
  const hsa_agent_t cpu = session.cpu.handle, gpu = session.gpu.handle;
  char *host = session.cpu.allocate(8192), *device = session.gpu.allocate(8192);
  const hsa_signal_t done = make_signal(3), gone = make_signal();
  CHECK(hsa_signal_destroy(gone));
  SHOW(hsa_amd_memory_async_copy(device, gpu, host, cpu, 8, 0, nullptr, gone));
  SHOW(hsa_amd_memory_async_copy(device, gpu, host, cpu, 0, 0, nullptr, done));
  SHOW(hsa_amd_memory_async_copy(device, gpu, host, cpu, 100, 0, nullptr, done));
  SHOW(hsa_amd_memory_async_copy(host + 4096, cpu, host, cpu, 200, 0, nullptr, done));
  const hsa_pitched_ptr_t from{device, 64, 1024}, to{host + 1024, 64, 1024};
  const hsa_dim3_t origin{}, extent{16, 4, 2};
  SHOW(hsa_amd_memory_async_copy_rect(&to, &origin, &from, &origin, nullptr, gpu, hsaDeviceToHost,
                                      0, nullptr, done));
  SHOW(hsa_amd_memory_async_copy_rect(&to, &origin, &from, &origin, &extent, gpu, hsaDeviceToHost,
                                      0, nullptr, done));
  SHOW(await(done));
  hsa_amd_profiling_async_copy_time_t times{};
  SHOW(hsa_amd_profiling_get_async_copy_time(done, &times));  // it never asked for them
  session.close();
}

// `count` copies to the device wait for a later one from it, which another engine makes.
void overtaking_copy(uint64_t count) {
  Session session;
  const hsa_agent_t cpu = session.cpu.handle, gpu = session.gpu.handle;
  char *host = session.cpu.allocate(4096), *device = session.gpu.allocate(4096);
  const hsa_signal_t back = make_signal(), rest = make_signal(static_cast<int64_t>(count));
  for (uint64_t at = 0; at < count; ++at)
    CHECK(hsa_amd_memory_async_copy(device, gpu, host, cpu, 8, 1, &back, rest));
  CHECK(hsa_amd_memory_async_copy(host, cpu, device, gpu, 16, 0, nullptr, back));
  SHOW(await(rest));
  session.close();
}

void turns_profiling_off(uint64_t) {
  Session session;
  const Queue queue(session.gpu);
  SHOW(hsa_amd_profiling_set_profiler_enabled(queue.handle, 0));
  SHOW(hsa_amd_profiling_async_copy_enable(false));
  const hsa_signal_t done = make_signal(2);
  queue.dispatch(session.busy, session.arguments(kMs), done);
  CHECK(hsa_amd_memory_async_copy(session.gpu.allocate(kMiB), session.gpu.handle,
                                  session.cpu.allocate(kMiB), session.cpu.handle, kMiB, 0, nullptr,
                                  done));
  SHOW(await(done));
  shut(session, queue);
}

}  // namespace

#ifdef COUNTS_ALLOCATIONS
extern "C" void* __libc_malloc(size_t);

// The simulated GPU's threads allocate too, and do not count.
extern "C" void* malloc(size_t bytes) {
  char name[16] = {};
  prctl(PR_GET_NAME, name);
  if (gettid() == getpid() || std::strncmp(name, "furrow", 6) == 0) ++allocations;
  return __libc_malloc(bytes);
}
#endif

int main(int argc, char** argv) {
  return run_scenario({{"gated", gated},
                       {"batches", batches},
                       {"behind_a_long_kernel", behind_a_long_kernel},
                       {"steady", steady},
                       {"in_order", in_order},
                       {"killed_after_wait", killed_after_wait},
                       {"never_waits", never_waits},
                       {"waits_at_exit", waits_at_exit},
                       {"destroys_signal_in_flight", destroys_signal_in_flight},
                       {"stop_in_flight", [](uint64_t) { order_in_flight("stop"); }},
                       {"finalize_in_flight", [](uint64_t) { order_in_flight("finalize"); }},
                       {"forks", forks},
                       {"odd_copies", odd_copies},
                       {"overtaking_copy", overtaking_copy},
                       {"turns_profiling_off", turns_profiling_off}},
                      argc, argv);
}
