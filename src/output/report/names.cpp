#include "output/report/names.h"

#include <algorithm>

#include "base/text.h"
#include "output/json_writer.h"
#include "output/summary_fields.h"

namespace furrow::report {
namespace {

constexpr size_t kMostWithStats = 5'000;
constexpr size_t kMostBytesWithStats = 2'000'000;
constexpr size_t kMostBytesOfNames = 2'500'000;
constexpr size_t kHistogramBins = 32;

using output::JsonWriter;

// Traces have "#aarrggbb". The page puts it into a style, so nothing else may pass.
std::string color_of(const analysis::Row& row) {
  if (!row.details) return "";
  for (const analysis::Details::Tag& tag : row.details->tags()) {
    if (tag.key != kColorTag || tag.values.empty()) continue;
    const std::string& argb = tag.values.front();
    if (argb.size() == 9 && argb.find_first_not_of("0123456789abcdef", 1) == std::string::npos)
      return '#' + argb.substr(3);
  }
  return "";
}

// The `Name` of page/src/data.ts.
void add_name(JsonWriter& json, const analysis::Row& row) {
  const analysis::Name& name = *row.name;
  json.add("text", name.text).add("domain", name.operation->domain);
  if (!name.scope.empty()) json.add("scope", name.scope);
  if (const std::string color = color_of(row); !color.empty()) json.add("color", color);
  const Role role = name.operation->role;
  if (is_wait(role) || role == Role::kDeviceWait) json.add("waits", true);
  if (is_mpi(role)) json.add("mpi", true);
  if (name.place == nullptr) return;
  json.add("place", [&] {
    const trace::Place& place = *name.place;
    const size_t place_bytes = trace::kPlaceJoint.size() + place.text().size();
    json.add("construct",
             name.text.substr(0, name.text.size() - std::min(place_bytes, name.text.size())));
    json.add("subject", place.function.empty() ? place.source() : place.function);
    json.add("source", place.function.empty() ? "" : place.source());
  });
}

void add_stats(JsonWriter& json, const trace::Trace& trace, const Contents& contents,
               const analysis::Row& row) {
  for (const output::SummaryField& field : output::kSummaryFields)
    json.add(field.name, field.of(row));
  json.add("threads", row.threads).add("histogram", row.durations.histogram(kHistogramBins));

  const auto found = contents.flame.longest.find(row.name->hash());
  if (found == contents.flame.longest.end()) return;
  const Instance& longest = found->second;
  const std::vector<const trace::Thread*>& threads = contents.timeline.threads;
  const auto thread = std::ranges::find(threads, longest.thread);
  if (longest.duration_ns != row.durations.max() || thread == threads.end()) return;
  json.add("longest", [&] {
    json.add("thread", thread - threads.begin());
    json.add("start_ns", page_time(trace, longest.start_ns));
  });
}

}  // namespace

std::string safe_in_html(std::string_view json) {
  const std::string no_tags = replaced(json, "<", "\\u003c");
  return replaced(replaced(no_tags, "\u2028", "\\u2028"), "\u2029", "\\u2029");
}

Names::Names(const trace::Trace& trace, const Contents& contents) {
  for (const analysis::Group& group : contents.summary.groups) {
    names_of_ranges_ += group.ranges.all_rows;
    rows_.reserve(group.ranges.all_rows + group.marks.all_rows + group.counters.all_rows);
    for (const analysis::Table* table : {&group.ranges, &group.marks, &group.counters}) {
      for (const analysis::Row* row : table->rows) rows_.emplace_back(row->name->hash(), row);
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
  return JsonWriter::text([&](JsonWriter& json) { add_name(json, *found->second); });
}

void Names::list_with_stats(const trace::Trace& trace, const Contents& contents) {
  for (const analysis::Group& group : contents.summary.groups) {
    for (const analysis::Row* row : group.ranges.rows) {
      const std::string name = JsonWriter::text([&](JsonWriter& json) {
        add_name(json, *row);
        json.add("stats", [&] { add_stats(json, trace, contents, *row); });
      });
      if (size() == kMostWithStats || !list(row->name->hash(), name, kMostBytesWithStats)) return;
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
    if (thread->is_sampled) continue;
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
  std::string safe = safe_in_html(json);
  if (listed_bytes_ + safe.size() > most_bytes) return false;
  if (numbers_.try_emplace(key, numbers_.size()).second) {
    listed_bytes_ += safe.size() + 1;  // with a comma
    listed_.push_back(std::move(safe));
  }
  return true;
}

}  // namespace furrow::report
