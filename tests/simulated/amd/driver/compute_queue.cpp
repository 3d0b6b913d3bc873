// Consumes AQL packets, one at a time and in order.
#include <hsa/amd_hsa_signal.h>
#include <hsa/hsa_ext_amd.h>

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <utility>
#include <vector>

#include "events.h"
#include "kernels.h"
#include "memory.h"
#include "queues.h"
#include "settings.h"

namespace bed {
namespace {

using Packet = hsa_kernel_dispatch_packet_t;  // every kind has its header and signal in one place

amd_signal_t& signal_of(hsa_signal_t signal) {
  return *reinterpret_cast<amd_signal_t*>(signal.handle);
}

int64_t value_of(hsa_signal_t signal) { return shared(signal_of(signal).value); }

bool holds(hsa_signal_condition32_t condition, int64_t value, int64_t reference) {
  switch (condition) {
    case HSA_SIGNAL_CONDITION_EQ: return value == reference;
    case HSA_SIGNAL_CONDITION_NE: return value != reference;
    case HSA_SIGNAL_CONDITION_LT: return value < reference;
    default: return value >= reference;
  }
}

class ComputeQueue : public Engine {
 public:
  ComputeQueue(std::span<std::byte> ring, HsaQueueResource& resource)
      : Engine(1),
        ring_(reinterpret_cast<Packet*>(ring.data()), ring.size() / sizeof(Packet)),
        queue_(*reinterpret_cast<amd_queue_t*>(resource.QueueRptrValue -
                                               offsetof(amd_queue_t, read_dispatch_id))) {
    resource.Queue_DoorBell_aql = doorbell();
  }

  void run() override {
    for (;;) {
      await_packet(index_);
      if (type() == HSA_PACKET_TYPE_INVALID)
        await([&] { return type() != HSA_PACKET_TYPE_INVALID; });
      switch (type()) {
        case HSA_PACKET_TYPE_KERNEL_DISPATCH: dispatch(); break;
        case HSA_PACKET_TYPE_BARRIER_AND: barrier(/*needs_all=*/true); break;
        case HSA_PACKET_TYPE_BARRIER_OR: barrier(/*needs_all=*/false); break;
        case HSA_PACKET_TYPE_VENDOR_SPECIFIC: vendor_packet(); break;
        default: ask_runtime(kBadPacket);
      }
    }
  }

 private:
  // What the firmware writes to a queue's inactive signal.
  enum Request { kNeedsScratch = 1, kBadCode = 8, kBadPacket = 32, kDoneWithScratch = 512 };
  static constexpr uint8_t kPm4Format = 1;

  Packet& slot() { return ring_[index_ % ring_.size()]; }
  uint8_t type() { return static_cast<uint8_t>(shared(slot().header).load()); }
  bool has(amd_queue_properties_t property) {
    return shared(queue_.queue_properties) & static_cast<uint32_t>(property);
  }

  // Hands the slot back, which a GPU does when the packet starts and not when it ends.
  Packet take() {
    const Packet packet = slot();
    shared(slot().header).store(HSA_PACKET_TYPE_INVALID, std::memory_order_release);
    shared(queue_.read_dispatch_id).store(++index_, std::memory_order_release);
    return packet;
  }

  void dispatch() {
    const Kernel& kernel = kernel_at(slot().kernel_object);
    if (!kernel.run) ask_runtime(kBadCode);
    const uint32_t scratch = slot().private_segment_size;
    if (scratch > shared(queue_.scratch_wave64_lane_byte_size)) ask_runtime(kNeedsScratch);

    if (launch_ns_ > 0) work_for(launch_ns_);
    const uint64_t start = time();
    const uint64_t ns = kernel.run(slot().kernarg_address);
    const Packet packet = take();
    work_for(std::max(ns, kShortestKernelNs));
    log("kernel", kernel.name, start);
    complete(packet.completion_signal, start);
    if (scratch > 0 && has(AMD_QUEUE_PROPERTIES_USE_SCRATCH_ONCE)) {
      ask_runtime(kDoneWithScratch);
      await([&] { return !has(AMD_QUEUE_PROPERTIES_USE_SCRATCH_ONCE); });
    }
  }

  void barrier(bool needs_all) {
    const auto packet = std::bit_cast<hsa_barrier_and_packet_t>(take());
    const uint64_t start = time();
    // A dependency counts once it has been seen at 0, whatever becomes of it later.
    std::vector<hsa_signal_t> pending;
    std::ranges::copy_if(packet.dep_signal, std::back_inserter(pending), &hsa_signal_t::handle);
    if (!pending.empty() || !needs_all) {
      await([&] {
        const size_t met = std::erase_if(pending, [](auto signal) { return !value_of(signal); });
        return needs_all ? pending.empty() : met > 0;
      });
    }
    complete(packet.completion_signal, start);
  }

  // PM4 commands only flush caches here, of which there are none.
  void vendor_packet() {
    const auto packet = std::bit_cast<hsa_amd_barrier_value_packet_t>(slot());
    const bool waits = packet.header.AmdFormat == HSA_AMD_PACKET_TYPE_BARRIER_VALUE;
    if (!waits && packet.header.AmdFormat != kPm4Format) ask_runtime(kBadPacket);
    take();
    const uint64_t start = time();
    if (waits && packet.signal.handle)
      await(
          [&] { return holds(packet.cond, value_of(packet.signal) & packet.mask, packet.value); });
    complete(packet.completion_signal, start);
  }

  void complete(hsa_signal_t handle, uint64_t start) {
    if (!handle.handle) return;
    amd_signal_t& signal = signal_of(handle);
    if (has(AMD_QUEUE_PROPERTIES_ENABLE_PROFILING)) {
      signal.start_ts = gpu_ticks(start);
      signal.end_ts = gpu_ticks(time());
    }
    const uint32_t event = signal.event_id;  // the signal may be gone once it has changed
    --shared(signal.value);
    if (event) raise_event(event);
  }

  // The runtime answers with 0 if the queue may go on, which after an error it never does.
  void ask_runtime(Request request) {
    const hsa_signal_t inactive = queue_.queue_inactive_signal;
    int64_t idle = 0;  // or else the runtime is using the signal to destroy the queue
    if (shared(signal_of(inactive).value).compare_exchange_strong(idle, request))
      raise_event(signal_of(inactive).event_id);
    const bool is_error = request == kBadCode || request == kBadPacket;
    await([&] { return !is_error && value_of(inactive) == 0; });
  }

  const Kernel& kernel_at(uint64_t object) {
    if (const uint64_t frees = frees_so_far(); std::exchange(frees_, frees) != frees)
      kernels_.clear();
    const auto [entry, is_new] = kernels_.try_emplace(object);
    if (is_new) entry->second = identify_kernel(object);
    return entry->second;
  }

  std::span<Packet> ring_;
  amd_queue_t& queue_;
  const uint64_t launch_ns_ = launch_ns();
  uint64_t index_ = 0, frees_ = 0;
  std::unordered_map<uint64_t, Kernel> kernels_;
};

}  // namespace

std::unique_ptr<Engine> make_compute_queue(std::span<std::byte> ring, HsaQueueResource& resource) {
  return std::make_unique<ComputeQueue>(ring, resource);
}

}  // namespace bed
