#include "analysis/details.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace furrow::analysis {

void Details::add_tags(const trace::Label& label) {
  for (const auto& [key, value] : label.tags) {
    if (key == kScopeTag) continue;
    const auto known = std::ranges::find(tags_, key, &Tag::key);
    Tag& tag = known != tags_.end() ? *known : tags_.emplace_back(Tag{key, {}});
    if (std::ranges::count(tag.values, value) != 0) continue;
    tag.has_more = tag.values.size() == kMostValuesOfTag;
    if (!tag.has_more) tag.values.push_back(value);
  }
}

void Details::add_value(const trace::Event& event) {
  const uint64_t bits = event.args[0];
  const ArgType type = event.label->operation->args[0].type;
  auto value = static_cast<long double>(bits);
  if (type == ArgType::kSigned) value = static_cast<long double>(static_cast<int64_t>(bits));
  if (type == ArgType::kReal) value = std::bit_cast<double>(bits);
  if (!std::isfinite(value)) return;

  if (values_.count++ == 0) values_.min = values_.max = value;
  values_.min = std::min(values_.min, value);
  values_.max = std::max(values_.max, value);
  values_.sum += value;
  if (event.start_ns >= values_.last_ns) {
    values_.last = value;
    values_.last_ns = event.start_ns;
  }
}

}  // namespace furrow::analysis
