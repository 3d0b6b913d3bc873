#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace furrow::torch {

// For the few objects that one thread hands to another. It takes no lock.
class AddressSet {
 public:
  // False if there is no room.
  bool insert(const void* address) { return replace(address, nullptr, address); }
  // Whether it was there.
  bool erase(const void* address) { return replace(address, address, nullptr); }

 private:
  static constexpr size_t kPlaces = 4093;
  static constexpr size_t kProbes = 32;

  bool replace(const void* address, const void* old, const void* fresh) {
    for (size_t probe = 0; probe < kProbes; ++probe) {
      auto& place = places_[(reinterpret_cast<uintptr_t>(address) + probe) % kPlaces];
      const void* found = old;
      if (place.load(std::memory_order_relaxed) == old &&
          place.compare_exchange_strong(found, fresh))
        return true;
    }
    return false;
  }

  std::array<std::atomic<const void*>, kPlaces> places_{};
};

}  // namespace furrow::torch
