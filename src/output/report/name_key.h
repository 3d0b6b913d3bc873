// Stands in for a name while a trace is read, so that only the summary keeps the names' text.
#pragma once

#include <bit>
#include <cstdint>

#include "analysis/summary/summary.h"
#include "trace/format/label.h"

namespace furrow::report {

using NameKey = uint64_t;  // its analysis::name_hash
inline constexpr NameKey kNoName = 0;

inline constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

[[gnu::noinline]] inline void remember_key(const trace::Label& label) {
  label.memo =
      std::bit_cast<void*>(analysis::name_hash(label.operation->domain, label.scope(), label.name));
}

// Takes the label's memo for itself.
inline NameKey key_of(const trace::Label& label) {
  if (label.memo == nullptr) [[unlikely]]
    remember_key(label);
  return std::bit_cast<NameKey>(label.memo);
}

}  // namespace furrow::report
