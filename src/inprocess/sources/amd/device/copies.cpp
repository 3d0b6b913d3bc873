// Asynchronous copies.
#include "common/ring/clock.h"
#include "inprocess/sources/amd/device/poller.h"
#include "inprocess/sources/amd/device/runtime.h"
#include "inprocess/sources/amd/device/tracing.h"
#include "inprocess/sources/amd/globals.h"
#include "inprocess/sources/amd/recorder.h"

namespace furrow::amd {
namespace {

bool is_on_host(const void* memory) {
  hsa::PointerInfo info;
  if (!runtime.pointer_info ||
      runtime.pointer_info(memory, &info, nullptr, nullptr, nullptr) != hsa::kSuccess) {
    return false;
  }
  return info.kind == info.kLocked ||
         (info.kind == info.kAllocated && info.owner != 0 && !device_of(info.owner).is_gpu());
}

// An agent need only reach its memory, so OpenMP's offload names the GPU at both ends.
Copy copy_between(const void* from, hsa::Handle from_agent, const void* to, hsa::Handle to_agent,
                  size_t bytes) {
  const Device& source = device_of(from_agent);
  if (from_agent == to_agent && source.is_gpu()) {
    if (is_on_host(from)) return {first_host(), source, bytes};
    if (is_on_host(to)) return {source, first_host(), bytes};
  }
  return {source, device_of(to_agent), bytes};
}

struct Copies {
  std::shared_ptr<Sequence> sequence = Poller::get().open_sequence();
  std::atomic<bool> program_times_them{false};
};

Copies& copies() { return per_process<Copies>(); }

void announce_copy(const Copy& copy, Work& work) {
  CorrelationRef& id = work.state.id;
  work.state.is_heard = consumer::begin_copy(work.events, copy, id);
  if (!is_recorded(Domain::kCopy)) return;
  const int32_t mover = copy.from.is_gpu() ? copy.from.number : copy.to.number;
  work.state.ticket = recorder()->launch_copy({{id.acquire(), mover, 0, id.stream},
                                               Transfer::kCopy,
                                               copy.from.number,
                                               copy.to.number,
                                               copy.bytes});
}

void give_up_copy(Work& work) {
  if (work.state.ticket != 0) recorder()->withdraw(work.state.ticket);
  if (work.state.is_heard) consumer::refuse_copy(work.events);
  work.state.id.release();
  release_signal(work.state.awaited);
  Poller::get().put_back(work);
}

// `start` is given the signal to use. A copy that nobody hears of is followed too, if it might
// overtake another or if the program will ask for its times.
template <typename Start>
hsa::Status follow_copy(const Copy& copy, hsa::Handle signal, Start start) {
  // The runtime refuses these, or never signals them.
  if (copy.from.handle == 0 || copy.to.handle == 0 || copy.bytes == 0) return start(signal);
  if (!hold_signal(signal)) return start(signal);
  Work* work = Poller::get().take();
  if (work == nullptr) {
    release_signal(signal);
    return start(signal);
  }

  Work::State& state = work->state;
  state.kind =
      copy.from.is_gpu() || copy.to.is_gpu() ? Work::Kind::kTimedCopy : Work::Kind::kHostCopy;
  state.awaited = signal;
  state.program_times_copies = copies().program_times_them;
  announce_copy(copy, *work);
  if (state.ticket == 0 && !state.is_heard && !state.program_times_copies &&
      copies().sequence->open == 0) {
    give_up_copy(*work);
    return start(signal);
  }

  state.submitted_ns = ring::monotonic_ns();
  const hsa::Status status = start(work->signal);
  if (status == hsa::kSuccess) {
    Poller::get().submit(*copies().sequence, *work);
  } else {
    give_up_copy(*work);
  }
  return status;
}

hsa::Status copy_bytes(void* to, hsa::Handle to_agent, const void* from, hsa::Handle from_agent,
                       size_t bytes, uint32_t wait_count, const hsa::Handle* waits,
                       hsa::Handle signal) {
  return follow_copy(copy_between(from, from_agent, to, to_agent, bytes), signal,
                     [&](hsa::Handle used) {
                       return runtime.memory_async_copy(to, to_agent, from, from_agent, bytes,
                                                        wait_count, waits, used);
                     });
}

hsa::Status copy_on_engine(void* to, hsa::Handle to_agent, const void* from, hsa::Handle from_agent,
                           size_t bytes, uint32_t wait_count, const hsa::Handle* waits,
                           hsa::Handle signal, uint32_t engine, bool insists) {
  return follow_copy(
      copy_between(from, from_agent, to, to_agent, bytes), signal, [&](hsa::Handle used) {
        return runtime.memory_async_copy_on_engine(to, to_agent, from, from_agent, bytes,
                                                   wait_count, waits, used, engine, insists);
      });
}

hsa::Status copy_block(const void* to, const hsa::Extent* to_offset, const void* from,
                       const hsa::Extent* from_offset, const hsa::Extent* extent, hsa::Handle agent,
                       hsa::Direction direction, uint32_t wait_count, const hsa::Handle* waits,
                       hsa::Handle signal) {
  const Device& gpu = device_of(agent);
  const Copy copy{direction == hsa::Direction::kHostToDevice ? first_host() : gpu,
                  direction == hsa::Direction::kDeviceToHost ? first_host() : gpu,
                  extent != nullptr ? uint64_t{extent->x} * extent->y * extent->z : 0};
  return follow_copy(copy, signal, [&](hsa::Handle used) {
    return runtime.memory_async_copy_rect(to, to_offset, from, from_offset, extent, agent,
                                          direction, wait_count, waits, used);
  });
}

// HIP turns it off whenever it has no use for it.
hsa::Status set_copy_profiling(bool is_on) {
  copies().program_times_them = is_on;
  return runtime.profiling_async_copy_enable(true);
}

}  // namespace

void watch_copies() {
  if (copies().sequence->is_closed) copies().sequence = Poller::get().open_sequence();
  set_copy_profiling(false);
  runtime.profiling_async_copy_enable.replace_with(set_copy_profiling);
  runtime.memory_async_copy.replace_with(copy_bytes);
  runtime.memory_async_copy_rect.replace_with(copy_block);
  if (runtime.memory_async_copy_on_engine) {
    runtime.memory_async_copy_on_engine.replace_with(copy_on_engine);
  }
}

}  // namespace furrow::amd
