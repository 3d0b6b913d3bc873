// Sees each packet on its way from the program to a GPU's queue.
#pragma once

#include <memory>
#include <vector>

#include "inprocess/sources/amd/device/devices.h"
#include "inprocess/sources/amd/device/work.h"

namespace furrow::amd {

// The runtime calls `on_packets` under the queue's lock.
class Interceptor {
 public:
  Interceptor(const hsa::Queue& queue, const Device& device);

  static void on_packets(const hsa::Packet* packets, uint64_t count, uint64_t index, void* self,
                         hsa::PacketWriter write);

  // Whether any queue has been overfilled, and so has a read index that must be held back.
  static bool any_is_overfull();
  [[nodiscard]] uint64_t read_index(uint64_t runtimes) const;

  // Once the queue is destroyed.
  void close();

 private:
  void wait_for_room(uint64_t index);
  void set_overfull(bool is_overfull);
  void follow(hsa::Packet& packet);
  void announce(const hsa::Packet& packet, Work& work) const;

  const hsa::Queue& queue_;
  const Device device_;
  const std::shared_ptr<Sequence> sequence_;
  const uint64_t number_;
  const bool is_recorded_;
  std::vector<hsa::Packet> several_;
  uint64_t written_ = 0;
  uint64_t last_followed_ = 0;
  uint64_t stalled_at_ = UINT64_MAX;
  uint64_t stalled_since_ns_ = 0;
  std::atomic<bool> is_overfull_{false};
};

}  // namespace furrow::amd
