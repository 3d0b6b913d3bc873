#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <unordered_set>
#include <utility>

#include "model/event.h"

namespace furrow::collector {

// When a process's recent teams ended. See TeamRole.
class Teams {
 public:
  void began(uint64_t id) { running_.insert(id); }

  void ended(uint64_t id, Ticks time) {
    constexpr size_t kRemembered = 1024;
    running_.erase(id);
    if (ended_.size() == kRemembered) ended_.pop_front();
    ended_.emplace_back(id, time);
  }

  // Nothing if it still runs, and 0 if it ended too long ago to say when.
  [[nodiscard]] std::optional<Ticks> end_of(uint64_t id) const {
    if (id == 0 || running_.contains(id)) return std::nullopt;
    for (const auto& [ended_id, time] : ended_) {
      if (ended_id == id) return time;
    }
    return 0;
  }

  void serialize(auto& archive) { archive(running_, ended_); }

 private:
  std::unordered_set<uint64_t> running_;
  std::deque<std::pair<uint64_t, Ticks>> ended_;
};

}  // namespace furrow::collector
