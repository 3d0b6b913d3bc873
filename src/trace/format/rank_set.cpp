#include "trace/format/rank_set.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/units.h"
#include "common/model/rank.h"

namespace furrow::trace {

std::optional<RankSet> RankSet::parse(std::string_view text) {
  const auto take_number = [&text](uint32_t& number) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    text = {end, text.end()};
    return error == std::errc() && number < kMostRanks;
  };
  const auto take = [&text](char sign) {
    const bool is_there = text.starts_with(sign);
    if (is_there) text.remove_prefix(1);
    return is_there;
  };
  RankSet set;
  do {
    uint32_t first = 0;
    if (!take_number(first)) return std::nullopt;
    uint32_t last = first;
    if (take('-') && (!take_number(last) || last < first)) return std::nullopt;
    set.add(first, last);
  } while (take(','));
  if (!text.empty()) return std::nullopt;
  return set;
}

RankSet RankSet::below(uint32_t count) {
  RankSet set;
  if (count != 0) set.add(0, count - 1);
  return set;
}

void RankSet::add(uint32_t first, uint32_t last) {
  const auto from =
      std::ranges::lower_bound(runs_, first, {}, [](const Run& run) { return run.last + 1; });
  auto to = from;
  for (; to != runs_.end() && to->first <= last + 1; ++to) {
    first = std::min(first, to->first);
    last = std::max(last, to->last);
  }
  runs_.insert(runs_.erase(from, to), {first, last});
}

RankSet RankSet::without(const RankSet& other) const {
  RankSet rest;
  for (Run run : runs_) {
    auto hole = std::ranges::lower_bound(other.runs_, run.first, {}, &Run::last);
    for (; hole != other.runs_.end() && hole->first <= run.last; ++hole) {
      if (hole->first > run.first) rest.runs_.push_back({run.first, hole->first - 1});
      run.first = hole->last + 1;
    }
    if (run.first <= run.last) rest.runs_.push_back(run);
  }
  return rest;
}

uint32_t RankSet::size() const {
  uint32_t count = 0;
  for (const Run& run : runs_) count += run.last - run.first + 1;
  return count;
}

bool RankSet::contains(uint32_t rank) const {
  const auto run = std::ranges::lower_bound(runs_, rank, {}, &Run::last);
  return run != runs_.end() && run->first <= rank;
}

std::string RankSet::text_of(size_t runs) const {
  std::string text;
  for (size_t at = 0; at < runs; ++at) {
    text += fmt::format("{}{}", at == 0 ? "" : ",", runs_[at].first);
    if (runs_[at].last != runs_[at].first) text += fmt::format("-{}", runs_[at].last);
  }
  return text;
}

std::string RankSet::phrase() const {
  constexpr size_t kMostRuns = 8;
  if (runs_.size() <= kMostRuns) return (size() == 1 ? "rank " : "ranks ") + text();
  return fmt::format("{} ({},...)", counted(size(), "rank"), text_of(kMostRuns));
}

}  // namespace furrow::trace
