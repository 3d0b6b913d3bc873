// Metrics, as counters of their process. Values stay as they were read, but for their exponent.
#pragma once

#include "import/otf2/cursor.h"

namespace furrow::import::otf2 {

class Metrics {
 public:
  explicit Metrics(Cursor& at) : at_(at) {}

  void take(const Record& event);
  void end_location() { labels_.clear(); }

 private:
  LabelId label_of(const MetricMember& member, const MetricInstance* instance, ArgType type);
  LabelId own_label_of(const MetricMember& member, ArgType type);
  LabelId counter(Domain domain, std::string_view op, ArgType type, std::string_view text);
  [[nodiscard]] std::string_view owner_of(const MetricInstance* instance) const;

  Cursor& at_;
  std::map<std::tuple<uint64_t, uint64_t, ArgType>, LabelId> labels_;  // by metric and member
};

}  // namespace furrow::import::otf2
