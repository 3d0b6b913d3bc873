#include "inprocess/sources/amd/device/dispatches.h"

#include "common/support/keep_errno.h"
#include "inprocess/sources/amd/device/code_objects.h"
#include "inprocess/sources/amd/device/poller.h"
#include "inprocess/sources/amd/device/runtime.h"
#include "inprocess/sources/amd/recorder.h"
#include "inprocess/support/wait.h"

namespace furrow::amd {
namespace {

constinit std::atomic<uint64_t> dispatches_made{0};
constinit std::atomic<uint64_t> queues_made{0};
constinit std::atomic<int> overfull_queues{0};

}  // namespace

Interceptor::Interceptor(const hsa::Queue& queue, const Device& device)
    : queue_(queue),
      device_(device),
      sequence_(Poller::get().open_sequence()),
      number_(++queues_made),
      is_recorded_(is_recorded(Domain::kKernel)) {}

void Interceptor::close() {
  set_overfull(false);
  Poller::get().close_sequence(*sequence_);
}

bool Interceptor::any_is_overfull() { return overfull_queues != 0; }

void Interceptor::set_overfull(bool is_overfull) {
  if (is_overfull_ == is_overfull) return;
  is_overfull_ = is_overfull;
  overfull_queues += is_overfull ? 1 : -1;
}

uint64_t Interceptor::read_index(uint64_t runtimes) const {
  return is_overfull_ && sequence_->open != 0 ? std::min(runtimes, sequence_->reached.load())
                                              : runtimes;
}

void Interceptor::on_packets(const hsa::Packet* packets, uint64_t count, uint64_t index, void* self,
                             hsa::PacketWriter write) {
  auto& interceptor = *static_cast<Interceptor*>(self);
  if (interceptor.sequence_->is_closed) return write(packets, count);
  const KeepErrno keep;
  interceptor.wait_for_room(index);
  const auto rewrite = [&interceptor](std::span<hsa::Packet> copies) {
    for (hsa::Packet& packet : copies) {
      if (packet.can_signal()) interceptor.follow(packet);
      ++interceptor.written_;
    }
    return copies.data();
  };
  if (count == 1) {
    hsa::Packet packet = *packets;
    return write(rewrite({&packet, 1}), 1);
  }
  // Only another tool's interceptor sends several. The writer may be called only once.
  interceptor.several_.assign(packets, packets + count);
  write(rewrite(interceptor.several_), count);
}

// The runtime frees the program's slot at once, and sets aside what the device has no room for.
// Later packets would then come here during the wrong call, and ROCm 5 can reorder or strand them.
// So the program waits here, as it would have for its slot; but not for ever, since it may itself
// be what the device waits for. After that it is shown how full the queue really is.
void Interceptor::wait_for_room(uint64_t index) {
  constexpr uint64_t kMargin = 4;  // for the runtime's own packets, and a late read index
  constexpr uint64_t kTimeoutNs = 1'000'000'000;
  if (written_ % std::max(queue_.size / 4, 1U) == 0) Poller::get().wake();
  for (;;) {
    const uint64_t reached = sequence_->reached;
    const uint64_t ahead = written_ - reached;
    if (ahead + kMargin <= queue_.size || sequence_->open == 0) return set_overfull(false);
    if (Poller::is_this_thread()) return;

    const uint64_t now = ring::monotonic_ns();
    if (std::exchange(stalled_at_, reached) != reached) stalled_since_ns_ = now;
    const uint64_t waited = now - stalled_since_ns_;
    // One packet can safely be set aside if no other is right behind it.
    const bool is_safe =
        ahead + 1 < queue_.size || runtime.queue_load_write_index_relaxed(&queue_) <= index + 1;
    if (waited > (is_safe ? kTimeoutNs : 10 * kTimeoutNs)) return set_overfull(true);

    Poller::get().wake();
    sleep_ns(std::min<uint64_t>(waited / 8 + 1, 1'000'000));
  }
}

void Interceptor::follow(hsa::Packet& packet) {
  constexpr uint64_t kMostUnfollowed = 16;
  const bool is_kernel = packet.type() == hsa::Packet::Type::kKernel;
  // Its signal must not overtake those of earlier work, nor their records.
  const bool is_needed = (packet.completion != 0 && sequence_->open != 0) ||
                         written_ - last_followed_ >= kMostUnfollowed;
  if (!is_kernel && !is_needed) return;

  Poller& poller = Poller::get();
  Work* work = poller.take();
  if (work == nullptr) return;
  if (packet.completion != 0 && !hold_signal(packet.completion)) {
    if (is_kernel)
      report_unrecorded_once("kernels whose completion signal is a doorbell or is not valid");
    return poller.put_back(*work);
  }
  if (is_kernel) announce(packet, *work);
  if (work->state.kind == Work::Kind::kUnreported && !is_needed) {
    if (packet.completion != 0) release_signal(packet.completion);
    return poller.put_back(*work);
  }

  work->state.agent = device_.handle;
  work->state.awaited = std::exchange(packet.completion, work->signal);
  work->state.waits_for_earlier = (packet.header & hsa::Packet::kBarrierBit) != 0;
  work->state.position = last_followed_ = written_;
  work->state.submitted_ns = ring::monotonic_ns();
  poller.submit(*sequence_, *work);
}

void Interceptor::announce(const hsa::Packet& packet, Work& work) const {
  const bool has_listeners = consumer::open_kernel(work.events);
  if (!is_recorded_ && !has_listeners) return;

  Work::State& state = work.state;
  const KernelName kernel = find_kernel(packet.kernel_object);
  const KernelLaunch launch{{state.id.acquire(), device_.number, number_, state.id.stream},
                            kernel.symbol,
                            ++dispatches_made,
                            kernel.id,
                            packet.grid,
                            {packet.workgroup[0], packet.workgroup[1], packet.workgroup[2]},
                            packet.private_bytes,
                            packet.group_bytes};
  state.is_heard =
      has_listeners && consumer::enqueue_kernel(work.events, device_, queue_.id, launch);
  if (is_recorded_) state.ticket = recorder()->launch_kernel(launch);
  if (state.ticket != 0 || state.is_heard) {
    state.kind = Work::Kind::kKernel;
  } else {
    std::exchange(state.id, {}).release();
  }
}

}  // namespace furrow::amd
