// A program on the HSA runtime alone. What it prints is the same on every run, except in `times`.
#include <rocprofiler-sdk-roctx/roctx.h>

#include <cinttypes>
#include <cstring>
#include <numeric>
#include <thread>

#include "hsa_session.h"

namespace {

void copy(void* to, const Agent& to_agent, const void* from, const Agent& from_agent, size_t bytes,
          hsa_signal_t done, const hsa_signal_t* after = nullptr) {
  CHECK(hsa_amd_memory_async_copy(to, to_agent.handle, from, from_agent.handle, bytes,
                                  after ? 1 : 0, after, done));
}

// Three copies, each waiting for the one before: to the GPU, within it, and back.
void round_trip(const Session& session, size_t bytes, const Agent& host_agent) {
  const Agent &cpu = session.cpu, &gpu = session.gpu;
  char *sent = cpu.allocate(bytes), *received = cpu.allocate(bytes);
  char *first = gpu.allocate(bytes), *second = gpu.allocate(bytes);
  std::iota(sent, sent + bytes, 1);
  const hsa_signal_t done[] = {make_signal(), make_signal(), make_signal()};
  CHECK(hsa_amd_agents_allow_access(1, &gpu.handle, nullptr, sent));
  CHECK(hsa_amd_agents_allow_access(1, &gpu.handle, nullptr, received));
  copy(first, gpu, sent, host_agent, bytes, done[0]);
  copy(second, gpu, first, gpu, bytes, done[1], &done[0]);
  copy(received, host_agent, second, gpu, bytes, done[2], &done[1]);
  await(done[2]);
  std::printf("%zu bytes came back %s\n", bytes,
              std::memcmp(sent, received, bytes) == 0 ? "intact" : "changed");
  for (const hsa_signal_t signal : done) CHECK(hsa_signal_destroy(signal));
  for (char* memory : {sent, received, first, second}) CHECK(hsa_amd_memory_pool_free(memory));
}

// `count` kernels of 1 ms that share a signal, twice as many with none, and a round trip of 1 MiB.
void work(uint64_t count) {
  Session session;
  roctxNameHsaAgent("left card", reinterpret_cast<const hsa_agent_s*>(&session.gpu.handle));
  const Queue queue(session.gpu);
  const hsa_signal_t done = make_signal(static_cast<hsa_signal_value_t>(count));
  void* arguments = session.arguments(kMs);
  roctxRangePush("compute");
  for (uint64_t at = 0; at < count; ++at) queue.dispatch(session.busy, arguments, done);
  for (uint64_t at = 0; at < 2 * count; ++at) queue.dispatch(session.scale, arguments);
  await(done);
  queue.drain();
  roctxRangePop();
  SHOW(hsa_signal_load_relaxed(done));
  roctxRangePush("transfer");
  round_trip(session, kMiB, session.cpu);
  roctxRangePop();
  CHECK(hsa_signal_destroy(done));
  queue.destroy();
  session.close();
}

// As OpenMP's offload does it.
void gpu_at_both_ends(uint64_t) {
  Session session;
  round_trip(session, kMiB, session.gpu);
  session.close();
}

// Fills 4 rows of 8 bytes, puts a box of 3 x 2 in them, and fetches them from an odd address.
void shapes(uint64_t) {
  Session session;
  const Agent &cpu = session.cpu, &gpu = session.gpu;
  char *text = cpu.allocate(64), *rows = gpu.allocate(32), *moved = gpu.allocate(64);
  const auto finish = [](auto start) {
    const hsa_signal_t done = make_signal();
    start(done);
    await(done);
    CHECK(hsa_signal_destroy(done));
  };
  std::strcpy(text, "abcdefgh");
  CHECK(hsa_amd_memory_fill(rows, 0x2e2e2e2e, 8));
  finish([&](hsa_signal_t done) {
    const hsa_pitched_ptr_t to{rows, 8, 0}, from{text, 4, 0};
    const hsa_dim3_t to_corner{2, 1, 0}, from_corner{1, 0, 0}, box{3, 2, 1};
    CHECK(hsa_amd_memory_async_copy_rect(&to, &to_corner, &from, &from_corner, &box, gpu.handle,
                                         hsaHostToDevice, 0, nullptr, done));
  });
  CHECK(hsa_memory_copy(moved + 1, rows, 32));
  finish([&](hsa_signal_t done) { copy(text, cpu, moved + 1, gpu, 32, done); });
  std::puts(text);
  session.close();
}

// Four threads write `count` kernels each to one small queue.
void threads(uint64_t count) {
  Session session;
  const Queue queue(session.gpu, 64);
  void* arguments = session.arguments(0);
  std::vector<std::thread> writers;
  for (int writer = 0; writer < 4; ++writer)
    writers.emplace_back([&] {
      for (uint64_t at = 0; at < count; ++at) queue.dispatch(session.scale, arguments);
    });
  for (std::thread& writer : writers) writer.join();
  queue.drain();
  queue.destroy();
  session.close();
}

// The program's own profile of a kernel and a copy, between two readings of the runtime's clock.
void times(uint64_t ns) {
  Session session;
  const Queue queue(session.gpu);
  CHECK(hsa_amd_profiling_set_profiler_enabled(queue.handle, 1));
  CHECK(hsa_amd_profiling_async_copy_enable(true));
  const hsa_signal_t ran = make_signal(), copied = make_signal();
  uint64_t before = 0, after = 0;
  CHECK(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &before));
  queue.dispatch(session.busy, session.arguments(ns), ran);
  copy(session.gpu.allocate(kMiB), session.gpu, session.cpu.allocate(kMiB), session.cpu, kMiB,
       copied, &ran);
  await(copied);
  CHECK(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &after));
  hsa_amd_profiling_dispatch_time_t kernel{};
  hsa_amd_profiling_async_copy_time_t transfer{};
  CHECK(hsa_amd_profiling_get_dispatch_time(session.gpu.handle, ran, &kernel));
  CHECK(hsa_amd_profiling_get_async_copy_time(copied, &transfer));
  for (const uint64_t time :
       {before, kernel.start, kernel.end, transfer.start, transfer.end, after})
    std::printf("%" PRIu64 "\n", time);
  queue.destroy();
  session.close();
}

