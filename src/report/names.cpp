#include "report/names.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/roles.h"
#include "base/text.h"
#include "export/summary_fields.h"

namespace furrow::report {
namespace {

constexpr size_t kMostWithStats = 5'000;
constexpr size_t kMostBytesWithStats = 2'000'000;
constexpr size_t kMostBytesOfNames = 2'500'000;
constexpr size_t kHistogramBins = 32;

NameKey key_of_row(const analysis::Row& row) {
  return key_of(row.name->operation->domain, row.name->text, row.name->scope);
}

// Traces have "#aarrggbb". The page puts it into a style, so nothing else may pass.
std::string color_member(const analysis::Row& row) {
  if (!row.details) return "";
  for (const analysis::Details::Tag& tag : row.details->tags()) {
    if (tag.key != kColorTag || tag.values.empty()) continue;
    const std::string& argb = tag.values.front();
    if (argb.size() == 9 && argb.find_first_not_of("0123456789abcdef", 1) == std::string::npos) {
      return fmt::format(R"(,"color":"#{}")", argb.substr(3));
    }
  }
  return "";
}

std::string members_of(const analysis::Row& row) {
  const analysis::Name& name = *row.name;
  return fmt::format(
      R"("text":{},"domain":{}{}{}{})", json_string(name.text), json_string(name.operation->domain),
      name.scope.empty() ? "" : R"(,"scope":)" + json_string(name.scope), color_member(row),
      analysis::is_wait(*name.operation) ? R"(,"waits":true)" : "");
}

std::string stats_members(const analysis::Row& row) {
  std::string members;
  for (const exporting::SummaryField& field : exporting::kSummaryFields) {
    members += fmt::format(R"("{}":{},)", field.name, field.of(row));
  }
  return fmt::format(R"({}"threads":{},"histogram":[{}])", members, row.threads,
                     fmt::join(row.durations.histogram(kHistogramBins), ","));
}

std::string longest_member(const trace::Trace& trace, const Contents& contents,
                           const analysis::Row& row) {
  const auto found = contents.flame.longest.find(key_of_row(row));
  if (found == contents.flame.longest.end()) return "";
  const Instance& longest = found->second;
  const std::vector<const trace::Thread*>& threads = contents.timeline.threads;
  const auto thread = std::ranges::find(threads, longest.thread);
  if (longest.duration_ns != row.durations.max() || thread == threads.end()) return "";
  return fmt::format(R"(,"longest":{{"thread":{},"start_ns":{}}})", thread - threads.begin(),
                     page_time(trace, longest.start_ns));
}

}  // namespace

std::string safe_in_html(std::string_view json) {
  std::string safe;
  safe.reserve(json.size());
  while (!json.empty()) {
    const bool breaks_line = json.starts_with("\u2028") || json.starts_with("\u2029");
    if (breaks_line) {
      safe += json.starts_with("\u2028") ? "\\u2028" : "\\u2029";
    } else if (json[0] == '<') {
      safe += "\\u003c";
    } else {
      safe += json[0];
    }
    json.remove_prefix(breaks_line ? 3 : 1);
  }
  return safe;
}

Names::Names(const trace::Trace& trace, const Contents& contents) {
  for (const analysis::Group& group : contents.summary.groups) {
    names_of_ranges_ += group.ranges.all_rows;
    rows_.reserve(group.ranges.all_rows + group.marks.all_rows + group.counters.all_rows);
    for (const analysis::Table* table : {&group.ranges, &group.marks, &group.counters}) {
      for (const analysis::Row* row : table->rows) rows_.emplace_back(key_of_row(*row), row);
    }
  }
  std::ranges::sort(rows_, {}, &decltype(rows_)::value_type::first);
  list_with_stats(trace, contents);
  list_those_drawn(contents);
}

std::optional<size_t> Names::number_of(NameKey key) const {
  const auto found = numbers_.find(key);
  return found == numbers_.end() ? std::nullopt : std::optional(found->second);
}

std::string Names::json_of(NameKey key) const {
  const auto found = std::ranges::lower_bound(rows_, key, {}, &decltype(rows_)::value_type::first);
  if (found == rows_.end() || found->first != key) return "";
  return '{' + members_of(*found->second) + '}';
}

void Names::list_with_stats(const trace::Trace& trace, const Contents& contents) {
  for (const analysis::Group& group : contents.summary.groups) {
    for (const analysis::Row* row : group.ranges.rows) {
      const std::string json =
          fmt::format(R"({{{},"stats":{{{}{}}}}})", members_of(*row), stats_members(*row),
                      longest_member(trace, contents, *row));
      if (size() == kMostWithStats || !list(key_of_row(*row), json, kMostBytesWithStats)) return;
    }
  }
}

void Names::list_those_drawn(const Contents& contents) {
  std::vector<std::pair<uint64_t, NameKey>> by_width;
  const auto note = [&](NameKey key, uint64_t ns) {
    if (!numbers_.contains(key)) by_width.emplace_back(ns, key);
  };
  for (const Frame& frame : contents.flame.frames) note(frame.name, frame.total_ns);
  const Timeline& timeline = contents.timeline;
  for (const trace::Thread* thread : timeline.threads) {
    for (const Layer* layer : {&timeline.nested, &timeline.lanes}) {
      for (const Row& row : layer->rows_of(thread->index)) {
        for (size_t at = 0; at < row.size(); ++at) {
          // With the gap before it: a mark has no width, but one that stands alone is seen.
          note(row[at].name, row[at].end_ns - (at == 0 ? 0 : row[at - 1].end_ns));
        }
      }
    }
  }
  std::ranges::sort(by_width, std::greater());
  for (const auto& [ns, key] : by_width) {
    if (numbers_.contains(key)) continue;
    const std::string json = json_of(key);
    if (!json.empty() && !list(key, json, kMostBytesOfNames)) return;
  }
}

bool Names::list(NameKey key, std::string_view json, size_t most_bytes) {
  const std::string safe = safe_in_html(json);
  if (json_.size() + safe.size() > most_bytes) return false;
  if (numbers_.try_emplace(key, numbers_.size()).second) json_ += (json_.empty() ? "" : ",") + safe;
  return true;
}

}  // namespace furrow::report
