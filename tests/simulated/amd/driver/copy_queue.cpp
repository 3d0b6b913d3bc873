// Consumes the packets of a copy engine (SDMA, version 4), which are runs of 32-bit words.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

#include "events.h"
#include "queues.h"
#include "settings.h"

namespace bed {
namespace {

using Words = const uint32_t*;

constexpr uint64_t bits(uint32_t word, int first, int count) {
  return word >> first & ((uint64_t{1} << count) - 1);
}

uint64_t wide(Words words) { return words[0] | uint64_t{words[1]} << 32; }

template <typename T = std::byte>
T* address(Words words) {
  return reinterpret_cast<T*>(wide(words));
}

class CopyQueue : public Engine {
 public:
  CopyQueue(std::span<std::byte> ring, HsaQueueResource& resource) : Engine(0), ring_(ring) {
    resource.Queue_DoorBell_aql = doorbell();
    resource.Queue_read_ptr_aql = &read_;
    resource.Queue_write_ptr_aql = &written_;
  }

  void run() override {
    for (;;) {
      await_packet(read_);
      const size_t words = execute(reinterpret_cast<Words>(&ring_[read_ % ring_.size()]));
      shared(read_) += words * sizeof(uint32_t);
    }
  }

 private:
  // The low half of a packet's first word: its operation, and above that the variant.
  enum Operation {
    kNothing = 0,
    kCopy = 1,
    kCopyBox = 1 | 4 << 8,
    kFence = 5,
    kTrap = 6,
    kPoll = 8,
    kAtomicAdd = 10,
    kTimestamp = 13 | 2 << 8,
  };

  // Returns the packet's length.
  size_t execute(Words packet) {
    switch (bits(packet[0], 0, 16)) {
      case kNothing: return 1;
      case kCopy: copy(packet); return 7;
      case kCopyBox: copy_box(packet); return 13;
      case kFence: shared(*address<uint32_t>(packet + 1)) = packet[3]; return 4;
      case kTrap: raise_event(packet[1]); return 2;
      case kPoll: await_value(packet); return 6;
      case kAtomicAdd: shared(*address<uint64_t>(packet + 1)) += wide(packet + 3); return 8;
      case kTimestamp: *address<uint64_t>(packet + 1) = gpu_ticks(time()); return 3;
      default:
        std::fprintf(stderr, "simulated GPU: the SDMA packet %#x is not simulated\n", packet[0]);
        std::abort();
    }
  }

  void copy(Words packet) {
    const uint64_t bytes = bits(packet[1], 0, 22) + 1;
    std::memmove(address(packet + 5), address(packet + 3), bytes);
    spend(bytes);
  }

  void copy_box(Words packet) {
    const uint64_t unit = uint64_t{1} << bits(packet[0], 29, 3);
    const auto row = [&](Words side, uint64_t y, uint64_t z) {
      const uint64_t pitch = bits(side[3], 13, 19) + 1, slice = bits(side[4], 0, 28) + 1;
      return address(side) + (bits(side[2], 0, 14) + y * pitch + z * slice) * unit;
    };
    const uint64_t width = (bits(packet[11], 0, 14) + 1) * unit;
    const uint64_t height = bits(packet[11], 16, 14) + 1, depth = bits(packet[12], 0, 11) + 1;
    for (uint64_t z = 0; z < depth; ++z)
      for (uint64_t y = 0; y < height; ++y)
        std::memmove(row(packet + 6, y, z), row(packet + 1, y, z), width);
    spend(width * height * depth);
  }

  void spend(uint64_t bytes) {
    const uint64_t start = time();
    work_for(copy_ns(bytes));
    log("copy", std::to_string(bytes), start);
  }

  // The other use of this packet polls a register, to flush a cache.
  void await_value(Words packet) {
    if (const bool in_memory = bits(packet[0], 31, 1); !in_memory) return;
    await([&] { return (shared(*address<uint32_t>(packet + 1)) & packet[4]) == packet[3]; });
  }

  std::span<std::byte> ring_;
  uint64_t read_ = 0, written_ = 0;
};

}  // namespace

std::unique_ptr<Engine> make_copy_queue(std::span<std::byte> ring, HsaQueueResource& resource) {
  return std::make_unique<CopyQueue>(ring, resource);
}

}  // namespace bed
