// The names that the page is given, out of however many the trace has.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "output/report/contents.h"

namespace furrow::report {

// As the page counts time: from the recording's start, and within what a double holds exactly.
inline constexpr uint64_t kLargestNumber = (uint64_t{1} << 53) - 1;
inline uint64_t page_time(const trace::Trace& trace, uint64_t ns) {
  return std::min(ns - std::min(ns, trace.start_ns), kLargestNumber);
}

// Keeps users' text from ending or changing the <script> element that holds the JSON.
std::string safe_in_html(std::string_view json);

class Names {
 public:
  // Lists the names with most self time, and then those that take most room on the page.
  Names(const trace::Trace& trace, const Contents& contents);

  [[nodiscard]] size_t size() const { return numbers_.size(); }
  [[nodiscard]] size_t names_of_ranges() const { return names_of_ranges_; }
  // Each as JSON that is safe in HTML.
  [[nodiscard]] const std::vector<std::string>& listed() const { return listed_; }

  [[nodiscard]] std::optional<size_t> number_of(NameKey key) const;
  // Of any name, listed or not. Empty if the trace has none such.
  [[nodiscard]] std::string json_of(NameKey key) const;

 private:
  void list_with_stats(const trace::Trace& trace, const Contents& contents);
  void list_those_drawn(const Contents& contents);
  bool list(NameKey key, std::string_view json, size_t most_bytes);

  std::vector<std::pair<NameKey, const analysis::Row*>> rows_;  // by key
  std::unordered_map<NameKey, size_t> numbers_;
  size_t names_of_ranges_ = 0;
  std::vector<std::string> listed_;
  size_t listed_bytes_ = 0;
};

}  // namespace furrow::report