// A kernel behind each kind of barrier, whose two dependencies the host lets go in turn.
void barriers(uint64_t) {
  Session session;
  const Queue all(session.gpu), any(session.gpu);
  const hsa_signal_t first = make_signal(), second = make_signal();
  const hsa_signal_t after_all = make_signal(), after_any = make_signal();
  all.barrier(HSA_PACKET_TYPE_BARRIER_AND, {}, first, second);
  all.dispatch(session.scale, session.arguments(0), after_all);
  any.barrier(HSA_PACKET_TYPE_BARRIER_OR, {}, first, second);
  any.dispatch(session.scale, session.arguments(0), after_any);
  SHOW(await(after_any, 10 * kMs));
  hsa_signal_store_screlease(second, 0);
  SHOW(await(after_any));
  SHOW(await(after_all, 10 * kMs));
  hsa_signal_store_screlease(first, 0);
  SHOW(await(after_all));
  all.destroy();
  any.destroy();
  session.close();
}

// Two kernels that want `extra` more bytes for each work-item than the compiler asked for.
// The runtime takes a large amount back after each kernel.
void scratch(uint64_t extra) {
  Session session;
  const Queue queue(session.gpu);
  session.spill.scratch_bytes += static_cast<uint32_t>(extra);
  for (int at = 0; at < 2; ++at) queue.dispatch(session.spill, session.arguments(0));
  queue.drain();
  std::puts("done");
  queue.destroy();
  session.close();
}

// A kernel on the second GPU, and a copy to there from the first.
void second_gpu(uint64_t) {
  Session session(1);
  const Agent& other = session.agents.at(1);
  const Queue queue(session.gpu);
  const hsa_signal_t done = make_signal(2);
  queue.dispatch(session.busy, session.arguments(kMs), done);
  copy(session.gpu.allocate(4096), session.gpu, other.allocate(4096), other, 4096, done);
  SHOW(await(done));
  queue.destroy();
  session.close();
}

