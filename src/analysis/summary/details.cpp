#include "analysis/summary/details.h"

#include <algorithm>
#include <cmath>

#include "analysis/reading.h"

namespace furrow::analysis {

Details::Tag& Details::add_tag(const std::string& key, const std::string& value) {
  const auto known = std::ranges::find(tags_, key, &Tag::key);
  Tag& tag = known != tags_.end() ? *known : tags_.emplace_back(Tag{key, {}});
  if (std::ranges::count(tag.values, value) != 0) return tag;
  tag.has_more = tag.values.size() == kMostValuesOfTag;
  if (!tag.has_more) tag.values.push_back(value);
  return tag;
}

void Details::add_tags(const trace::Label& label, std::string_view but) {
  for (const auto& [key, value] : label.tags) {
    if (key != kScopeTag && key != but) add_tag(key, value);
  }
}

void Details::add_value(const trace::Event& event) {
  const long double value = with_value(event.label->operation->args[0].type, event.args[0],
                                       [](auto each) { return static_cast<long double>(each); });
  if (std::isfinite(value)) add_values({1, value, value, value, value, event.start_ns});
}

void Details::add_values(const Values& later) {
  if (values_.count == 0) {
    values_ = later;
    return;
  }
  values_.count += later.count;
  values_.min = std::min(values_.min, later.min);
  values_.max = std::max(values_.max, later.max);
  values_.sum += later.sum;
  if (later.last_ns >= values_.last_ns) {
    values_.last = later.last;
    values_.last_ns = later.last_ns;
  }
}

void Details::merge(const Details& later) {
  for (const Tag& tag : later.tags_) {
    for (const std::string& value : tag.values)
      add_tag(tag.key, value).has_more |= tag.has_more && &value == &tag.values.back();
  }
  if (later.values_.count == 0) return;
  if (values_.count == 0) {
    values_ = later.values_;
    merged_ = later.merged_;
    return;
  }
  if (merged_.parts().empty()) merged_.add(values_.sum);
  if (later.merged_.parts().empty()) merged_.add(later.values_.sum);
  for (const long double part : later.merged_.parts()) merged_.add(part);
  add_values(later.values_);
  values_.sum = merged_.rounded();
}

}  // namespace furrow::analysis
