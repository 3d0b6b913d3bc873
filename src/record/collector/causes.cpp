#include "record/collector/causes.h"

#include <algorithm>
#include <vector>

namespace furrow::collector {

void Causes::add(const ring::CauseRecord& record, Ticks time, uint32_t tid, std::string_view tags) {
  constexpr uint64_t kCausesPerRound = 1 << 13;
  if (++added_in_round_ == kCausesPerRound) begin_round();
  if (!last_tags_ || *last_tags_ != tags) last_tags_ = std::make_shared<const std::string>(tags);
  causes_[record.id] = {record.correlation, time, tid, record.is_wanted != 0, last_tags_};
}

const Causes::Cause* Causes::answer(uint64_t id) {
  const auto found = causes_.find(id);
  if (found == causes_.end()) return nullptr;
  found->second.answered_in = round_;
  close(found->second.time);
  return &found->second;
}

// Forgets those that were answered but have been quiet for a whole round and, if too many were
// never answered, the older half.
void Causes::begin_round() {
  constexpr size_t kMostCauses = 1 << 18;
  std::erase_if(causes_, [this](const auto& entry) {
    return entry.second.answered_in != 0 && entry.second.answered_in != round_;
  });
  ++round_;
  added_in_round_ = 0;
  if (causes_.size() < kMostCauses) return;

  std::vector<Ticks> times;
  times.reserve(causes_.size());
  for (const auto& [id, cause] : causes_) times.push_back(cause.time);
  const auto middle = times.begin() + std::ssize(times) / 2;
  std::ranges::nth_element(times, middle);
  std::erase_if(causes_, [&](const auto& entry) { return entry.second.time <= *middle; });
}

uint64_t Causes::count_after_last_answer() const {
  return static_cast<uint64_t>(std::ranges::count_if(causes_, [this](const auto& entry) {
    return entry.second.is_wanted && entry.second.time > answered_until_;
  }));
}

}  // namespace furrow::collector