void failures(uint64_t) {
  uint16_t version = 0;
  SHOW(hsa_system_get_info(HSA_SYSTEM_INFO_VERSION_MAJOR, &version));
  Session session;
  const hsa_agent_t cpu = session.cpu.handle, gpu = session.gpu.handle;
  const hsa_amd_memory_pool_t pool = session.gpu.pool;
  const hsa_signal_t done = make_signal();
  const hsa_queue_type32_t multi = HSA_QUEUE_TYPE_MULTI;
  hsa_queue_t* queue = nullptr;
  void* memory = nullptr;
  SHOW(hsa_agent_get_info(gpu, HSA_AGENT_INFO_NAME, nullptr));
  SHOW(hsa_agent_get_info({}, HSA_AGENT_INFO_VERSION_MAJOR, &version));
  SHOW(hsa_signal_create(1, 0, nullptr, nullptr));
  SHOW(hsa_queue_create(gpu, 100, multi, nullptr, nullptr, 0, 0, &queue));
  SHOW(hsa_queue_create(gpu, 128, multi, nullptr, nullptr, 0, 0, nullptr));
  SHOW(hsa_queue_create(cpu, 128, multi, nullptr, nullptr, 0, 0, &queue));
  SHOW(hsa_queue_destroy(nullptr));
  SHOW(hsa_amd_memory_pool_allocate(pool, 4096, 0, nullptr));
  SHOW(hsa_amd_memory_pool_allocate(pool, size_t{1} << 50, 0, &memory));
  SHOW(hsa_amd_memory_pool_free(&version));
  SHOW(hsa_amd_memory_async_copy(nullptr, gpu, &version, cpu, 2, 0, nullptr, done));
  SHOW(hsa_amd_memory_async_copy(&memory, gpu, &version, cpu, 2, 0, nullptr, {}));
  SHOW(hsa_amd_memory_async_copy(&memory, gpu, &version, cpu, 2, 1, nullptr, done));
  SHOW(hsa_executable_freeze(session.executable, nullptr));
  SHOW(hsa_executable_destroy({}));
  SHOW(hsa_signal_load_relaxed(done));
  session.close();
  SHOW(hsa_shut_down());
}

// A dispatch of no kernel, which the queue reports to its callback.
void bad_kernel(uint64_t) {
  Session session;
  struct Report {
    hsa_signal_t arrived = make_signal();
    hsa_status_t status{};
    hsa_queue_t* queue = nullptr;
  } report;
  const auto on_error = [](hsa_status_t status, hsa_queue_t* queue, void* data) {
    auto& filled = *static_cast<Report*>(data);
    filled.status = status;
    filled.queue = queue;
    hsa_signal_store_screlease(filled.arrived, 0);
  };
  const Queue queue(session.gpu, 64, on_error, &report);
  queue.dispatch({}, nullptr);
  await(report.arrived);
  SHOW(report.status);
  SHOW(report.queue == queue.handle);
  queue.destroy();
  session.close();
}

void one_kernel(Session& session) {
  const Queue queue(session.gpu);
  queue.dispatch(session.busy, session.arguments(kMs));
  queue.drain();
  queue.destroy();
}

// One kernel while initialised twice, one after the first shutdown, and one after a new start.
void init_twice(uint64_t) {
  SHOW(hsa_init());
  Session session;
  one_kernel(session);
  SHOW(hsa_shut_down());
  one_kernel(session);
  session.close();
  Session again;
  one_kernel(again);
  again.close();
}

// One kernel completes, one never does, and one waits behind it; so does a copy.
struct Stuck : Session {
  Queue queue{gpu};

  Stuck() {
    const hsa_signal_t first = make_signal(), never = make_signal();
    queue.dispatch(busy, arguments(kMs), first);
    queue.dispatch(busy, arguments(kForever), never);
    queue.dispatch(scale, arguments(0));
    copy(gpu.allocate(4096), gpu, cpu.allocate(4096), cpu, 4096, make_signal(), &never);
    SHOW(await(first));
    SHOW(await(never, 20 * kMs));
  }
};

void stuck_at_exit(uint64_t) { Stuck(); }

void stuck_at_queue_destroy(uint64_t) {
  Stuck stuck;
  stuck.queue.destroy();
  stuck.close();
}

void stuck_at_shut_down(uint64_t) {
  Stuck();
  SHOW(hsa_shut_down());
}

void stuck_until_killed(uint64_t) {
  Stuck();
  stand_by();
}

void init(uint64_t) {
  SHOW(hsa_init());
  SHOW(hsa_shut_down());
}

}  // namespace

int main(int argc, char** argv) {
  return run_scenario({{"work", work},
                       {"gpu_at_both_ends", gpu_at_both_ends},
                       {"shapes", shapes},
                       {"threads", threads},
                       {"times", times},
                       {"barriers", barriers},
                       {"scratch", scratch},
                       {"second_gpu", second_gpu},
                       {"failures", failures},
                       {"bad_kernel", bad_kernel},
                       {"init", init},
                       {"init_twice", init_twice},
                       {"stuck_at_exit", stuck_at_exit},
                       {"stuck_at_queue_destroy", stuck_at_queue_destroy},
                       {"stuck_at_shut_down", stuck_at_shut_down},
                       {"stuck_until_killed", stuck_until_killed}},
                      argc, argv);
}
