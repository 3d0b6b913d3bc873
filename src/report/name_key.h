// Stands in for a name while a trace is read, so that only the summary keeps the names' text.
#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <string_view>

#include "trace/label.h"

namespace furrow::report {

// A hash. Among a million names, two share one in about one trace of ten million.
using NameKey = uint64_t;
inline constexpr NameKey kNoName = 0;

inline constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

inline NameKey key_of(std::string_view domain, std::string_view text, std::string_view scope) {
  const std::hash<std::string_view> hash;
  return ((hash(domain) * kGoldenRatio + hash(scope)) * kGoldenRatio + hash(text)) | 1;
}

[[gnu::noinline]] inline void remember_key(const trace::Label& label) {
  label.memo = std::bit_cast<void*>(key_of(label.operation->domain, label.name, label.scope()));
}

// Takes the label's memo for itself.
inline NameKey key_of(const trace::Label& label) {
  if (label.memo == nullptr) [[unlikely]]
    remember_key(label);
  return std::bit_cast<NameKey>(label.memo);
}

}  // namespace furrow::report
