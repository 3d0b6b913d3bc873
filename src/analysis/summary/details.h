#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/summary/exact_sum.h"
#include "trace/format/label.h"

namespace furrow::analysis {

// What the events of one row carry beside their times.
class Details {
 public:
  static constexpr size_t kMostValuesOfTag = 8;

  struct Tag {
    std::string key;
    std::vector<std::string> values;  // the first different ones
    bool has_more = false;
  };

  // Of payloads, or of a counter's values. A long double holds each of their types exactly.
  struct Values {
    uint64_t count = 0;  // of those that are finite, which the rest describe
    long double min = 0;
    long double max = 0;
    long double sum = 0;
    long double last = 0;
    uint64_t last_ns = 0;

    [[nodiscard]] long double mean() const { return sum / static_cast<long double>(count); }
  };

  void add_tags(const trace::Label& label, std::string_view but = "");
  void add_value(const trace::Event& event);
  // No value may be added afterwards.
  void merge(const Details& later);

  void serialize(auto& archive) { archive(tags_, values_, merged_); }

  [[nodiscard]] const std::vector<Tag>& tags() const { return tags_; }  // all but the scope
  [[nodiscard]] const Values& values() const { return values_; }

 private:
  Tag& add_tag(const std::string& key, const std::string& value);
  void add_values(const Values& later);

  std::vector<Tag> tags_;
  Values values_;
  ExactSum merged_;  // of the sums that were merged, so that their order does not matter
};

}  // namespace furrow::analysis
