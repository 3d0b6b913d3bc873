#include "analysis/details.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace furrow::analysis {

Details::Tag& Details::add_tag(const std::string& key, const std::string& value) {
  const auto known = std::ranges::find(tags_, key, &Tag::key);
  Tag& tag = known != tags_.end() ? *known : tags_.emplace_back(Tag{key, {}});
  if (std::ranges::count(tag.values, value) != 0) return tag;
  tag.has_more = tag.values.size() == kMostValuesOfTag;
  if (!tag.has_more) tag.values.push_back(value);
  return tag;
}

void Details::add_tags(const trace::Label& label) {
  for (const auto& [key, value] : label.tags) {
    if (key != kScopeTag) add_tag(key, value);
  }
}

void Details::add_value(const trace::Event& event) {
  const uint64_t bits = event.args[0];
  const ArgType type = event.label->operation->args[0].type;
  auto value = static_cast<long double>(bits);
  if (type == ArgType::kSigned) value = static_cast<long double>(static_cast<int64_t>(bits));
  if (type == ArgType::kReal) value = std::bit_cast<double>(bits);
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
  if (later.values_.count != 0) add_values(later.values_);
}

}  // namespace furrow::analysis
