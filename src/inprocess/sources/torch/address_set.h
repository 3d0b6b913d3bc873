#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace furrow::torch {

// For the few objects that one thread hands to another. It takes no lock.
class AddressSet {
 public:
  // Returns a number that no other entry has had, since addresses come again. 0 if there is no
  // room.
  uint64_t insert(const void* address) {
    for (size_t probe = 0; probe < kProbes; ++probe) {
      const size_t at = place_of(address, probe);
      if (replace(at, nullptr, address)) return ++uses_[at] * kPlaces + at;
    }
    return 0;
  }

  // Returns that number, or 0 if it was not there.
  uint64_t erase(const void* address) {
    for (size_t probe = 0; probe < kProbes; ++probe) {
      const size_t at = place_of(address, probe);
      const uint64_t uses = uses_[at].load(std::memory_order_relaxed);
      if (replace(at, address, nullptr)) return uses * kPlaces + at;
    }
    return 0;
  }

 private:
  static constexpr size_t kPlaces = 4093;
  static constexpr size_t kProbes = 32;

  static size_t place_of(const void* address, size_t probe) {
    return (reinterpret_cast<uintptr_t>(address) + probe) % kPlaces;
  }

  bool replace(size_t at, const void* old, const void* fresh) {
    return places_[at].load(std::memory_order_relaxed) == old &&
           places_[at].compare_exchange_strong(old, fresh);
  }

  std::array<std::atomic<const void*>, kPlaces> places_{};
  std::array<std::atomic<uint64_t>, kPlaces> uses_{};
};

}  // namespace furrow::torch
