#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>

namespace furrow::sdk {

// Objects that last as long as the process, found by handle with no lock. Each table's handles have
// their own range, so that one of the wrong kind matches nothing.
template <typename Item, uint64_t kFirstHandle>
class HandleTable {
 public:
  // `make` is given the index and the handle. Null if the table is full, or if `make` gives null.
  template <typename Make>
  Item* add(Make make) {
    const std::lock_guard lock(adding_);
    const size_t index = count_;
    if (index == items_.size()) return nullptr;
    items_[index] = make(index, kFirstHandle + index);
    if (items_[index] != nullptr) ++count_;
    return items_[index];
  }

  [[nodiscard]] Item* find(uint64_t handle) const {
    return handle - kFirstHandle < count_ ? items_[handle - kFirstHandle] : nullptr;
  }

  [[nodiscard]] std::span<Item* const> all() const { return {items_.data(), count_}; }

 private:
  std::mutex adding_;
  std::atomic<size_t> count_{0};
  std::array<Item*, 0x1000> items_{};
};

}  // namespace furrow::sdk
