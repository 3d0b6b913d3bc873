#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "model/event.h"

namespace furrow::collector {

// When a process's recent teams ended. See TeamRole.
class Teams {
 public:
  // For one that is still open when the collector stops reading its ring.
  void began(uint64_t id) { running_.push_back(id); }

  void ended(uint64_t id, Ticks time) {
    std::erase(running_, id);
    began_and_ended(id, time);
  }

  void began_and_ended(uint64_t id, Ticks time) {
    if (ended_.empty()) ended_.resize(kRemembered);
    ended_[ends_++ % kRemembered] = {id, time};
  }

  // Nothing if it still runs, and 0 if it ended too long ago to say when.
  [[nodiscard]] std::optional<Ticks> end_of(uint64_t id) const {
    if (id == 0 || std::ranges::count(running_, id) != 0) return std::nullopt;
    const auto found = std::ranges::find(ended_, id, &End::first);
    return found != ended_.end() ? found->second : 0;
  }

  void serialize(auto& archive) { archive(running_, ended_, ends_); }

 private:
  static constexpr size_t kRemembered = 1024;
  using End = std::pair<uint64_t, Ticks>;

  std::vector<uint64_t> running_;
  std::vector<End> ended_;
  uint64_t ends_ = 0;
};

}  // namespace furrow::collector
