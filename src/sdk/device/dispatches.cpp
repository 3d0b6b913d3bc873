#include "sdk/device/dispatches.h"

#include "ring/clock.h"
#include "sdk/device/code_objects.h"
#include "sdk/device/runtime.h"
#include "sdk/device/watcher.h"
#include "sdk/recorder.h"

namespace furrow::sdk::device {
namespace {

constinit std::atomic<uint64_t> dispatches_made{0};
constinit std::atomic<uint64_t> queues_made{0};
constinit std::atomic<int> overfull_queues{0};

}  // namespace

Interceptor::Interceptor(const hsa::Queue& queue, const Device& device)
    : queue_(queue),
      device_(device),
      lane_(Watcher::get().open_lane()),
      number_(++queues_made),
      is_recorded_(is_recorded(Domain::kKernel)) {}

void Interceptor::close() {
  set_overfull(false);
  Watcher::get().close_lane(*lane_);
}

bool Interceptor::any_is_overfull() { return overfull_queues != 0; }

void Interceptor::set_overfull(bool is_overfull) {
  if (is_overfull_ == is_overfull) return;
  is_overfull_ = is_overfull;
  overfull_queues += is_overfull ? 1 : -1;
}

uint64_t Interceptor::read_index(uint64_t runtimes) const {
  return is_overfull_ && lane_->open != 0 ? std::min(runtimes, lane_->reached.load()) : runtimes;
}

void Interceptor::on_packets(const hsa::Packet* packets, uint64_t count, uint64_t index, void* self,
                             hsa::PacketWriter write) {
  auto& interceptor = *static_cast<Interceptor*>(self);
  if (interceptor.lane_->is_closed) return write(packets, count);
  const ring::KeepErrno keep;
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
  constexpr uint64_t kPatienceNs = 1'000'000'000;
  if (written_ % std::max(queue_.size / 4, 1U) == 0) Watcher::get().hurry();
  for (;;) {
    const uint64_t reached = lane_->reached;
    const uint64_t ahead = written_ - reached;
    if (ahead + kMargin <= queue_.size || lane_->open == 0) return set_overfull(false);
    if (Watcher::is_this_thread()) return;

    const uint64_t now = ring::monotonic_ns();
    if (std::exchange(stalled_at_, reached) != reached) stalled_since_ns_ = now;
    const uint64_t waited = now - stalled_since_ns_;
    // One packet can safely be set aside if no other is right behind it.
    const bool is_safe =
        ahead + 1 < queue_.size || runtime.queue_load_write_index_relaxed(&queue_) <= index + 1;
    if (waited > (is_safe ? kPatienceNs : 10 * kPatienceNs)) return set_overfull(true);

    Watcher::get().hurry();
    const timespec nap{0, static_cast<long>(std::min<uint64_t>(waited / 8 + 1, 1'000'000))};
    syscall(SYS_nanosleep, &nap, nullptr);  // not a cancellation point
  }
}

void Interceptor::follow(hsa::Packet& packet) {
  constexpr uint64_t kMostUnfollowed = 16;
  const bool is_kernel = packet.type() == hsa::Packet::Type::kKernel;
  // Its signal must not overtake those of earlier work, nor their records.
  const bool is_needed =
      (packet.completion != 0 && lane_->open != 0) || written_ - last_followed_ >= kMostUnfollowed;
  if (!is_kernel && !is_needed) return;

  Watcher& watcher = Watcher::get();
  Work* work = watcher.take();
  if (work == nullptr) return;
  if (packet.completion != 0 && !hold_signal(packet.completion)) {
    static constinit std::atomic<bool> admitted{false};
    if (is_kernel && !admitted.exchange(true)) {
      admit_gap("kernels whose completion signal is a doorbell or is not valid");
    }
    return watcher.put_back(*work);
  }
  if (is_kernel) announce(Thread::current(), packet, *work);
  if (work->facts.sort == Work::Sort::kUnheard && !is_needed) {
    if (packet.completion != 0) release_signal(packet.completion);
    return watcher.put_back(*work);
  }

  work->facts.agent = device_.handle;
  work->facts.awaited = std::exchange(packet.completion, work->signal);
  work->facts.waits_for_earlier = (packet.header & hsa::Packet::kBarrierBit) != 0;
  work->facts.position = last_followed_ = written_;
  work->facts.submitted_ns = ring::monotonic_ns();
  watcher.submit(*lane_, *work);
}

void Interceptor::announce(Thread& thread, const hsa::Packet& packet, Work& work) const {
  work.start.open(thread, kKernelDispatch, ROCPROFILER_KERNEL_DISPATCH_ENQUEUE);
  work.end.open(thread, kKernelDispatch, ROCPROFILER_KERNEL_DISPATCH_COMPLETE);
  if (!is_recorded_ && !work.start.is_heard() && !work.end.is_heard()) return;

  const KernelName kernel = find_kernel(packet.kernel_object);
  const HeldId id = work.facts.id = HeldId::take(thread);
  const uint64_t dispatch_id = ++dispatches_made;
  const std::array<uint32_t, 3> group{packet.workgroup[0], packet.workgroup[1],
                                      packet.workgroup[2]};
  work.dispatch = {
      .size = sizeof work.dispatch,
      .start_timestamp = 0,
      .end_timestamp = 0,
      .dispatch_info = {.size = offsetof(rocprofiler_kernel_dispatch_info_t, reserved_padding),
                        .agent_id = device_.id,
                        .queue_id = {queue_.id},
                        .kernel_id = kernel.id,
                        .dispatch_id = dispatch_id,
                        .private_segment_size = packet.private_bytes,
                        .group_segment_size = packet.group_bytes,
                        .workgroup_size = {group[0], group[1], group[2]},
                        .grid_size = {packet.grid[0], packet.grid[1], packet.grid[2]},
                        .reserved_padding = {}}};

  work.start.correlate(thread, id.correlation);
  work.start.call(thread, ROCPROFILER_CALLBACK_PHASE_ENTER, work.dispatch);
  work.end.follow(thread, id.correlation, work.start, ROCPROFILER_KERNEL_DISPATCH_ENQUEUE);
  work.start.call(thread, ROCPROFILER_CALLBACK_PHASE_EXIT, work.dispatch);
  if (is_recorded_) {
    work.facts.ticket =
        recorder()->launch_kernel({{id.correlation, device_.number, number_, id.stream},
                                   kernel.symbol,
                                   dispatch_id,
                                   kernel.id,
                                   packet.grid,
                                   group,
                                   packet.private_bytes,
                                   packet.group_bytes});
  }
  if (work.facts.ticket != 0 || work.end.is_heard()) {
    work.facts.sort = Work::Sort::kKernel;
  } else {
    std::exchange(work.facts.id, {}).release(thread);
  }
}

}  // namespace furrow::sdk::device
