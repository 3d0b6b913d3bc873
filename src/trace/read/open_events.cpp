#include "trace/read/open_events.h"

#include <unordered_map>

namespace furrow::trace {

void OpenRanges::keep(std::span<const Range> ranges, uint64_t now_ns) {
  // Built on the side, since `ranges` may point into what is kept now.
  OpenRanges kept;
  kept.last_ns_ = now_ns;
  kept.ranges_.assign(ranges.begin(), ranges.end());
  // Each label once, or a deep recursion would hold its long name at every level.
  std::unordered_map<const Label*, size_t> places;
  for (const Range& range : ranges) {
    if (places.try_emplace(range.label, places.size()).second) kept.labels_.push_back(*range.label);
    kept.args_.insert(kept.args_.end(), range.args, range.args + range.label->arg_count);
  }
  const uint64_t* args = kept.args_.data();
  for (Range& range : kept.ranges_) {
    range.label = &kept.labels_[places[range.label]];
    range.args = args;
    args += range.label->arg_count;
  }
  *this = std::move(kept);
}

std::optional<uint64_t> SpanMatcher::start(const Thread& thread, uint64_t key, const Event& event) {
  const Key full_key{thread.process->index, key};
  if (const auto stop = stops_.extract(full_key)) return stop.mapped();
  starts_.try_emplace(full_key, Start{&thread,
                                      *event.label,
                                      {event.args, event.args + event.label->arg_count},
                                      event.start_ns});
  return std::nullopt;
}

std::optional<SpanMatcher::Start> SpanMatcher::stop(const Thread& thread, uint64_t key,
                                                    uint64_t ns) {
  const Key full_key{thread.process->index, key};
  if (const auto start = starts_.extract(full_key)) return std::move(start.mapped());
  if (!stops_.try_emplace(full_key, ns).second) ++repeated_stops_;
  return std::nullopt;
}

void SpanMatcher::adopt(SpanMatcher earlier,
                        const std::function<void(const Start&, uint64_t stop)>& matched) {
  // Only this one's halves are gone through: the earlier ones can pile up over a whole run.
  std::swap(*this, earlier);
  SpanMatcher& later = earlier;
  repeated_stops_ += later.repeated_stops_;
  for (const auto& [key, ns] : later.stops_) {
    if (const auto start = starts_.extract(key)) {
      matched(start.mapped(), ns);
    } else if (!stops_.try_emplace(key, ns).second) {
      ++repeated_stops_;
    }
  }
  for (auto& [key, start] : later.starts_) {
    start.label.memo = nullptr;  // it may go to another consumer
    if (const auto stop = stops_.extract(key)) {
      matched(start, stop.mapped());
    } else {
      starts_.try_emplace(key, std::move(start));
    }
  }
}

}  // namespace furrow::trace
